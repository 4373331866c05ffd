package pulls

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const token = "the-private-token"

// hosts are a registry and a git host on loopback, which serve the catalogue.
type hosts struct {
	registry *registrytest.Server
	gitDown  atomic.Bool
	// env is the whole environment in which a program reaches them, and no other host.
	env map[string]string
}

func startHosts(t *testing.T, repositories http.Handler, hasToken bool) *hosts {
	h := &hosts{registry: registrytest.New(t), env: gittest.Env(t)}
	h.publish()
	gitURL, _ := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case h.gitDown.Load():
			http.Error(w, "down", http.StatusServiceUnavailable)
		case !hasToken && strings.HasPrefix(r.URL.Path, "/private/"):
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			http.Error(w, "credentials needed", http.StatusUnauthorized)
		default:
			repositories.ServeHTTP(w, r)
		}
	}))
	fence := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a program tried to reach %s", r.Host)
		http.Error(w, "only loopback is allowed", http.StatusForbidden)
	}))
	t.Cleanup(fence.Close)

	noCertificates := t.TempDir()
	maps.Copy(h.env, h.registry.Env())
	maps.Copy(h.env, map[string]string{
		"HTTPS_PROXY": fence.URL, "HTTP_PROXY": fence.URL, "NO_PROXY": "127.0.0.1",
		// Reading this machine's certificates, and collecting garbage, would take much of each short run.
		"SSL_CERT_DIR": noCertificates, "GIT_SSL_CAPATH": noCertificates, "GOGC": "1000",
		"GIT_SSL_CAINFO": h.registry.CertFile(), "GIT_TERMINAL_PROMPT": "0",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url." + gitURL + "/.insteadOf", "GIT_CONFIG_VALUE_0": "https://" + gitHost + "/",
	})
	if hasToken {
		h.env["TF_TOKEN_"+strings.ReplaceAll(privateHost, ".", "_")] = token
	}
	return h
}

func (h *hosts) publish() {
	h.registry.RequireToken(privateHost, token)
	for source, versions := range releases {
		for _, version := range versions {
			h.registry.Publish(releaseOf(source, version))
		}
	}
	for _, f := range []family{publicModule, privateModule, publicService} {
		for _, version := range f.versions() {
			h.registry.PublishModule(registrytest.Module{Source: f.address, Version: version, Files: remote{f, version}.content()})
		}
	}
}

func (h *hosts) publishes(e testkit.LockEntry, platform string) bool {
	release := h.registry.Lookup(e.Address, e.Version)
	return release != nil && slices.Contains(release.Platforms, platform)
}

// suffer starts an outage, and returns what ends it.
func (h *hosts) suffer(o outage) (heal func()) {
	if o.providers || o.modules {
		h.registry.Inject(o.Fault)
	}
	h.gitDown.Store(o.git)
	return func() {
		h.registry.Heal()
		h.registry.ResetRequests()
		h.gitDown.Store(false)
	}
}
