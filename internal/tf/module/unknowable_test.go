package module_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func TestWhatGitIgnoresIsUnread(t *testing.T) {
	repository := files{
		"a.tf": calls("absent", `"./vendor/net"`) + calls("empty", `"./vendor/empty"`) + calls("filled", `"./vendor/filled"`) +
			calls("linked", `"./link"`) + calls("typo", `"./typo"`),
		"b.tf": "-> vendor/b.tf", "link": "-> vendor/other", "vendor/empty/.gitkeep": "", "vendor/filled/a.tf": uses("a"),
	}
	loader := module.NewLoader(module.Config{Files: repository.fs(), Ignored: func(path string) bool { return strings.HasPrefix(path, "vendor/") }})
	want := []string{
		"vendor/filled/a.tf:1: hashicorp/a <filled",
		`a.tf:14: invalid: module "typo" names the folder "./typo", which does not exist`,
		`a.tf:2: unread: module "absent" was not read: "./vendor/net" is not filled yet, and git ignores it`,
		`a.tf:5: unread: module "empty" was not read: "./vendor/empty" is not filled yet, and git ignores it`,
		`a.tf:11: unread: module "linked" was not read: "./link" is not filled yet, and git ignores it`,
		"b.tf: unread: the file was not read: it links to an absent file that git ignores",
	}
	if diff := cmp.Diff(want, describe(loader.Tree(t.Context(), module.Root{Dir: ".", Engine: provider.Terraform}))); diff != "" {
		t.Error(diff)
	}
}

func TestWhatWeCannotKnowIsNotInvalid(t *testing.T) {
	aliased := requires(`a = { source = "acme/a", configuration_aliases = [a.b] }`)
	runTreeCases(t, []treeCase{
		{
			name: "abspath in a child", root: module.Root{Dir: "r", Engine: provider.OpenTofu},
			files: files{"r/a.tf": calls("m", `"./m"`), "r/m/a.tf": calls("n", `abspath("${path.root}/../n")`), "n/a.tf": uses("a")},
			want:  []string{"n/a.tf:1: hashicorp/a <m <n"},
		},
		{
			name: "the checkout's own name", root: tofu, files: files{"a.tf": calls("m", `"./${basename(abspath(path.root))}"`)},
			want: []string{`a.tf:2: unread: the source of module "m" is known only once the wrapper has run`},
		},
		{
			name: "an unknown function under try", root: tofu, files: files{"a.tf": calls("m", `try(file("a"), "./absent")`)},
			want: []string{`a.tf:2: unread: the source of module "m" cannot be determined: lock-guard does not evaluate the function file`},
		},
		{
			name:  "a file beyond our limits",
			files: files{"a.tf": "locals {\n  a = " + strings.Repeat("9", syntax.MaxDigits+1) + "\n}\n"},
			want:  []string{"a.tf:2: unread: a number is longer than the limit of 1000 digits"},
		},
		{
			name: "an alias that a trimmed module configures", files: files{"a.tf": calls("m", `"pkg"`)},
			remote: map[string]files{"pkg": {"a.tf": aliased + "provider \"a\" {\n  alias = \"b\"\n  region = 1\n}\n"}},
			want:   []string{"a.tf:2: acme/a <m (a.tf:3 in pkg)"},
		},
		{
			name: "ERB and Ruby in a Terraspace module", root: module.Root{Dir: "s", Templated: true},
			files: files{"s/a.tf": calls("m", `"../m"`), "m/a.tf": "<% if a %>\n" + uses("a") + "<% end %>\n", "m/main.rb": ""},
			want: []string{
				"m/a.tf:2: hashicorp/a <m", "m/main.rb:1: unread: the providers and modules that this Ruby file adds are known only once it has run",
			},
		},
	})
}
