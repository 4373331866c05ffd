package pin_test

import (
	"context"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func call(name string, lines ...string) string {
	return "module \"" + name + "\" {\n  " + strings.Join(lines, "\n  ") + "\n}\n"
}

const netSource = `source = "acme/net/aws"`

// registry serves acme/outer/aws, which calls another module, and an empty package for every other source.
type registry struct{}

func (registry) Fetch(_ context.Context, request module.FetchRequest) (module.Package, error) {
	content := files{"main.tf": ""}
	if request.Source.Text == "acme/outer/aws" {
		content["main.tf"] = call("inner", netSource)
	}
	return module.Package{ID: request.Source.Text, Files: content.fs()}, nil
}

// moduleWants asks for one version in every remote call of a root.
func moduleWants(t *testing.T, fsys fs.FS, root module.Root, version string) []pin.ModuleWant {
	t.Helper()
	identify := func(source module.RemoteSource, _ provider.Engine) module.Origin {
		return module.Origin{Host: "example.test", Registry: strings.HasPrefix(source.Text, "acme/")}
	}
	root.Engine = provider.OpenTofu
	tree := module.NewLoader(module.Config{Files: fsys, Fetcher: registry{}, Identify: identify}).Tree(t.Context(), root)
	if !tree.Complete() {
		t.Fatal(tree.Problems, tree.Unread)
	}
	var wanted []pin.ModuleWant
	for _, remote := range tree.Remotes {
		wanted = append(wanted, pin.ModuleWant{Call: remote, Version: version})
	}
	return wanted
}

func wantModuleResult(t *testing.T, result pin.ModuleResult, after files, refused ...string) {
	t.Helper()
	var edited files
	for _, edit := range result.Edits {
		if edited == nil {
			edited = files{}
		}
		edited[edit.Path] = string(edit.After)
	}
	var causes []string
	for _, refusal := range result.Refusals {
		causes = append(causes, refusal.Pos.String()+": "+refusal.Message)
	}
	if diff := cmp.Diff(after, edited) + cmp.Diff(refused, causes); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSetModules(t *testing.T) {
	const aligned, pinned = `source  = "acme/net/aws"`, `version = "1.2.3"`
	for name, c := range map[string]struct {
		before, after files
		refused       []string
	}{
		"only the value's bytes change": {
			before: files{"main.tf": call("a", aligned+" # Why.", `version = "~> 1.0"       # Which.`)},
			after:  files{"main.tf": call("a", aligned+" # Why.", `version = "1.2.3"       # Which.`)},
		},
		"already pinned": {before: files{"main.tf": call("a", aligned, pinned)}},
		"null":           {before: files{"main.tf": call("a", aligned, "version = null")}, after: files{"main.tf": call("a", aligned, pinned)}},
		"added to several calls, with CRLF and a BOM": {
			before: files{"main.tf": "\ufeff" + crlf(call("a", netSource+"\n\n  n = 1")+call("b", netSource))},
			after:  files{"main.tf": "\ufeff" + crlf(call("a", aligned, pinned+"\n\n  n = 1")+call("b", aligned, pinned))},
		},
		"added to a file that is not formatted": {
			before: files{"main.tf": "module a {\n\tsource=\"acme/net/aws\" # Why.\n}\n"},
			after:  files{"main.tf": "module a {\n\tsource=\"acme/net/aws\" # Why.\n\t" + pinned + "\n}\n"},
		},
		"one line": {before: files{"main.tf": `module "a" { ` + netSource + " }\n"}, after: files{"main.tf": call("a", aligned, pinned)}},
		"JSON": {
			before: files{"main.tf.json": `{"module": {"a": {"source": "acme/net/aws"}, "b": [{"version":">= 1", "source": "acme/net/aws"}]}}`},
			after:  files{"main.tf.json": `{"module": {"a": {"source": "acme/net/aws", "version": "1.2.3"}, "b": [{"version":"1.2.3", "source": "acme/net/aws"}]}}`},
		},
		"a local module and a test": {
			before: files{"main.tf": call("a", `source = "./lib"`), "lib/main.tf": call("a", netSource), "tests/a.tftest.hcl": "run \"r\" {\n module {\n  " + netSource + "\n }\n}\n"},
			after:  files{"lib/main.tf": call("a", aligned, pinned), "tests/a.tftest.hcl": "run \"r\" {\n module {\n  " + netSource + "\n  " + pinned + "\n }\n}\n"},
		},
		"expressions": {
			before:  files{"main.tf": call("a", netSource, "version = local.v") + call("b", "source = local.s") + "locals {\n  v = \"1\"\n  s = \"acme/net/aws\"\n}\n"},
			refused: []string{"main.tf:3: the version is computed", "main.tf:6: the source is computed"},
		},
		"an override": {
			before:  files{"main.tf": call("a", netSource, `version = ">= 1"`), "override.tf": call("a", `version = ">= 1.1"`)},
			refused: []string{"override.tf:2: the call is overridden here, and override files are often not committed"},
		},
		"a link": {
			before:  files{"main.tf": "-> shared/calls.tf", "shared/calls.tf": call("a", netSource)},
			refused: []string{"shared/calls.tf:2: the root has only a link to this file, which other roots may share"},
		},
		"a generated file": {before: files{"main.tf": "# DO NOT EDIT\n" + call("a", netSource)}, refused: []string{"main.tf:3: the file is generated"}},
		"git, and a call in a package": {
			before:  files{"main.tf": call("a", `source = "git::x"`) + call("b", `source = "acme/outer/aws"`, pinned)},
			refused: []string{"main.tf:2: only a registry module has a version", "main.tf:5: the call is inside a remote module"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			fsys := c.before.fs()
			wantModuleResult(t, pin.SetModules(fsys, moduleWants(t, fsys, module.Root{Dir: "."}, "1.2.3")), c.after, c.refused...)
		})
	}
}

func TestCallThatRootsShare(t *testing.T) {
	fsys := files{"a/main.tf": call("l", `source = "../lib"`), "b/main.tf": call("m", `source = "../lib"`), "lib/main.tf": call("n", netSource)}.fs()
	set := func(a, b string) pin.ModuleResult {
		return pin.SetModules(fsys, append(moduleWants(t, fsys, module.Root{Dir: "a"}, a), moduleWants(t, fsys, module.Root{Dir: "b"}, b)...))
	}
	wantModuleResult(t, set("1.2.3", "1.2.3"), files{"lib/main.tf": call("n", `source  = "acme/net/aws"`, `version = "1.2.3"`)})
	const disputed = "lib/main.tf:2: the roots that share this call resolve it to different versions"
	wantModuleResult(t, set("1.2.3", "1.2.4"), nil, disputed, disputed)
	const malformed = `lib/main.tf:2: "~> 1" is not a version`
	wantModuleResult(t, set("~> 1", "~> 1"), nil, malformed, malformed)
}

func TestWrapperSourceIsNotPinned(t *testing.T) {
	fsys := files{"terragrunt.hcl": ""}.fs()
	source := &module.Source{Remote: module.RemoteSource{Text: "acme/net/aws"}, Pos: syntax.Pos{File: "terragrunt.hcl", Line: 2}}
	result := pin.SetModules(fsys, moduleWants(t, fsys, module.Root{Dir: ".", Source: source}, "1.2.3"))
	wantModuleResult(t, result, nil, "terragrunt.hcl:2: the call is in a wrapper's configuration")
}
