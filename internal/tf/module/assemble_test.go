package module_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func TestUnitsBuiltFromASource(t *testing.T) {
	line := func(n int) syntax.Pos { return syntax.Pos{File: "u/terragrunt.hcl", Line: n} }
	generated := func(name, content string) module.Generated {
		return module.Generated{Name: name, Content: []byte(content), Pos: line(10), Verbatim: true}
	}
	local := &module.Source{Dir: "lib/m", Pos: line(2)}
	remote := func(text string) *module.Source {
		return &module.Source{Remote: module.RemoteSource{Text: text}, Pos: line(2)}
	}
	const open = module.UnknownText
	runTreeCases(t, []treeCase{
		{
			name: "source, then own files, then generated ones",
			files: files{
				"lib/m/a.tf": uses("gone"), "lib/m/b.tf": uses("b") + calls("n", `"../n"`), "lib/m/c.tf": uses("gone2"), "lib/n/a.tf": uses("n"),
				"u/a.tf": uses("a") + calls("own", `"./own"`), "u/own/a.tf": uses("own"),
			},
			root: module.Root{Dir: "u", Source: local, Generated: []module.Generated{
				{Name: "b.tf", Content: []byte(uses("gone3")), KeepExisting: true},
				generated("c.tf", "\n"+uses("c")),
				{Name: "v_override.tf", Content: []byte(requires(`b = "2"`)), Pos: line(20)},
				generated("notes.txt", "not HCL"),
			}},
			want: []string{
				"u/terragrunt.hcl:20: hashicorp/b 2.0.0", "u/a.tf:1: hashicorp/a", "u/terragrunt.hcl:11: hashicorp/c",
				"u/own/a.tf:1: hashicorp/own <own", "lib/n/a.tf:1: hashicorp/n <n",
			},
		},
		{
			name:   "a remote source",
			files:  files{"u/b.tf": uses("b")},
			remote: map[string]files{"p": {"m/a.tf": uses("a") + calls("n", `"../n"`), "n/a.tf": uses("n")}},
			root:   module.Root{Dir: "u", Source: remote("p//m")},
			want:   []string{"u/terragrunt.hcl:2: hashicorp/a (m/a.tf:1 in p)", "u/b.tf:1: hashicorp/b", "u/terragrunt.hcl:2: hashicorp/n <n (n/a.tf:1 in p)"},
		},
		{
			name:  "an unread source may hold what is overridden or called",
			files: files{"u/override.tf": uses("a"), "u/a.tf": calls("n", `"./n"`)},
			root:  module.Root{Dir: "u", Source: remote("p")},
			want: []string{
				`u/a.tf:2: unread: module "n" was not read: "./n" may be in the source`,
				"u/terragrunt.hcl:2: unread: the source (p) was not read: no such package",
			},
		},
		{
			name: "an absent source", files: files{"u/terragrunt.hcl": ""}, root: module.Root{Dir: "u", Source: local},
			want: []string{`u/terragrunt.hcl:2: invalid: the source names the folder "lib/m", which does not exist`},
		},
		{
			name:  "unknown text matters only where a requirement could be",
			files: files{"u/terragrunt.hcl": ""},
			root: module.Root{Dir: "u", Generated: []module.Generated{generated("a.tf",
				"provider \"a\" {\n  region = \""+open+"\"\n  "+open+"\n}\n"+open+"\n"+requires(`b = { version = "~> `+open+`" }`)+uses(open),
			)}},
			want: []string{
				"u/terragrunt.hcl:17: hashicorp/b", "u/terragrunt.hcl:10: hashicorp/a",
				"u/terragrunt.hcl:14: unread: the content of this line is known only once the wrapper has run",
				`u/terragrunt.hcl:17: unread: the version of provider "b" is known only once the wrapper has run`,
				"u/terragrunt.hcl:20: unread: the block's provider is known only once the wrapper has run",
			},
		},
	})
}

func TestTemplatedStacks(t *testing.T) {
	stack := module.Root{Dir: "app/stacks/s", Shared: []string{"config/terraform"}, Templated: true, Merged: [][]string{{"app/modules", "vendor/modules"}}}
	runTreeCases(t, []treeCase{
		{
			name: "shared files, ERB and merged folders",
			files: files{
				"config/terraform/backend.tf":  "terraform {\n  backend \"s3\" {\n    key = \"<%= expansion(\n\"x\") %>\"\n  }\n}\n" + uses("b"),
				"config/terraform/provider.tf": uses("gone"),
				"app/stacks/s/provider.tf":     "provider \"a\" {\n<% if x -%>\n  region = <%= y %>\n<% else %>\n  region = \"<%%\"\n<% end %>\n}\n" + calls("m", `"../../modules/m"`),
				"vendor/modules/m/a.tf":        calls("n", `"../n"`),
				"vendor/modules/n/a.tf":        uses("gone"),
				"app/modules/n/a.tf":           uses("n"),
			},
			root: stack,
			want: []string{"app/stacks/s/provider.tf:1: hashicorp/a", "config/terraform/backend.tf:7: hashicorp/b", "app/modules/n/a.tf:1: hashicorp/n <m <n"},
		},
		{
			name: "what is known only once Ruby has run",
			files: files{
				"app/stacks/s/a.tf": requires("<% if x %>", `a = "1"`, "<% else %>", `a = "2"`, "<% end %>") + calls("m", `"../../modules/m"`),
				"app/stacks/s/b.tf": "x = [<%= a %> <%= b %>]", "Terrafile": "",
			},
			root: stack,
			want: []string{
				`app/stacks/s/a.tf:6: unread: which entry for "a" counts is known only once the wrapper has run`,
				`app/stacks/s/a.tf:11: unread: module "m" was not read: "../../modules/m" is absent, but the Terrafile may provide it`,
				"app/stacks/s/b.tf:1: unread: the template does not parse until the wrapper has run",
			},
		},
	})
}

func TestSummary(t *testing.T) {
	loader := module.NewLoader(module.Config{Files: files{
		"r/a.tf": "terraform {\n  cloud {}\n}\nprovider \"a\" { region = 1 }\nvariable \"v\" { default = \"../link\" }\n" +
			calls("m", "var.v") + calls("n", `"../absent"`) + calls("p", `"p"`),
		"r/tests/a.tftest.hcl": "run \"r\" {\n  module { source = \"./tests\" }\n}\n",
		"link":                 "-> m",
		"m/a.tf":               requires(`a = { configuration_aliases = [a.b] }`) + uses("a") + `provider "a" { alias = "c" }`,
		"broken/a.tf":          "{",
	}.fs()})
	for dir, want := range map[string]module.Summary{
		"r":      {Backend: true, ConfiguredProvider: true, ModuleCalls: true, LocalCalls: []string{"m"}, ProviderNames: []string{"a"}, TestCalls: []string{"r/tests"}},
		"m":      {ConfigurationAliases: true, Resources: true, ProviderNames: []string{"a"}, RequiredProviders: syntax.Pos{File: "m/a.tf", Line: 2}},
		"broken": {Broken: true},
	} {
		if diff := cmp.Diff(want, loader.Summary(dir, provider.Terraform)); diff != "" {
			t.Errorf("%s:\n%s", dir, diff)
		}
	}
}
