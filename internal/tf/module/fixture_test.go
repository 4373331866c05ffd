package module_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// files maps names to contents. A content of the form "-> TARGET" is a link.
type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		} else if dir, ok := strings.CutSuffix(name, "/"); ok {
			fsys[dir] = &fstest.MapFile{Mode: fs.ModeDir}
		} else {
			fsys[name] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	return fsys
}

func requires(entries ...string) string {
	return "terraform {\n  required_providers {\n    " + strings.Join(entries, "\n    ") + "\n  }\n}\n"
}

func calls(name, source string, arguments ...string) string {
	return fmt.Sprintf("module %q {\n  source = %s\n%s}\n", name, source, strings.Join(append(arguments, ""), "\n"))
}

func uses(name string) string { return fmt.Sprintf("resource \"%s_x\" \"a\" {}\n", name) }

// packages serves each source of the form NAME[//DIR].
type packages map[string]fs.FS

func (p packages) Fetch(_ context.Context, request module.FetchRequest) (module.Package, error) {
	name, dir, _ := strings.Cut(request.Source.Text, "//")
	if p[name] == nil {
		return module.Package{}, &module.FetchError{Invalid: name == "bad", Cause: "no such package", Hint: "look again"}
	}
	return module.Package{ID: name, Version: request.Source.Version, Files: p[name], Dir: dir}, nil
}

// describe gives a line for each requirement and each problem of a tree.
func describe(tree module.Tree) []string {
	var lines []string
	for _, r := range tree.Requirements {
		line := fmt.Sprintf("%s: %s %s", r.Pos, r.Address.Short(), r.Constraints)
		for _, call := range r.Chain {
			line += " <" + call.Name
		}
		if r.Remote != "" {
			line += " (" + r.Remote + ")"
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	for _, p := range tree.Problems {
		lines = append(lines, fmt.Sprintf("%s: invalid: %s", p.Pos, p.Message))
	}
	for _, p := range tree.Unread {
		lines = append(lines, fmt.Sprintf("%s: unread: %s", p.Pos, p.Message))
	}
	return lines
}

// treeCase is a repository, and the description of one root's tree.
type treeCase struct {
	name     string
	files    files
	remote   map[string]files
	env      map[string]string
	withheld map[string]bool
	// root is the top folder for Terraform, where it does not say.
	root module.Root
	want []string
}

var tofu = module.Root{Engine: provider.OpenTofu}

// form is the form in which packages are served.
type form string

const (
	asPublished form = "whole"
	asTrimmed   form = "trimmed"
	asCached    form = "cached"
)

// cached serves skeletons, unless it is asked for whole packages.
type cached struct {
	whole, skeletons packages
	withheld         map[string]map[string]module.FolderNote
}

func (c cached) Fetch(ctx context.Context, request module.FetchRequest) (module.Package, error) {
	if request.Whole {
		return c.whole.Fetch(ctx, request)
	}
	pkg, err := c.skeletons.Fetch(ctx, request)
	pkg.Skeleton, pkg.Folders = true, c.withheld[pkg.ID]
	return pkg, err
}

func (f files) skeleton() (files, map[string]module.FolderNote) {
	stored, sources, notes := f.trimmed(), map[string][]byte{}, map[string]module.FolderNote{}
	for name, content := range stored {
		if module.IsKept(path.Base(name)) && !strings.HasPrefix(content, "-> ") {
			sources[name] = []byte(content)
		}
	}
	skeleton, withheld := module.Skeleton(sources, func(source string) bool { return !strings.Contains(source, "@") })
	for name, content := range skeleton {
		stored[name] = string(content)
	}
	for dir := range withheld {
		notes[dir] = module.FolderNote{Withheld: true}
	}
	return stored, notes
}

func (c treeCase) fetcher(form form) module.Fetcher {
	served := cached{packages{}, packages{}, map[string]map[string]module.FolderNote{}}
	for name, content := range c.remote {
		if form != asPublished {
			content = content.trimmed()
		}
		skeleton, notes := content.skeleton()
		served.whole[name], served.skeletons[name], served.withheld[name] = content.fs(), skeleton.fs(), notes
	}
	if form == asCached {
		return served
	}
	return served.whole
}

func (c treeCase) tree(t *testing.T, form form) module.Tree {
	t.Helper()
	if c.root.Dir == "" {
		c.root.Dir = "."
	}
	if c.root.Engine == "" {
		c.root.Engine = provider.Terraform
	}
	return module.NewLoader(module.Config{Files: c.files.fs(), Fetcher: c.fetcher(form), Env: c.env, Secret: c.withheld}).Tree(t.Context(), c.root)
}

func (f files) trimmed() files {
	trimmed := maps.Clone(f)
	for name, content := range f {
		if base := path.Base(name); module.IsInputFile(base) && !strings.HasPrefix(content, "-> ") {
			trimmed[name] = string(module.Trim(base, []byte(content)))
		}
	}
	return trimmed
}

// runTreeCases checks each case with its packages in each form.
func runTreeCases(t *testing.T, cases []treeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, form := range []form{asPublished, asTrimmed, asCached} {
				if diff := cmp.Diff(c.want, describe(c.tree(t, form))); diff != "" {
					t.Fatalf("%s (-want +got):\n%s", form, diff)
				}
			}
		})
	}
}
