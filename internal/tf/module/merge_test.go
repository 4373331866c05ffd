package module_test

import (
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
)

func TestRequirementsOfOneModule(t *testing.T) {
	imports := files{"a.tf": "resource \"a_x\" \"a\" { provider = b }\nimport {\nto = a_x.a\n}\nimport {\nto = module.m[\"k\"].c_x.a[each.key]\n}\nimport {\nto = d_x.a\nprovider = e.f\n}\n"}
	overridden := files{"a.tf": "ephemeral \"a_x\" \"a\" {}\naction \"c_x\" \"a\" {}\n", "override.tf": `ephemeral "a_x" "a" { provider = b }`}
	shadowed := files{"a.tf": uses("a"), "a.tofu": uses("b"), "a.tf.json": `{"provider": {"c": {}}}`, ".d.tf": uses("d"), "e.tf~": uses("e"), "f.tf/g.tf": uses("f"), "g.TF": uses("g")}
	runTreeCases(t, []treeCase{
		{
			name:  "forms of an entry",
			files: files{"a.tf": requires(`a = "~> 2"`, `b = 3`, `c = {}`, "d = {\n\"source\" = \"Acme/D\"\nversion = (\"= 1\")\nconfiguration_aliases = [d.x]\n}", `terraform = {}`)},
			want:  []string{"a.tf:3: hashicorp/a ~> 2.0", "a.tf:4: hashicorp/b 3.0.0", "a.tf:5: hashicorp/c", "a.tf:8: acme/d 1.0.0"},
		},
		{
			name: "implied once, by the first use",
			files: files{"a.tf": "\xef\xbb\xbfresource \"A_x\" \"a\" {}\r\n" + `data "a_y" "a" {}
resource "gone_x" "a" { provider = b.west[each.key] }
data "gone_x" "a" { provider = "c" }
resource "terraform_data" "a" {}
check "c" {
  data "d_x" "a" {}
}
removed { from = gone_x.b }
later_block "gone" {}
`},
			want: []string{"a.tf:1: hashicorp/a", "a.tf:3: hashicorp/b", "a.tf:4: hashicorp/c", "a.tf:7: hashicorp/d"},
		},
		{
			name:  "versions of provider blocks",
			files: files{"a.tf": requires(`a = { source = "acme/a" }`) + "provider \"a\" { version = 2 }\nprovider \"a\" {\nalias = \"b\"\nversion = \"!= 1\"\n}\n"},
			want:  []string{"a.tf:3: acme/a", "a.tf:6: acme/a 2.0.0", "a.tf:9: acme/a != 1.0.0"},
		},
		{name: "imports for Terraform", files: imports, want: []string{"a.tf:1: hashicorp/b", "a.tf:8: hashicorp/e"}},
		{name: "imports for OpenTofu", files: imports, root: tofu, want: []string{"a.tf:1: hashicorp/b", "a.tf:2: hashicorp/a", "a.tf:5: hashicorp/c", "a.tf:8: hashicorp/e"}},
		{name: "files of Terraform", files: shadowed, want: []string{"a.tf.json:1: hashicorp/c", "a.tf:1: hashicorp/a"}},
		{name: "files of OpenTofu", files: shadowed, root: tofu, want: []string{"a.tf.json:1: hashicorp/c", "a.tofu:1: hashicorp/b"}},
		{name: "ephemeral and action for Terraform", files: overridden, want: []string{"a.tf:1: hashicorp/a", "a.tf:2: hashicorp/c"}},
		{name: "ephemeral and action for OpenTofu", files: overridden, root: tofu, want: []string{"override.tf:1: hashicorp/b"}},
		{
			name: "overrides apply last, in order, and replace an entry whole",
			files: files{
				"z.tf":          requires(`a = { source = "acme/a", version = "1" }`) + uses("gone") + `provider "p" { version = "1" }`,
				"a_override.tf": requires(`a = "2"`) + "resource \"gone_x\" \"a\" { provider = b }\nprovider \"p\" { version = \"2\" }",
				"override.tf":   requires(`a = { version = "3" }`) + uses("gone") + `provider "p" {}`,
			},
			want: []string{"override.tf:3: hashicorp/a 3.0.0", "z.tf:7: hashicorp/p", "a_override.tf:6: hashicorp/b", "a_override.tf:7: hashicorp/p 2.0.0"},
		},
		{
			name: "JSON",
			files: files{"m/a.tf": uses("e"), "a.tf.json": `{"//": "a comment", "newer": 1,
"terraform": [{"required_providers": {"//": "", "a": {"source": "acme/a",
  "version": ">= 1"}, "b": "2"}}],
"provider": {"c": [{}, {"alias": "x"}]},
"resource": [{"gone_x": {"a": {"provider": "d.x"}}}], "data": null,
"locals": {"dir": "m"}, "module": {"m": {"source": "./${local.dir}"}}}`},
			want: []string{"a.tf.json:3: acme/a >= 1.0.0", "a.tf.json:3: hashicorp/b 2.0.0", "a.tf.json:4: hashicorp/c", "a.tf.json:5: hashicorp/d", "m/a.tf:1: hashicorp/e <m"},
		},
	})
}

