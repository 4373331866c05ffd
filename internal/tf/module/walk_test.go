package module_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func TestLocalCalls(t *testing.T) {
	inR := module.Root{Dir: "r"}
	ring := files{"r/a.tf": calls("a", `"../a"`), "s/a.tf": calls("b", `"../b"`), "a/a.tf": calls("b", `"../link"`), "b/a.tf": calls("a", `"../a"`), "link": "-> b"}
	cycle := []string{`a/a.tf:2: invalid: module "b" leads back to the module that calls it`}
	runTreeCases(t, []treeCase{
		{
			name:  "a child inherits no name, and the shortest chain is kept",
			files: files{"a.tf": requires(`a = { source = "acme/a" }`) + calls("far", `"./far"`) + calls("near", `".\\m"`), "far/a.tf": calls("m", `"../m"`), "m/a.tf": uses("a")},
			want:  []string{"a.tf:3: acme/a", "m/a.tf:1: hashicorp/a <near"},
		},
		{
			name:  "dot-dot leaves the real folder of a linked module",
			files: files{"r/a.tf": calls("m", `"./m"`), "r/m": "-> ../lib/m", "lib/m/a.tf": calls("n", `"../n"`), "lib/n/a.tf": uses("a"), "r/n/a.tf": uses("gone")},
			root:  inR, want: []string{"lib/n/a.tf:1: hashicorp/a <m <n"},
		},
		{
			name:  "linked files",
			files: files{"r/a.tf": "-> ../shared/pins.hcl", "shared/pins.hcl": uses("a"), "r/b.tf": "-> gone", "r/c.tf": "-> /etc/passwd"},
			root:  inR,
			want:  []string{"shared/pins.hcl:1: hashicorp/a", "r/b.tf: invalid: the file is a link to nothing", "r/c.tf: unread: the file was not read: it links to a place outside the repository"},
		},
		{
			name:  "absent, outside, a file and empty",
			files: files{"a.tf": calls("a", `"./a"`) + calls("b", `"../b"`) + calls("c", `"/c"`) + calls("d", `"./a.tf"`) + calls("e", `"./e"`), "e/": ""},
			want: []string{
				`a.tf:2: invalid: module "a" names the folder "./a", which does not exist`,
				`a.tf:11: invalid: module "d" cannot be read from "./a.tf": it is not a folder`,
				`a.tf:5: unread: module "b" was not read: "../b" leads outside the repository`,
				`a.tf:8: unread: module "c" was not read: its source is an absolute path`,
			},
		},
		{name: "a cycle", files: ring, root: inR, want: cycle},
		{name: "the same cycle from its other side", files: ring, root: module.Root{Dir: "s"}, want: cycle},
		{name: "a root that calls itself", files: files{"a.tf": calls("m", `"./"`)}, want: []string{`a.tf:2: invalid: module "m" leads back to the module that calls it`}},
	})
}

func TestRemoteCalls(t *testing.T) {
	runTreeCases(t, []treeCase{
		{
			name:  "nested, on the line where the tree leaves the repository",
			files: files{"a.tf": calls("m", `"./m"`), "m/a.tf": "\n" + calls("p", `"p//top"`)},
			remote: map[string]files{
				"p": {
					"top/a.tf": "# A comment.\noutput \"o\" {\n  value = 1\n}\n" + calls("in", `"../link"`) + calls("e", `"../empty"`),
					"link":     "-> lib/in", "lib/in/a.tf": calls("q", `"q"`), "lib/in/b.tf": "-> ../b.txt", "lib/b.txt": "", "empty/README": "",
				},
				"q": {"a.tf": "resource \"gone_x\" \"a\" {\n  b = <<E\n\nE\n  provider = a\n}\n" + requires(`tls = ">= 3"`), "a.tftest.hcl": "broken {"},
			},
			want: []string{"m/a.tf:3: hashicorp/tls >= 3.0.0 <m <p <in <q (a.tf:9 in q)", "m/a.tf:3: hashicorp/a <m <p <in <q (a.tf:1 in q)"},
		},
		{
			name:   "problems inside a package",
			files:  files{"a.tf": calls("p", `"p"`), "m/a.tf": uses("gone")},
			remote: map[string]files{"p": {"a.tf": calls("out", `"../m"`) + calls("again", `"p"`), "b.tf": "\nb = [", "c.tf": "-> ../a.tf"}},
			want: []string{
				`a.tf:2: invalid: at a.tf:2 in p: module "out" leads out of its package by "../m"`,
				`a.tf:2: invalid: at a.tf:5 in p: module "again" leads back to the module that calls it`,
				"a.tf:2: invalid: at b.tf:2 in p: missing expression",
				"a.tf:2: unread: at c.tf in p: the file was not read: it links to a place outside its package",
			},
		},
		{
			name:  "failures show no credentials",
			files: files{"a.tf": calls("a", `"git::https://me:s3/cret@h.test/r.git?ref=v1&sshkey=s3cret"`) + calls("b", `"bad"`) + calls("c", `"git@h.test:o/r.git"`)},
			want: []string{
				`a.tf:5: invalid: module "b" (bad) cannot be installed: no such package`,
				`a.tf:2: unread: module "a" (git::https://h.test/r.git?ref=v1) was not read: no such package`,
				`a.tf:8: unread: module "c" (git@h.test:o/r.git) was not read: no such package`,
			},
		},
	})
}

// rendezvous answers no call until all that it expects have come.
type rendezvous struct{ arrivals sync.WaitGroup }

func (r *rendezvous) Fetch(_ context.Context, request module.FetchRequest) (module.Package, error) {
	r.arrivals.Done()
	r.arrivals.Wait()
	return module.Package{ID: request.Source.Text, Version: "1.2.3", Files: files{"a.tf": uses("a")}.fs(), Dir: "."}, nil
}

