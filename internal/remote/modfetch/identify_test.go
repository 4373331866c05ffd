package modfetch

import (
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestEverySpellingOfAPackageHasOneOrigin(t *testing.T) {
	for want, sources := range map[string][]string{
		"github.com acme/net v1": {
			"github.com/acme/net?ref=v1", "git@github.com:acme/net.git//sub?ref=v1", "git::ssh://git@GitHub.com:22/acme/net?ref=v1",
			"git::https://user:secret@github.com:443/acme/net.git?ref=v1&depth=1", "git::https://github.com/trusted/../acme/net?ref=v1",
			"git::https://github.com/trusted/%2e%2e/acme/net?ref=v1",
		},
		"registry.opentofu.org acme/net/aws ": {"acme/net/aws", "registry.opentofu.org/acme/net/aws//sub"},
		"files.example net.zip 2":             {"https://files.example/net.zip?version=2&signature=secret", "s3::https://files.example/net.zip?version=2"},
		"file srv/net ":                       {"git::file:///srv/net"},
		"  ":                                  {"not an address"},
	} {
		for _, source := range sources {
			origin := Identify(module.RemoteSource{Text: source}, provider.OpenTofu)
			if got := origin.Host + " " + origin.Path + " " + origin.Version; got != want {
				t.Errorf("%s is %q, want %q", source, got, want)
			}
		}
	}
}