func TestInvalidConfiguration(t *testing.T) {
	one := func(name, text string, want ...string) treeCase {
		return treeCase{name: name, files: files{"a.tf": text}, want: want}
	}
	runTreeCases(t, []treeCase{
		{
			name:  "a broken file hides no other, and may hold what is overridden",
			files: files{"a.tf": "resource \"a_x\" \"a\" {\n  b = = 1\n}\n", "b.tf": uses("b"), "override.tf": uses("a")},
			want:  []string{"b.tf:1: hashicorp/b", "a.tf:2: invalid: invalid expression"},
		},
		one("constraint", requires(`a = "v1"`), "a.tf:3: hashicorp/a", `a.tf:3: invalid: "v1" is not a version constraint such as "~> 1.2": invalid specification "v1": a "v" prefix should not be used when specifying versions`),
		one("numeric version", requires(`a = { version = 1 }`)+uses("a"), `a.tf:3: invalid: the version of "a" must be a string`),
		one("null entry", requires(`a = null`), `a.tf:3: invalid: the entry for "a" is null`),
		one("unknown key", requires(`a = { versoin = "1" }`), `a.tf:3: invalid: the entry for "a" has the key "versoin"`),
		one("block as entry", requires(`a {}`), `a.tf:3: invalid: required_providers holds a block "a"`),
		one("local name", requires(`a_b = {}`), `a.tf:3: invalid: "a_b" cannot be a provider's local name`),
		one("built-in with version", requires(`terraform = "1"`), "a.tf:3: invalid: the built-in provider has no versions"),
		one("two blocks", requires()+requires(), "a.tf:7: invalid: a module may have one required_providers block, and there is another at a.tf:2"),
		one("labels", `resource "a_x" {}`, "a.tf:1: invalid: a resource block takes two labels, not 1"),
		one("stray argument", `region = "x"`, `a.tf:1: invalid: the argument "region" is outside any block`),
		one("duplicate", uses("a")+uses("a"), "a.tf:1: hashicorp/a", `a.tf:2: invalid: resource "a_x" "a" is declared a second time, after a.tf:1`),
		one("duplicate variable", "variable \"v\" {}\noutput \"v\" {}\nvariable \"v\" {}", `a.tf:3: invalid: variable "v" is declared a second time, after a.tf:1`),
		one("duplicate local", "locals { v = 1 }\nlocals { v = 2 }", `a.tf:2: invalid: local "v" is declared a second time, after a.tf:1`),
		{
			name: "no output to override, in a package", files: files{"a.tf": calls("p", `"p"`)},
			remote: map[string]files{"p": {"a.tf": "output \"a\" {\n}", "override.tf": "output \"a\" {}\noutput \"b\" {\n}"}},
			want:   []string{`a.tf:2: invalid: at override.tf:2 in p: there is no output "b" to override`},
		},
		one("no source", `module "m" {}`, `a.tf:1: invalid: module "m" has no source`),
		one("version of a local module", calls("m", `"./m"`, `version = "1"`), `a.tf:3: invalid: module "m" has a version, which only a registry's modules take`),
		{name: "nothing to override", files: files{"override.tf": uses("a")}, want: []string{`override.tf:1: invalid: there is no resource "a_x" "a" to override`}},
		{name: "JSON shape", files: files{"a.tf.json": "{\"resource\":\n{\"//\": \"\"}}"}, want: []string{"a.tf.json:2: invalid: each level of resource must be a JSON object, or an array of objects"}},
	})
}

func TestTestFiles(t *testing.T) {
	run := func(source string) string {
		return "run \"r\" {\n  module {\n    source = \"" + source + "\"\n  }\n}\n"
	}
	repository := files{
		"a.tf":                      uses("a"),
		"a.tftest.hcl":              "provider \"b\" {}\nmock_provider \"gone\" {}\n" + run("./"),
		"tests/b.tftest.hcl":        run("./tests/setup"),
		"tests/b.tofutest.hcl":      "",
		"tests/c.tftest.json":       `{"run": {"j": {"module": {"source": "./m"}}}}`,
		"tests/setup/a.tf":          uses("c"),
		"tests/setup/a.tftest.hcl":  run("./absent"),
		"tests/deeper/a.tftest.hcl": run("./absent"),
		"m/a.tf":                    uses("d"),
	}
	runTreeCases(t, []treeCase{
		{name: "Terraform", files: repository, want: []string{"a.tf:1: hashicorp/a", "tests/setup/a.tf:1: hashicorp/c <r", "m/a.tf:1: hashicorp/d <j"}},
		{name: "OpenTofu", files: repository, root: tofu, want: []string{"a.tf:1: hashicorp/a", "a.tftest.hcl:1: hashicorp/b", "m/a.tf:1: hashicorp/d <j"}},
		{name: "broken", files: files{"tests/a.tftest.hcl": "run {"}, want: []string{"tests/a.tftest.hcl:1: invalid: unclosed configuration block"}},
	})
}

func TestIsConfigFile(t *testing.T) {
	for name, want := range map[string]bool{
		"a.tf": true, "_a.tf.json": true, "#a.tofu": true, "a.b.tofu.json": true,
		".a.tf": false, "a.tf~": false, "#a.tf#": false, "a.tftest.hcl": false, "a.tf.hcl": false, "a.tfvars": false, "a.json": false, "tf": false,
	} {
		if got := module.IsConfigFile(name); got != want {
			t.Errorf("IsConfigFile(%q) = %t", name, got)
		}
	}
}
