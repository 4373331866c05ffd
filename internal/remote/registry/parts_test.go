package registry

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestEachEngineHasItsFormOfLocation(t *testing.T) {
	for extra, want := range map[string]Location{
		"":                                    {Address: "body"},
		`, "use_registry_credentials": false`: {Address: "body", IsArchive: true},
		`, "use_registry_credentials": true`:  {Address: "body", IsArchive: true, Token: "secret"},
	} {
		both := httpclient.Reply{Header: http.Header{"X-Terraform-Get": {"header"}}, Body: []byte(`{"location": "body"` + extra + "}")}
		if terraform, tofu := locationIn(both, provider.Terraform, "secret"), locationIn(both, provider.OpenTofu, "secret"); terraform != (Location{Address: "header"}) || tofu != want {
			t.Errorf("with %q, Terraform takes %v, and OpenTofu %v", extra, terraform, tofu)
		}
	}
}

func TestAReportIsBelievedOnlyOfTheSignedPackage(t *testing.T) {
	h1 := provider.Hash("h1:" + strings.Repeat("A", 43) + "=")
	for _, hashes := range [][]provider.Hash{{h1}, {h1, "zh:other"}, {"zh:signed"}, {"zh:signed", h1, h1}, {"zh:signed", "h1:\"\n}"}} {
		if got := reportedH1(hashes, "zh:signed"); got != nil {
			t.Errorf("%q gave %q", hashes, got)
		}
	}
}

func FuzzParseChecksums(f *testing.F) {
	sum := strings.Repeat("aB", 32)
	for _, seed := range []string{sum + "  a_linux_amd64.zip\r\n\n" + sum + " a_manifest.json", sum, "<html>", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		sums := parseChecksums([]byte(document))
		for file, zh := range sums.byFile {
			if !wellFormed(zh) || !slices.Contains(sums.all, zh) || !strings.Contains(document, file) {
				t.Errorf("%q has %q", file, zh)
			}
		}
	})
}
