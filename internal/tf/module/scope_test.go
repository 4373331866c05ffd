package module_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestComputedSources(t *testing.T) {
	with := func(text string, more files) files {
		repository := files{"a.tf": text, "a/a.tf": uses("a"), "b/a.tf": uses("b")}
		maps.Copy(repository, more)
		return repository
	}
	byVariable := calls("m", `"./${var.v}"`) + "variable \"v\" {\n  const = true\n  default = \"a\"\n}\n"
	a, b := []string{"a/a.tf:1: hashicorp/a <m"}, []string{"b/a.tf:1: hashicorp/b <m"}
	cannot := func(state, cause string) []string {
		return []string{fmt.Sprintf(`a.tf:2: %s: the source of module "m" cannot be determined: %s`, state, cause)}
	}
	doubling := "locals {\nl0 = \"ab\"\n"
	for i := range 64 {
		doubling += fmt.Sprintf("l%d = \"${local.l%d}${local.l%d}\"\n", i+1, i, i)
	}
	withInput := module.Root{Inputs: module.Inputs{cty.ObjectVal(map[string]cty.Value{"v": cty.StringVal("b")})}}
	runTreeCases(t, []treeCase{
		{name: "locals and functions", files: with(calls("m", `"${path.module}/${lower(local.n)}"`)+"locals {\nn = \"A\"\nother = aws_x.a.id\n}", nil), want: a},
		{name: "an overridden local", files: with(calls("m", `local.s`)+`locals { s = "./a" }`, files{"override.tf": `locals { s = "./b" }`}), want: b},
		{name: "default", files: with(byVariable, files{"other.tfvars": `v = "b"`}), want: a},
		{name: "input beats default", files: with(byVariable, nil), root: withInput, want: b},
		{name: "environment beats input", files: with(byVariable, nil), root: withInput, env: map[string]string{"TF_VAR_v": "a"}, want: a},
		{name: "tfvars beats environment", files: with(byVariable, files{"terraform.tfvars": `v = "b"`}), env: map[string]string{"TF_VAR_v": "a"}, want: b},
		{name: "auto beats tfvars", files: with(byVariable, files{"terraform.tfvars": `v = "a"`, "a.auto.tfvars.json": `{"v": "b"}`}), want: b},
		{
			name:  "types convert, and fill in defaults",
			files: with(calls("m", `var.v.on == true ? var.v.to : "./a"`)+`variable "v" { type = object({ on = bool, to = optional(string, "./b") }) }`, nil),
			root:  tofu, env: map[string]string{"TF_VAR_v": `{ on = "true" }`}, want: b,
		},
		{
			name: "two calls that pass different values, through a module that only hands them on",
			files: with(calls("x", `"./mid"`, `v = "a"`)+calls("y", `"./mid"`, `v = "b"`), files{
				"mid/a.tf":  "variable \"v\" {}\n" + calls("m", `"../leaf"`, "w = var.v"),
				"leaf/a.tf": "variable \"w\" {}\n" + calls("n", `"../${var.w}"`),
			}),
			root: tofu, want: []string{"a/a.tf:1: hashicorp/a <x <m <n", "b/a.tf:1: hashicorp/b <y <m <n"},
		},
		{
			name:   "a value passed into a package",
			files:  files{"a.tf": calls("p", `"p"`, `v = "in"`)},
			remote: map[string]files{"p": {"a.tf": "variable \"v\" {\ndescription = \"\"\n}\n" + calls("m", `"./${var.v}"`), "in/a.tf": uses("a")}},
			root:   tofu, want: []string{"a.tf:2: hashicorp/a <p <m (in/a.tf:1 in p)"},
		},
		{
			name:  "required_providers",
			files: files{"a.tf": requires(`a = { source = "${local.ns}/a", version = local.v }`) + "locals {\nns = \"acme\"\nv = \"~> 2\"\n}\n"},
			want:  []string{"a.tf:3: acme/a ~> 2.0"},
		},
		{name: "an unknown value that does not matter", files: with(calls("m", `true ? "./a" : var.v`)+`variable "v" {}`, nil), root: tofu, want: a},
		{name: "no value", files: with(calls("m", `var.v`)+`variable "v" {}`, nil), root: tofu, want: cannot("unread", "var.v has no value")},
		{name: "not const", files: with(calls("m", `var.v`)+`variable "v" { default = "./a" }`, nil), want: cannot("invalid", "Terraform takes var.v there only if it has const = true")},
		{name: "a resource", files: with(calls("m", `a_x.a.id`), nil), want: cannot("invalid", "a_x.a has no value while modules are installed")},
		{name: "undeclared", files: with(calls("m", `local.s`), nil), want: cannot("invalid", "local.s is not declared")},
		{name: "circular", files: with(calls("m", `local.s`)+`locals { s = local.s }`, nil), want: cannot("invalid", "local.s depends on itself")},
		{name: "a function that reads", files: with(calls("m", `file("s")`), nil), want: cannot("unread", "lock-guard does not evaluate the function file")},
		{
			name: "doubling", files: with(calls("m", `local.l64`)+doubling+"}", nil),
			want: cannot("unread", "the expression takes too much work or gives too large a value to be evaluated"),
		},
		{
			name:  "a string that would become a huge number",
			files: with(calls("m", `"./${length(var.v)}"`)+"variable \"v\" {\ntype = set(number)\ndefault = [\"1e99999999\"]\n}", nil),
			root:  tofu, want: cannot("unread", "the value of var.v does not match its type, or is too large"),
		},
		{
			name: "a withheld variable is not used, nor is the default that it replaces", files: with(byVariable, nil),
			env: map[string]string{"TF_VAR_v": "b"}, withheld: map[string]bool{"TF_VAR_v": true},
			want: cannot("unread", "the value of TF_VAR_v is not used, as it could be a secret"),
		},
		{name: "tfvars beats a withheld variable", files: with(byVariable, files{"terraform.tfvars": `v = "b"`}), withheld: map[string]bool{"TF_VAR_v": true}, want: b},
		{
			name: "the environment is not shown", files: with(byVariable, nil), env: map[string]string{"TF_VAR_v": "s3cret"},
			want: []string{`a.tf:2: invalid: module "m" names the folder "./${var.v}", which does not exist`},
		},
		{
			name:  "nor is it as a constraint",
			files: files{"a.tf": requires(`a = { version = var.v }`, `b = { source = "${var.v}///" }`) + `variable "v" {}`},
			root:  module.Root{Engine: provider.OpenTofu}, env: map[string]string{"TF_VAR_v": "s3cret"},
			want: []string{
				"a.tf:3: hashicorp/a",
				"a.tf:3: invalid: the value of var.v is malformed",
				`a.tf:4: invalid: the value of "${var.v}///" is malformed`,
			},
		},
	})
}
