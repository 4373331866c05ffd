package modfetch

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// TestKeys holds the keys still, since repositories store them. The sources of one row share its key, and no others do.
func TestKeys(t *testing.T) {
	commit := strings.Repeat("ab", 20)
	for want, sources := range map[string][]string{
		"registry.terraform.io/acme/net/aws 1.0.0": {"acme/net/aws", "acme/net/aws//sub", "Registry.Terraform.io/acme/net/aws"},
		"registry.opentofu.org/acme/net/aws 1.0.0": {"registry.opentofu.org/acme/net/aws"},
		"git::github.com/acme/net v1": {
			"github.com/acme/net?ref=v1", "github.com/acme/net/sub?ref=v1", "git@github.com:acme/net.git//sub?ref=v1&depth=1&sshkey=secret",
			"git::https://me:secret@GitHub.com:443/acme/net/?ref=v1", "git::ssh://git:secret@github.com:22/acme/net?ref=v1",
		},
		"git::github.com/acme/net " + commit:                   {"github.com/acme/net?ref=" + commit, "github.com/acme/net?ref=" + strings.ToUpper(commit)},
		"git::github.com/acme/net abababa":                     {"github.com/acme/net?ref=abababa"},
		"git::example.test:8443/a%20b net/v1":                  {"git::https://example.test:8443/a b?ref=net%2Fv1"},
		"git::ssh://example.test:8443/net v1":                  {"git::ssh://git@example.test:8443/net?ref=v1"},
		"git::ssh://example.test/net#user-2bb80d537b1da3e3 v1": {"git::ssh://secret@example.test/net?ref=v1"},
		"git::http://example.test/net v1":                      {"git::http://secret@example.test/net?ref=v1"},
		"git::file:///srv/net.git v1":                          {"git::/srv/net.git?ref=v1", "git::file:///srv/net.git?ref=v1"},
		"git::box:net v1":                                      {"git::box:net?ref=v1"},
		"https://example.test/net.zip": {
			"https://example.test/net.zip", "https://me:secret@example.test/net.zip//sub?archive=zip&checksum=md5:" + strings.Repeat("0", 32),
			"https://example.test/net.zip?X-Amz-Signature=secret&X-Amz-Date=1", "https://example.test/net.zip?sv=1&se=2&sp=r&sig=secret",
		},
		"https://example.test/get query-" + shortDigest("id=1&v=2"):     {"https://example.test/get?id=1&v=2", "https://example.test/get?v=2&private_token=secret&id=1"},
		"https://example.test/get query-" + shortDigest("id=1%3B2"):     {"https://example.test/get?id=1;2"},
		"https://example.test/get query-" + shortDigest("sv=1"):         {"https://example.test/get?sv=1"},
		"https://example.test/get query-" + shortDigest("token=secret"): {"https://example.test/get?token=secret"},
		"-": {"s3::https://example.test/net.zip", "git::me:secret@example.test/net?ref=v1"},
	} {
		for _, text := range sources {
			parsed, err := dialect{}.parseSource(text, provider.Terraform)
			if got := newLock(parsed.origin, module.RefTag, "1.0.0").Key.String(); err != nil || got != want {
				t.Errorf("%s: got %s (%v), want %s", text, got, err, want)
			}
		}
	}
}
