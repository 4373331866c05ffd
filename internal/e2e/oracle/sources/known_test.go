package sources

import "testing"

// TestKnownSources holds each difference between the tools still, so that no seed can miss it.
func TestKnownSources(t *testing.T) {
	const net = "git::https://git.example.test/acme/net.git"
	const summed, zeros = "{FILES}/net.zip?checksum=file:{FILES}/", "00000000000000000000000000000000"
	engines, newEngines := []tool{terraform, oldTerraform, openTofu}, []tool{terraform, openTofu}
	cutters, unit := []tool{oldTerraform, terragrunt}, []tool{terragrunt}
	cases := []struct {
		by   []tool
		text string
		want outcome
	}{
		{allTools, net + "?ref={older}&depth=1", bothRefuse},
		{[]tool{terraform, terragrunt}, net + "?ref=refs/tags/v1&depth=1", bothRefuse},
		{unit, net + "?ref=main&depth=1", bothRead},
		{engines, net + "?ref=v1&depth=1", bothRead},
		{unit, net + "?ref=v1&depth=1", refusedUnread},
		{allTools, net + "?tag=v1", bothRefuse},
		{allTools, net + "?ref={pull}", bothRefuse},
		{[]tool{terraform}, net + "?ref={topic-older}", bothRead},
		{[]tool{openTofu}, net + "?ref=refs/heads/main", bothRead},
		{newEngines, net + "?ref=refs/heads/twin", bothRefuse},
		{[]tool{oldTerraform, openTofu, terragrunt}, net + "?ref=modules", installedUnread},

		{cutters, "github.com/acme/net?ref=v1//x", bothRead},
		{newEngines, "github.com/acme/net?ref=v1//x", bothRefuse},
		{cutters, "github.com/acme/net//x?ref=rel/v3", bothRefuse},
		{newEngines, "github.com/acme/net//x?ref=rel/v3", bothRead},
		{unit, "https://github.com/acme/net.git//x?ref=v1", bothRead},
		{unit, "gitlab.com/acme/net//x?ref=v1", bothRead},
		{unit, "ssh://git@git.example.test/acme/net//x", bothRead},
		{unit, "git::me@git.example.test:acme/net", bothRefuse},
		{unit, "tfr:///acme/net/aws?version=1.0.0", bothRead},
		{unit, "tfr:///acme/net/aws?version=~>1.0", bothRefuse},

		{engines, "github.com/acme/net/mod*/a", bothRefuse},
		{newEngines, net + "//x*", bothRefuse},
		{newEngines, "git::https://git.example.test/acme/one//*", bothRefuse},
		{newEngines, "{FILES}/one.zip//*", bothRead},
		{unit, "{FILES}/one.zip//*", bothRefuse},
		{newEngines, "acme/net/aws//mod*/a", bothRefuse},
		{newEngines, "{PAGES}/large/header", bothRead},
		{newEngines, "{PAGES}/large/meta", bothRead},
		{unit, "{PAGES}/header", refusedUnread},
		{unit, "{PAGES}/header/", bothRead},

		{allTools, summed + "net.zip.sums", bothRead},
		{allTools, summed + "net.zip.bsd", bothRead},
		{allTools, summed + "net.zip.bare", bothRead},
		{unit, summed + "net.zip.open", refusedUnread},
		{allTools, summed + "net.zip.false", refusedUnread},
		{allTools, summed + "one.zip.sums", refusedUnread},
		{allTools, summed + "absent", refusedUnread},
		{allTools, "{FILES}/net.zip?checksum=crc:" + zeros, bothRefuse},
		{allTools, "{FILES}/net.zip?checksum=sha256:" + zeros, bothRefuse},
		{allTools, "{PAGES}/header/?checksum=md5:" + zeros, bothRefuse},
	}
	var sources []source
	wants := map[source]outcome{}
	for _, c := range cases {
		for _, by := range c.by {
			s := source{tool: by, text: c.text}
			sources, wants[s] = append(sources, s), c.want
		}
	}
	for s, found := range compare(t, sources) {
		if found != wants[s] {
			t.Errorf("%s: %s, want %s", s, found, wants[s])
		}
	}
}
