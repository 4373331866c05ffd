package registry

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestTheLargestPackagesGoFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDownloads(Config{})
		d.free = 1
		key := func(name string, stated int64) packageKey {
			record := &releaseRecord{Packages: map[string]packageRecord{"linux_amd64": {Size: stated}}}
			return packageKey{provider.ReleaseID{Address: provider.Address{Type: name}}, provider.Platform{OS: "linux", Arch: "amd64"}, record}
		}
		first, _ := d.await(t.Context(), key("seen", 0))
		_, _ = first.hash(t.Context(), strings.NewReader(""), 500)

		started := make(chan string, 5)
		cancelled, cancel := context.WithCancel(t.Context())
		go func() { _, _ = d.await(cancelled, key("cancelled", 9000)) }()
		for name, stated := range map[string]int64{"small": 10, "seen": 0, "large": 1000, "unknown": 0} {
			go func() {
				turn, _ := d.await(t.Context(), key(name, stated))
				started <- name
				turn.end()
			}()
		}
		cancel()
		synctest.Wait()
		if len(started) > 0 {
			t.Fatalf("%s did not wait", <-started)
		}
		first.end()
		if got := []string{<-started, <-started, <-started, <-started}; !slices.Equal(got, []string{"unknown", "large", "seen", "small"}) {
			t.Errorf("the order was %v", got)
		}
	})
}

func TestEachEngineHasItsFormOfLocation(t *testing.T) {
	both := httpclient.Reply{Header: http.Header{"X-Terraform-Get": {"header"}}, Body: []byte(`{"location": "body"}`)}
	if terraform, tofu := locationIn(both, provider.Terraform), locationIn(both, provider.OpenTofu); terraform != "header" || tofu != "body" {
		t.Errorf("Terraform takes the %s, and OpenTofu the %s", terraform, tofu)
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
		sums, valid := parseChecksums([]byte(document))
		if !valid {
			return
		}
		for file, zh := range sums.byFile {
			if !wellFormed(zh) || !slices.Contains(sums.all, zh) || !strings.Contains(document, file) {
				t.Errorf("%q has %q", file, zh)
			}
		}
	})
}
