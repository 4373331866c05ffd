//go:build unix

package cliconfig

import (
	"cmp"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/tf/provider"
)

func TestEachProviderHasItsSourcesInOrder(t *testing.T) {
	const native = `provider_installation {
  dev_overrides { "hashicorp/aws" = "/src" }
  filesystem_mirror {
    path    = "/plugins"
    include = ["Corp.Example.test/*/*", "acme/widget"]
  }
  network_mirror {
    url     = "https://mirror"
    include = ["*/*"]
    exclude = ["acme/*"]
  }
  direct { exclude = ["hashicorp/*"] }
}`
	const json = `{"provider_installation": {
  "filesystem_mirror": [{"path": "/plugins", "include": ["Corp.Example.test/*/*", "acme/widget"]}],
  "network_mirror": {"url": "https://mirror", "include": ["*/*"], "exclude": ["acme/*"]},
  "direct": {"exclude": ["hashicorp/*"]}
}}`
	asSaved := "\ufeff" + strings.ReplaceAll(native, "\n", "\r\n")
	for _, content := range []string{native, json, strings.NewReplacer("[{", "{", "}]", "}").Replace(json), asSaved} {
		for _, engine := range []provider.Engine{provider.Terraform, provider.OpenTofu} {
			block := load(t, home(t, text{".terraformrc": content}, nil), engine).Installation
			for source, want := range map[string]string{
				"hashicorp/aws": "https://mirror", "other/aws": "https://mirror direct", "acme/widget": "/plugins direct", "acme/gadget": "direct",
				"corp.example.test/a/b": "/plugins direct", engine.Other().DefaultHost().String() + "/hashicorp/aws": "direct",
			} {
				address, _ := provider.ParseAddress(source, engine)
				var got []string
				for _, s := range block.Sources(address) {
					got = append(got, cmp.Or(s.Location, string(s.Kind)))
				}
				if block.Err != nil || strings.Join(got, " ") != want {
					t.Errorf("%s seeks %s in %q, %v; want %s\n%s", engine, source, got, block.Err, want, content)
				}
			}
		}
	}
}

func TestAFlawedInstallationSparesTheRestOfItsFile(t *testing.T) {
	for methods, want := range map[string]string{
		`net_mirror {}`:                           `"net_mirror" is not a method`,
		`network_mirror { url = "http://m" }`:     "needs an https url",
		`filesystem_mirror {}`:                    "needs a path",
		`direct { include = "a/b" }`:              "lists of strings",
		`direct { include = ["*/a/b"] }`:          `"*/a/b" is not a pattern`,
		`direct { exclude = ["a/b*"] }`:           `"a/b*" is not a pattern`,
		"direct {}\n}\nprovider_installation {\n": "a single block",
	} {
		content := "credentials \"" + host.String() + "\" { token = \"t\" }\nprovider_installation {\n" + methods + "\n}"
		config := load(t, home(t, text{".terraformrc": content}, nil), provider.Terraform)
		if err := config.Installation.Err; err == nil || !strings.Contains(err.Error(), ".terraformrc: provider_installation: ") ||
			!strings.Contains(err.Error(), want) || config.Token(host) != "t" {
			t.Errorf("%s: got %v, want %q", methods, err, want)
		}
	}
}
