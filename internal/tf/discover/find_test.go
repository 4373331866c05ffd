package discover

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/tf/module"
)

const (
	backend    = "terraform {\n  backend \"s3\" {}\n}\n"
	configured = "provider \"aws\" {\n  region = \"a\"\n}\n"
	resource   = "resource \"aws_vpc\" \"a\" {}\n"
	pins       = "terraform {\n  required_providers {\n    aws = { version = \"~> 5.0\" }\n  }\n}\n"
	lock       = "/.terraform.lock.hcl"
)

func calls(source string) string { return "module \"m\" {\n  source = \"" + source + "\"\n}\n" }

func builtFrom(source string) string { return "terraform {\n  source = \"" + source + "\"\n}\n" }

// tree maps names to contents. A content "-> TARGET" makes a link.
type tree map[string]string

func find(ctx context.Context, files fs.FS, summaries Summarizer, request Request) (Layout, error) {
	found, err := Read(ctx, files, summaries, request)
	if err != nil {
		return Layout{}, err
	}
	return found.Layout(ctx, request.View)
}

func (files tree) try(ctx context.Context, view View) (Layout, error) {
	fsys, request := fstest.MapFS{}, Request{View: view}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
		request.Files = append(request.Files, name)
	}
	slices.Sort(request.Files)
	if view.Paths == nil {
		request.View.Paths, request.View.PathsImplied = []string{"."}, true
	}
	return find(ctx, fsys, module.NewLoader(module.Config{Files: fsys}), request)
}

