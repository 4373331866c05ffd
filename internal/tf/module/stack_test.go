package module_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

const stackProviders = "required_providers {\n  my_a = { source = \"acme/a\", version = \"~> 1.0\" }\n}\nprovider \"my_a\" \"main\" {}\n"

func stackBlock(header, source string) string {
	return header + " {\n  source = \"" + source + "\"\n}\n"
}

func TestStacks(t *testing.T) {
	pinned := requires(`a = { source = "acme/a", version = "2.0.0", configuration_aliases = [a.b] }`)
	runTreeCases(t, []treeCase{
		{
			name:  "a component adds providers, but no constraints",
			files: files{"p.tfcomponent.hcl": stackProviders, "c.tfcomponent.hcl": stackBlock(`component "c"`, "./c"), "c/a.tf": pinned + uses("b"), "d.tfdeploy.hcl": "{"},
			want:  []string{"p.tfcomponent.hcl:2: acme/a ~> 1.0", "c/a.tf:3: acme/a <c", "c/a.tf:6: hashicorp/b <c"},
		},
		{
			name:   "a remote component and a remote embedded stack",
			files:  files{"a.tfstack.hcl": stackBlock(`component "c"`, "pkg") + stackBlock(`stack "c"`, "pkg//s")},
			remote: map[string]files{"pkg": {"a.tf": uses("b"), "s/p.tfcomponent.hcl": stackProviders}},
			want:   []string{"a.tfstack.hcl:2: hashicorp/b <c (a.tf:1 in pkg)", "a.tfstack.hcl:5: acme/a ~> 1.0 <c (s/p.tfcomponent.hcl:2 in pkg)"},
		},
		{
			name: "removed blocks, in JSON",
			files: files{
				"a.tfcomponent.json": `{"removed": [{"from": "stack.s[each.key].component.c", "source": "./"}, {"from": "stack.t", "source": "./t"}]}`,
				"a.tf":               uses("b"),
				"t/a.tfstack.json":   `{"required_providers": {"a": {"source": "acme/a", "version": "1.0.0"}}}`,
			},
			want: []string{"a.tf:1: hashicorp/b <c", "t/a.tfstack.json:1: acme/a 1.0.0 <t"},
		},
		{
			name:  "the newer names hide the older",
			files: files{"a.tfcomponent.hcl": stackProviders, "a.tfstack.hcl": stackProviders},
			want:  []string{"a.tfcomponent.hcl:2: acme/a ~> 1.0"},
		},
		{
			name:  "a stack that embeds itself",
			files: files{"a.tfcomponent.hcl": stackBlock(`stack "s"`, "./")},
			want:  []string{`a.tfcomponent.hcl:2: invalid: stack "s" leads back to the module that calls it`},
		},
		{
			name:   "a package that was cached without its stack files",
			files:  files{"a.tfcomponent.hcl": stackBlock(`stack "s"`, "pkg")},
			remote: map[string]files{"pkg": {"a.tf": ""}},
			want:   []string{`a.tfcomponent.hcl:2: unread: stack "s" was not read: no *.tfcomponent.hcl file was found in "pkg"`},
		},
		{
			name:  "a stack from a registry",
			files: files{"a.tfcomponent.hcl": "stack \"s\" {\n  source = \"example.test/a/b\"\n  version = \"1.0.0\"\n}\n"},
			want:  []string{`a.tfcomponent.hcl:2: unread: stack "s" was not read: it comes from a registry of component configurations`},
		},
		{
			name:  "a root module in the same folder",
			files: files{"a.tfcomponent.hcl": "", "a.tf": "terraform {\n  backend \"s3\" {}\n}\n"},
			want:  []string{"a.tf:1: unread: this root module was not read: its folder is also a stack"},
		},
	})
}

func TestSummaryOfAStack(t *testing.T) {
	loader := module.NewLoader(module.Config{Files: files{
		"s/a.tfcomponent.hcl": stackBlock(`component "c"`, "../c") + stackBlock(`stack "e"`, "./e"), "s/e/a.tfcomponent.hcl": "", "c/a.tf": "",
	}.fs()})
	if got := loader.Summary("s", provider.Terraform); !got.Stack || !slices.Equal(got.LocalCalls, []string{"c", "s/e"}) {
		t.Errorf("summary = %+v", got)
	}
	if loader.Summary("c", provider.Terraform).Stack {
		t.Error("a component counts as a stack")
	}
	if problem := loader.Layout("s", provider.Terraform).Problem; problem == nil || !strings.Contains(problem.Message, "by hand") {
		t.Errorf("a stack is offered for editing: %v", problem)
	}
}
