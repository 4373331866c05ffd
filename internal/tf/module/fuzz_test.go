package module_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

var configSeeds = []string{
	requires(`a = { source = "acme/a", version = local.v }`, "b = 2") + `locals { v = "~> 1" }`,
	"resource \"a_x\" \"a\" {\n  b = <<E\nE\n  provider = c.d /* e\n */\n}\ndata \"a_x\" \"a\" { /*\n*/ provider = \"f\" }",
	"variable \"v\" {\n  type = string\n  default = \"m\"\n}\n" + calls("m", `"./${var.v}"`, "count = 0"),
	"import {\n  to = module.m[0].a_x.b\n}\ncheck \"c\" {\n  data \"d_x\" \"a\" {}\n}\nprovider \"p\" { version = 1 }\n",
	"provider \"a\" {\n  b = \"<%= c(\n) %>\"\n<% if d %><%% <%# e %>\n}\n",
	"# <%= a(\n) %> <% never closed",
	`{"terraform": {"required_providers": {"a": "1"}}, "module": {"m": {"source": "./m"}}}`,
}

// FuzzTrim checks that a package gives the same tree whole, trimmed and from the cache.
func FuzzTrim(f *testing.F) {
	for _, seed := range configSeeds {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(len(seed)))
	}
	lineNumber := regexp.MustCompile(`:\d+`)
	names := []string{"a.tf", "override.tf", "a.tf.json", "a.tftest.hcl", "terraform.tfvars"}
	f.Fuzz(func(t *testing.T, text string, name uint8) {
		c := treeCase{
			files:  files{"u/": ""},
			remote: map[string]files{"p": {names[int(name)%len(names)]: " " + text, "m/a.tf": uses("m")}},
			root:   module.Root{Dir: "u", Engine: provider.OpenTofu, Source: &module.Source{Remote: module.RemoteSource{Text: "p"}}},
		}
		for _, form := range []form{asTrimmed, asCached} {
			whole, kept := fmt.Sprintf("%q", describe(c.tree(t, asPublished))), fmt.Sprintf("%q", describe(c.tree(t, form)))
			if !utf8.ValidString(text) {
				// HCL's lexer takes a line break for part of a malformed character, and so miscounts lines.
				whole, kept = lineNumber.ReplaceAllString(whole, ""), lineNumber.ReplaceAllString(kept, "")
			}
			if diff := cmp.Diff(whole, kept); diff != "" {
				t.Errorf("(-whole +%s):\n%s", form, diff)
			}
		}
	})
}

// FuzzTemplated checks that ERB tags move no line: a block after them is found on its own, or not at all.
func FuzzTemplated(f *testing.F) {
	for _, seed := range configSeeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree := treeCase{files: files{"a.tf": " " + text + "\n" + uses("lastblock")}, root: module.Root{Templated: true}}.tree(t, asPublished)
		if !utf8.ValidString(text) {
			// Here HCL's own lexer miscounts lines, as in FuzzTrim.
			return
		}
		for _, r := range tree.Requirements {
			if want := strings.Count(text, "\n") + 2; r.Name == "lastblock" && r.Pos.Line != want && !strings.Contains(text, r.Name) {
				t.Errorf("the last block is on line %d, not %d", r.Pos.Line, want)
			}
		}
	})
}

func TestTrimKeepsOnlyWhatBearsOnRequirements(t *testing.T) {
	got := module.Trim("a.tf", []byte("# A comment.\nresource \"a_x\" \"a\" {\n  secret = 1\n  provider = b\n}\nmoved {}\n"))
	if want := "\nresource \"a_x\" \"a\" {\n\nprovider = b\n}\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkTree reads one root of about 8 KB.
func BenchmarkTree(b *testing.B) {
	text := requires(`aws = { source = "hashicorp/aws", version = "~> 5.0" }`, `null = { source = "hashicorp/null", version = ">= 3.1" }`)
	for i := 0; len(text) < 8<<10; i++ {
		text += fmt.Sprintf("resource \"aws_instance\" \"n%d\" {\n  ami  = var.amis[local.region]\n  tags = merge(local.tags, { Name = \"${var.prefix}-%d\" })\n}\n\n", i, i)
	}
	fsys := fstest.MapFS{"main.tf": {Data: []byte(text)}}
	for b.Loop() {
		if tree := module.NewLoader(module.Config{Files: fsys}).Tree(b.Context(), module.Root{Dir: ".", Engine: provider.Terraform}); len(tree.Requirements) != 2 {
			b.Fatal(describe(tree))
		}
	}
}
