package pin_test

import (
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/analysis/pin"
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
		} else {
			fsys[name] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	return fsys
}

func requires(lines ...string) string {
	return "terraform {\n  required_providers {\n    " + strings.Join(lines, "\n    ") + "\n  }\n}\n"
}

func fresh(name, source string) string {
	return name + " = {\n      source  = \"" + source + "\"\n      version = \"~> 2.4\"\n    }"
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func wants(t testing.TB, engine provider.Engine, sources string) []pin.Want {
	t.Helper()
	var wanted []pin.Want
	for source := range strings.FieldsSeq(sources) {
		address, err := provider.ParseAddress(source, engine)
		if err != nil {
			t.Fatal(err)
		}
		wanted = append(wanted, pin.Want{Address: address, Constraint: "~> 2.4"})
	}
	return wanted
}

var pinCases = []struct {
	name          string
	tofu          bool
	sources       string
	before, after files
	refused       []string
}{
	{
		name: "a floor goes, unless it is higher; exclusions stay", sources: "a b",
		before: files{"a.tf": requires(`a = { version = ">= 1, != 2.5.0" } # why`, `b   =   "> 2.4"`)},
		after:  files{"a.tf": requires(`a = { version = "~> 2.4, != 2.5.0" } # why`, `b   =   "~> 2.4, > 2.4"`)},
	},
	{
		name: "no version key", sources: "acme/a acme/b c d",
		before: files{"a.tf": requires("a = {", `  source = "acme/a" # ours`, "}", `b = { source = "acme/b" }`, "c = {}", "d = {", "}")},
		after: files{"a.tf": requires(
			"a = {", `  source  = "acme/a" # ours`, `  version = "~> 2.4"`, "}", `b = { source = "acme/b", version = "~> 2.4" }`,
			`c = { version = "~> 2.4" }`, "d = {", `  version = "~> 2.4"`, "}",
		)},
	},
	{
		name: "an unformatted file stays as it is, with its mark, tabs and line endings", sources: "acme/a b",
		before: files{"a.tf": crlf("\xef\xbb\xbfterraform {\n\trequired_providers {\n\t\ta = {\n\t\t\tsource=\"acme/a\",\n\t\t}\n\t}\n}")},
		after: files{"a.tf": crlf("\xef\xbb\xbfterraform {\n\trequired_providers {\n\t\ta = {\n\t\t\tsource=\"acme/a\",\n\t\t\tversion = \"~> 2.4\",\n\t\t}\n" +
			"\t\tb = {\n\t\t\tsource  = \"hashicorp/b\"\n\t\t\tversion = \"~> 2.4\"\n\t\t}\n\t}\n}")},
	},
	{
		name: "the entry that counts", sources: "a", tofu: true,
		before: files{"a.tf": requires(`a = "1"`), "x_override.tf": requires(`a = "1"`), "x_override.tofu": requires(`a = ">= 2"`)},
		after:  files{"x_override.tofu": requires(`a = "~> 2.4"`)},
	},
	{
		name: "one-line blocks", sources: "b",
		before: files{"a.tf": "terraform {\n  required_providers { a = \"1\" }\n}\n"},
		after:  files{"a.tf": requires(`a = "1"`, fresh("b", "hashicorp/b"))},
	},
	{
		name: "the terraform block with required_version", sources: "a",
		before: files{"a.tf": "terraform {}\n", "b.tf": "terraform { required_version = \">= 1\" }\n"},
		after:  files{"b.tf": strings.Replace(requires(fresh("a", "hashicorp/a")), "{\n", "{\n  required_version = \">= 1\"\n\n", 1)},
	},
	{
		name: "a new file, with names that take over no block", sources: "acme/a a acme/b acme/c registry.opentofu.org/acme/1d terraform",
		before: files{"a.tf": crlf("resource \"b_x\" \"a\" {}\nmodule \"m\" {\nsource = \"./m\"\nproviders = { c = c }\n}\n")},
		after: files{"versions.tf": crlf(requires(
			fresh("a", "hashicorp/a"), fresh("acme-1d", "registry.opentofu.org/acme/1d"), fresh("acme-a", "acme/a"), fresh("acme-b", "acme/b"),
			fresh("acme-c", "acme/c"), fresh("hashicorp-terraform", "hashicorp/terraform"),
		))},
	},
	{
		name: "appended", sources: "a",
		before: files{"versions.tf": "# Versions."},
		after:  files{"versions.tf": "# Versions.\n\n" + requires(fresh("a", "hashicorp/a"))},
	},
	{
		name: "beside a linked versions.tf", sources: "a",
		before: files{"versions.tf": "-> shared/v.tf", "shared/v.tf": "terraform {}\n"},
		after:  files{"versions_2.tf": requires(fresh("a", "hashicorp/a"))},
	},
	{
		name: "JSON", sources: "a acme/b c",
		before: files{"a.tf.json": "{\"terraform\": [{\"required_providers\": {\n  \"a\": {\"version\": \"\\u003e= 1\"},\n  \"b\": {\"source\": \"acme/b\"}\n}}]}"},
		after: files{"a.tf.json": "{\"terraform\": [{\"required_providers\": {\n  \"a\": {\"version\": \"~> 2.4\"},\n  \"b\": {\"source\": \"acme/b\", \"version\": \"~> 2.4\"},\n" +
			"  \"c\": {\"source\": \"hashicorp/c\", \"version\": \"~> 2.4\"}\n}}]}"},
	},
	{
		name: "a terraform block in JSON", sources: "a",
		before: files{"a.tf.json": `{"terraform": {}}`},
		after:  files{"a.tf.json": `{"terraform": {"required_providers": {"a": {"source": "hashicorp/a", "version": "~> 2.4"}}}}`},
	},
	{
		name: "refusals stop no other provider", sources: "a b c d",
		before: files{
			"a.tf": "-> shared/v.tf", "shared/v.tf": requires(`a = ">= 1"`),
			"override.tf": requires(`b = ">= 1"`, `c = { version = local.v }`), "l.tf": `locals { v = ">= 1" }`,
		},
		after: files{"override.tf": requires(`b = "~> 2.4"`, `c = { version = local.v }`)},
		refused: []string{
			"a shared/v.tf:3: the root has only a link to this file, which other roots may share",
			"c override.tf:4: the version is computed",
			"d shared/v.tf:2: the root has only a link to this file, which other roots may share",
		},
	},
	{
		name: "a generated file", sources: "a", before: files{"a.tf": "// GENERATED AUTOMATICALLY DO NOT EDIT\n" + requires()},
		after: files{}, refused: []string{"a a.tf:3: the file is generated"},
	},
}

func TestSet(t *testing.T) {
	for _, c := range pinCases {
		t.Run(c.name, func(t *testing.T) {
			engine := provider.Terraform
			if c.tofu {
				engine = provider.OpenTofu
			}
			result, err := pin.Set(c.before.fs(), ".", engine, wants(t, engine, c.sources))
			if err != nil {
				t.Fatal(err)
			}
			after := files{}
			for _, edit := range result.Edits {
				after[edit.Path] = string(edit.After)
				if before, existed := c.before[edit.Path]; string(edit.Before) != before || existed != (edit.Before != nil) {
					t.Errorf("%s: Before is %q", edit.Path, edit.Before)
				}
			}
			var refused []string
			for _, r := range result.Refusals {
				refused = append(refused, r.Address.Type+" "+r.Pos.String()+": "+r.Message)
			}
			if diff := cmp.Diff(c.after, after) + cmp.Diff(c.refused, refused); diff != "" {
				t.Fatalf("(-want +got):\n%s", diff)
			}
			whole := maps.Clone(c.before)
			maps.Copy(whole, after)
			if again, err := pin.Set(whole.fs(), ".", engine, wants(t, engine, c.sources)); err != nil || len(again.Edits) > 0 {
				t.Errorf("a second Set gives %v, %v", again, err)
			}
		})
	}
}

func TestABrokenRootIsNotEdited(t *testing.T) {
	_, err := pin.Set(files{"a.tf": "terraform {"}.fs(), ".", provider.Terraform, wants(t, provider.Terraform, "a"))
	if err == nil || !strings.HasPrefix(err.Error(), "a.tf:1: ") {
		t.Errorf("got %v", err)
	}
}

// FuzzSet checks that each provider is either refused or given a ceiling, and that no name changes its meaning.
func FuzzSet(f *testing.F) {
	for _, c := range pinCases {
		for name, content := range c.before {
			f.Add(content, strings.HasSuffix(name, ".json"))
		}
	}
	f.Fuzz(func(t *testing.T, content string, json bool) {
		name := map[bool]string{false: "a.tf", true: "a.tf.json"}[json]
		fsys, wanted := fstest.MapFS{name: {Data: []byte(content)}}, wants(t, provider.Terraform, "a acme/a acme/b")
		before := module.NewLoader(module.Config{Files: fsys}).Layout(".", provider.Terraform)
		result, err := pin.Set(fsys, ".", provider.Terraform, wanted)
		if err != nil {
			return
		}
		for _, edit := range result.Edits {
			fsys[edit.Path] = &fstest.MapFile{Data: edit.After}
		}
		loader := module.NewLoader(module.Config{Files: fsys})
		after := loader.Layout(".", provider.Terraform)
		for name, address := range before.Names {
			if after.Names[name] != address {
				t.Errorf("%s meant %s, and means %s", name, address, after.Names[name])
			}
		}
		settled := map[provider.Address]bool{}
		for _, refusal := range result.Refusals {
			settled[refusal.Address] = true
		}
		for _, r := range loader.Tree(t.Context(), module.Root{Dir: ".", Engine: provider.Terraform}).Requirements {
			settled[r.Address] = settled[r.Address] || r.Constraints.HasCeiling()
		}
		for _, want := range wanted {
			if !settled[want.Address] || after.Problem != nil {
				t.Fatalf("%s is not pinned (%v) by %q", want.Address, after.Problem, result.Edits)
			}
		}
	})
}