func TestRemoteModulesAreFetchedTogetherAndOnce(t *testing.T) {
	fetcher := &rendezvous{}
	fetcher.arrivals.Add(2)
	repository := files{"a.tf": calls("a", `"p"`, `version = "~> 1"`) + calls("b", `"q"`) + calls("c", `"q"`)}
	tree := module.NewLoader(module.Config{Files: repository.fs(), Fetcher: fetcher}).Tree(t.Context(), module.Root{Dir: ".", Engine: provider.Terraform})
	want := []module.Call{{Name: "a", Source: "p", Version: "1.2.3", Pos: syntax.Pos{File: "a.tf", Line: 2}}}
	if len(tree.Requirements) != 2 || !cmp.Equal(want, tree.Requirements[0].Chain) {
		t.Errorf("got %+v", tree)
	}
}

func ladder(levels int, rung func(next string) string) files {
	repository := files{fmt.Sprintf("m%d/a.tf", levels): uses("a")}
	for i := range levels {
		repository[fmt.Sprintf("m%d/a.tf", i)] = rung(fmt.Sprintf("../m%d", i+1))
	}
	return repository
}

func TestLimits(t *testing.T) {
	diamond := func(next string) string { return calls("l", `"`+next+`"`) + calls("r", `"`+next+`"`) }
	passing := func(left, right string) func(string) string {
		return func(next string) string {
			source := `var.v == "" ? "" : "` + next + `"`
			return "variable \"v\" { default = \"x\" }\n" + calls("l", source, "v = "+left) + calls("r", source, "v = "+right)
		}
	}
	for name, c := range map[string]struct {
		files  files
		unread string
	}{
		"diamond":                      {files: ladder(40, diamond)},
		"diamond that passes a value":  {files: ladder(40, passing("var.v", "var.v"))},
		"diamond whose values diverge": {files: ladder(40, passing(`"${var.v}l"`, `"${var.v}r"`)), unread: "the tree has more than the limit"},
		"depth":                        {files: ladder(module.MaxDepth+1, diamond), unread: "deeper than the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := treeCase{files: c.files, root: module.Root{Dir: "m0", Engine: provider.OpenTofu}}.tree(t, asPublished)
			lines := describe(tree)
			if c.unread == "" && (!tree.Complete() || len(lines) != 1) || !strings.Contains(strings.Join(lines, "\n"), c.unread) {
				t.Errorf("got %q", lines)
			}
		})
	}
}

func TestReadsAndAnchor(t *testing.T) {
	tree := treeCase{root: module.Root{Dir: "r"}, files: files{
		"r/a.tf": "-> ../shared/a.tf", "shared/a.tf": "terraform { required_version = \">= 1\" }",
		"r/b.tf": "\n" + calls("m", `"../link"`) + calls("n", `"../absent"`), "link": "-> m", "m/a.tf": "", "r/tests/a.tftest.hcl": "", "other/a.tf": "",
	}}.tree(t, asPublished)
	if diff := cmp.Diff([]string{".gitignore", "absent", "link", "m", "r", "r/a.tf", "r/tests", "shared/a.tf"}, tree.Reads); diff != "" {
		t.Error(diff)
	}
	if tree.Anchor.String() != "r/b.tf:2" || !tree.HasRequiredVersion {
		t.Errorf("anchor %s, required_version %t", tree.Anchor, tree.HasRequiredVersion)
	}
}

// countingFS counts how often each name is read.
type countingFS struct {
	fstest.MapFS
	mutex sync.Mutex
	reads map[string]int
}

func (c *countingFS) ReadFile(name string) ([]byte, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.reads[name]++
	return c.MapFS.ReadFile(name)
}

func TestEachFileIsReadOnce(t *testing.T) {
	repository := files{"m/a.tf": uses("a"), "shared/a.tf": requires(`b = "1"`)}
	for i := range 20 {
		repository[fmt.Sprintf("r%d/a.tf", i)] = calls("m", `"../m"`)
		repository[fmt.Sprintf("r%d/b.tf", i)] = "-> ../shared/a.tf"
	}
	fsys := &countingFS{MapFS: repository.fs(), reads: map[string]int{}}
	loader := module.NewLoader(module.Config{Files: fsys})
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			dir := fmt.Sprintf("r%d", i)
			loader.Summary(dir, provider.Terraform)
			if tree := loader.Tree(t.Context(), module.Root{Dir: dir, Engine: provider.OpenTofu}); len(tree.Requirements) != 2 {
				t.Errorf("%s: got %q", dir, describe(tree))
			}
		})
	}
	group.Wait()
	if len(fsys.reads) != 22 {
		t.Errorf("%d files were read, want 22", len(fsys.reads))
	}
	for name, count := range fsys.reads {
		if count != 1 {
			t.Errorf("%s was read %d times", name, count)
		}
	}
}

// sparseFS knows nothing of what lies in the folders named "sparse" and "tests".
type sparseFS struct{ fstest.MapFS }

func (s sparseFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "sparse" || name == "tests" {
		return nil, errors.New("it is not checked out")
	}
	return s.MapFS.ReadDir(name)
}

func TestAFolderOfUnknownContentIsUnread(t *testing.T) {
	fsys := sparseFS{files{"a.tf": calls("m", `"./sparse"`), "sparse/": "", "tests/": ""}.fs()}
	tree := module.NewLoader(module.Config{Files: fsys}).Tree(t.Context(), module.Root{Dir: ".", Engine: provider.Terraform})
	want := []string{`a.tf:2: unread: module "m" was not read: it is not checked out`, "tests: unread: the folder was not read: it is not checked out"}
	if diff := cmp.Diff(want, describe(tree)); diff != "" {
		t.Error(diff)
	}
}