func (files tree) find(t *testing.T, request View) Layout {
	t.Helper()
	layout, err := files.try(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

// verdicts describes each folder: "PATH: REASON", after + for a root and ? for a probable one.
func verdicts(layout Layout) []string {
	var lines []string
	for _, root := range layout.Roots {
		mark := map[bool]string{false: "+", true: "?"}[root.Probable]
		if root.Kind != Plain {
			mark += string(root.Kind) + " "
		}
		lines = append(lines, mark+root.Path+": "+root.Reason)
	}
	for _, other := range layout.Others {
		lines = append(lines, other.Path+": "+other.Reason)
	}
	return lines
}

type layoutTest struct {
	files   tree
	request View
	want    []string
}

func runLayouts(t *testing.T, tests map[string]layoutTest) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, verdicts(test.files.find(t, test.request))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPlainLayouts(t *testing.T) {
	runLayouts(t, map[string]layoutTest{
		"signs of a root": {
			files: tree{
				"a/main.tf": backend, "b/main.tf": "", "b" + lock: "", "c/main.tf.json": `{"provider": {"aws": {"region": "a"}}}`,
				"d/main.tofu": "", "d/prod.tfvars": "", "e/main.tf": calls("acme/a/b"), "f/main.tf": resource, "g/main.tf": "resource {{",
				"h" + lock: "", "i/only.tfvars": "", "a/.terraform/modules/x/main.tf": backend,
			},
			want: []string{
				"+a: has a backend block", "+b: has a lock", "?c: configures a provider, but uses none", "+d: has a tfvars file",
				"?e: calls a module", "?g: has a file that cannot be read",
				"f: has resources, but no backend, lock, provider settings or tfvars", "h: has a lock but no configuration",
			},
		},
		"modules, even with locks": {
			files: tree{
				"main.tf": calls("./net") + backend, "net/main.tf": configured, "net" + lock: "", "modules/a/main.tf": configured, "modules/a" + lock: "",
				"modules/b/main.tf": backend,
				"peer/main.tf":      "terraform {\n  required_providers {\n    aws = { configuration_aliases = [aws.b] }\n  }\n}\n" + configured,
			},
			want: []string{
				"+.: has a backend block", "+modules/b: has a backend block",
				"modules/a: is under modules", "net: called by the top folder", "peer: has configuration_aliases",
			},
		},
		"a reusable module": {
			files: tree{
				"main.tf": resource + calls("acme/a/b"), "examples/a/main.tf": calls("../..") + configured,
				"tests/a.tftest.hcl": "run \"a\" {\n  module {\n    source = \"./tests/setup\"\n  }\n}\n", "tests/setup/main.tf": configured,
			},
			want: []string{
				"?examples/a: configures a provider, but is under examples",
				".: called by examples/a", "tests/setup: called by the tests of the top folder",
			},
		},
		"shared files and samples": {
			files: tree{
				"shared/backend.tf": backend, "my app/backend.tf": "-> ../shared/backend.tf", "my app/out.tf": "-> ../../x.tf",
				"templates/a/main.tf": backend, "testdata/a/main.tf": backend, "testdata/a" + lock: "",
			},
			want: []string{
				"+my app: has a backend block", "+testdata/a: has a backend block",
				"shared: has no lock, and my app links to its files", "templates/a: has no lock and is under templates",
			},
		},
		"a cycle does not hide its root": {
			files: tree{"a/main.tf": calls("../z"), "z/main.tf": calls("../a"), "z" + lock: "", "self/main.tf": calls("./")},
			want:  []string{"?self: calls a module", "+z: has a lock", "a: called by z"},
		},
		"the only folder":       {files: tree{"main.tf": resource}, want: []string{"?.: has resources and is the only folder"}},
		"the only folder named": {files: tree{"main.tf": resource}, request: View{Paths: []string{"."}}, want: []string{"+.: was asked for by name"}},
		"the user's word": {
			files: tree{"a/main.tf": backend, "modules/b/main.tf": ""},
			request: View{Policy: func(dir string) Policy {
				return Policy{Root: new(dir != "a")}
			}},
			want: []string{"+modules/b: a path block sets root = true", "a: a path block sets root = false"},
		},
	})
}

func TestNamesCountOnlyBelowThePath(t *testing.T) {
	files := tree{
		"testdata/examples/a/main.tf": configured + calls("../b"), "testdata/examples/b/main.tf": configured,
		"testdata/examples/c/main.tf": calls("acme/a/b"),
	}
	const a, b, c = "testdata/examples/a", "testdata/examples/b", "testdata/examples/c"
	runLayouts(t, map[string]layoutTest{
		"a folder": {
			files: files, request: View{Paths: []string{"testdata"}, Globs: []string{"**/a"}},
			want: []string{"?" + a + ": configures a provider, but is under examples"},
		},
		"a glob": {
			files: files, request: View{Paths: []string{"testdata/examples/*"}},
			want: []string{"+" + a + ": configures a provider", "?" + c + ": calls a module", b + ": called by " + a},
		},
		"callers outside the selection still count": {files: files, request: View{Paths: []string{b}}, want: []string{b + ": called by " + a}},
		"a glob without wildcards": {
			files: files, request: View{Paths: []string{"testdata"}, GlobBase: "testdata", Globs: []string{"examples/c"}},
			want: []string{"+" + c + ": was asked for by name"},
		},
	})
}

func TestSelection(t *testing.T) {
	files := tree{
		"main.tf": backend, "env[1]/main.tf": backend, "env1/main.tf": backend, "env[1]/a/main.tf": backend,
		"infra/main.tf": backend, "infra/a/main.tf": backend, "infra/a" + lock: "", "infra/b/c/other.tf": backend, "link": "-> infra/b",
	}
	for _, test := range []struct {
		request View
		want    string
	}{
		{View{Paths: []string{"env[1]"}}, "env[1] env[1]/a"},
		{View{Paths: []string{"infra/[ab]"}}, "infra/a infra/b/c"},
		{View{Paths: []string{"link", "env1"}}, "env1 infra/b/c"},
		{View{Paths: []string{"**/other.tf"}}, "infra/b/c"},
		{View{Globs: []string{"**/.terraform.lock.hcl"}}, "infra/a"},
		{View{Globs: []string{"*.tf"}}, "."},
		{View{Globs: []string{`.\infra\**\`, "!infra/b/**"}}, "infra infra/a"},
		{View{Globs: []string{"!env*/**", "!infra/*", "!**/other.tf"}}, ". infra"},
		{View{Globs: []string{"a"}, GlobBase: "env[1]"}, "env[1]/a"},
		{View{Globs: []string{"../env1"}, GlobBase: "infra"}, "env1"},
	} {
		var paths []string
		for _, root := range files.find(t, test.request).Roots {
			paths = append(paths, root.Path)
		}
		if got := strings.Join(paths, " "); got != test.want {
			t.Errorf("%+v selects %q, want %q", test.request, got, test.want)
		}
	}
}

func TestSelectingNothingIsAnError(t *testing.T) {
	_, err := tree{"infra/main.tf": backend}.try(t.Context(), View{Globs: []string{"terraform/*"}})
	if noMatch, is := errors.AsType[*NoMatchError](err); !is || noMatch.Example != "infra" || !strings.Contains(err.Error(), "terraform/*") {
		t.Errorf("err = %#v", err)
	}
	_, err = tree{"README.md": ""}.try(t.Context(), View{})
	if noMatch, is := errors.AsType[*NoMatchError](err); !is || noMatch.Total != 0 {
		t.Errorf("err = %#v", err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (tree{"main.tf": backend}).try(ctx, View{}); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}

func TestDeadPins(t *testing.T) {
	const generates = "generate \"v\" {\n  path = \"v.tf\"\n  contents = file(\"../shared/versions.tf\")\n}\n"
	for name, test := range map[string]struct {
		more tree
		want string
	}{
		"loaded by no root": {more: tree{"shared/variables.tf": `variable "output" {}`}, want: "[shared/versions.tf:2]"},
		"also at the top":   {more: tree{"versions.tf": pins}, want: "[versions.tf:2 shared/versions.tf:2]"},
		"called":            {more: tree{"prod/more.tf": calls("../shared")}},
		"linked to":         {more: tree{"prod/versions.tf": "-> ../shared/versions.tf"}},
		"a unit's source":   {more: tree{"unit/terragrunt.hcl": builtFrom("../shared")}},
		"generated from":    {more: tree{"unit/terragrunt.hcl": generates}},
		"with outputs":      {more: tree{"shared/outputs.tf": "output \"a\" {\n  value = 1\n}\n"}},
		"with resources":    {more: tree{"shared/main.tf": resource}},
		"without any root":  {more: tree{"prod/main.tf": ""}},
	} {
		files := tree{"shared/versions.tf": pins, "prod/main.tf": backend}
		for name, content := range test.more {
			files[name] = content
		}
		var dead []fmt.Stringer
		for _, other := range files.find(t, View{}).Others {
			if !other.DeadPins.IsZero() {
				dead = append(dead, other.DeadPins)
			}
		}
		if got := fmt.Sprint(dead); got != test.want && (dead != nil || test.want != "") {
			t.Errorf("%s: dead pins at %s, want %s", name, got, test.want)
		}
	}
}

func TestAProviderBlockAmongReusableModulesMakesAProbableRoot(t *testing.T) {
	library := tree{"a/main.tf": resource, "b/main.tf": resource, "c/main.tf": resource, "roles/main.tf": configured + "\n" + resource}
	for name, test := range map[string]struct {
		more     tree
		probable bool
	}{
		"among modules":         {probable: true},
		"with a tfvars file":    {more: tree{"roles/prod.tfvars": ""}},
		"beside called modules": {more: tree{"roles/calls.tf": calls("../a")}},
		"among as many roots":   {more: tree{"d/main.tf": backend, "e/main.tf": backend}},
	} {
		files := maps.Clone(library)
		maps.Copy(files, test.more)
		roots := files.find(t, View{}).Roots
		if last := roots[len(roots)-1]; last.Path != "roles" || last.Probable != test.probable {
			t.Errorf("%s: got %s, probable %t", name, last.Path, last.Probable)
		}
	}
}
