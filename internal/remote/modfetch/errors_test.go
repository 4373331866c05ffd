package modfetch

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestFailuresSayWhetherAHostOrASecondRunCouldHelp(t *testing.T) {
	t.Parallel()
	server := registrytest.New(t)
	server.PublishModule(registrytest.Module{Source: "acme/bucket/aws", Version: "1.0.0", Location: "s3::https://example.test/n.zip"})
	server.Inject(registrytest.Fault{Path: "/refused/", Status: http.StatusUnauthorized})
	server.Inject(registrytest.Fault{Path: "/down/", Status: http.StatusServiceUnavailable, RetryAfter: "0"})
	config := newConfig(t, server.CertFile())
	for source, want := range map[string]struct{ unsupported, outage bool }{
		"s3::https://example.test/n.zip": {unsupported: true},
		"hg::https://example.test/n":     {unsupported: true},
		"acme/bucket/aws":                {unsupported: true},
		"acme/refused/aws":               {},
		"acme/down/aws":                  {outage: true},
	} {
		_, err := newRun(t, newConfig(t, server.CertFile()), server).Fetch(t.Context(), request(source, ""))
		failure := asFetchError(err)
		if failure.Unsupported != want.unsupported || failure.Lock.Outage != want.outage {
			t.Errorf("%s: got %+v, want %+v", source, *failure, want)
		}
	}
	_, err := New(offline(config)).Fetch(t.Context(), request("acme/down/aws", ""))
	if asFetchError(err).Lock.Outage {
		t.Error("being offline counts as an outage")
	}
}

func TestARefusedRepositoryNamesItsToken(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer server.Close()
	config := newConfig(t, "")
	wantUnread(t, New(config), "git::"+server.URL+"/acme/net", "a token for "+server.URL)
	config.Auth = git.Auth{Host: server.URL}
	wantUnread(t, New(config), "git::"+server.URL+"/acme/net", "set github-token")
}
