// Package registrytest is a loopback HTTPS registry that signs real zips. It
// serves providers, modules and a network mirror to lock-guard and to the real
// engines alike. It is for tests, the demo and the benchmark, and is never
// linked into the product.
//
// Methods panic when they are given what no registry could publish, such as a
// malformed address: that is a mistake in the calling test.
package registrytest

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Server stands in for both public registries, for any host given to AddHost,
// and for the registry at its own Host. It is safe for concurrent use.
type Server struct {
	https  *httptest.Server
	dir    string
	keys   keys
	closed chan struct{}
	close  sync.Once

	mu             sync.Mutex
	hosts          map[string]bool
	releases       map[releaseKey]*Published
	catalogue      []string
	modules        map[moduleKey]publishedModule
	files          map[string][]byte
	tokens         map[string]string
	faults         []*injected
	requests       []Request
	authorizations map[Kind]string
	rate           rateLimit
	latency        time.Duration
	bandwidth      int64
}

// New starts a server that ends with the test.
func New(t testing.TB) *Server {
	t.Helper()
	s, err := Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Start starts a server that keeps its certificate and CLI configuration in dir.
func Start(dir string) (*Server, error) {
	s := &Server{
		dir:      dir,
		keys:     newKeys(),
		closed:   make(chan struct{}),
		hosts:    map[string]bool{string(provider.TerraformHost): true, string(provider.OpenTofuHost): true},
		releases: map[releaseKey]*Published{},
		modules:  map[moduleKey]publishedModule{},
		files:    map[string][]byte{},
		tokens:   map[string]string{},

		authorizations: map[Kind]string{},
	}
	s.https = httptest.NewUnstartedServer(s.routes())
	s.https.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.https.StartTLS()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.https.Certificate().Raw})
	err := os.WriteFile(s.CertFile(), certificate, 0o644)
	if err == nil {
		err = s.writeConfig()
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("starting the test registry: %w", err)
	}
	return s, nil
}

// Close stops the server. Afterwards it is a dead host.
func (s *Server) Close() {
	s.close.Do(func() {
		close(s.closed)
		s.https.CloseClientConnections()
		s.https.Close()
	})
}

// URL is https://127.0.0.1:PORT.
func (s *Server) URL() string { return s.https.URL }

// Host is 127.0.0.1:PORT. As the host of an address it is found by service discovery.
func (s *Server) Host() string { return s.https.Listener.Addr().String() }

// MirrorURL is a network mirror of every provider that the server publishes.
func (s *Server) MirrorURL() string { return s.URL() + "/mirror/" }

// RegistryURL is the URL below which host's v1/providers/ and v1/modules/ lie.
func (s *Server) RegistryURL(host string) string { return s.URL() + "/hosts/" + host + "/" }

// CertFile holds the server's certificate. All servers have the same one.
func (s *Server) CertFile() string { return filepath.Join(s.dir, "registry.pem") }

// ConfigFile is a CLI configuration with a host block for each host that the server stands in for.
func (s *Server) ConfigFile() string { return filepath.Join(s.dir, "registry.tfrc") }

// Env returns, in a new map, the variables that point lock-guard and the engines at the server.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"TF_CLI_CONFIG_FILE": s.ConfigFile(),
		"SSL_CERT_FILE":      s.CertFile(),
		"CHECKPOINT_DISABLE": "1",
	}
}

// Environ is Env in the form that exec.Cmd takes.
func (s *Server) Environ() []string {
	var pairs []string
	for name, value := range s.Env() {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return pairs
}

// AddHost makes the server stand in for host. Publishing on a host does so too.
func (s *Server) AddHost(host string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if host != s.Host() && !s.hosts[host] {
		s.hosts[host] = true
		check(s.writeConfig())
	}
}

// RequireToken makes host's registry answer 401 to any other bearer token. For
// the server's own Host, that includes discovery and the mirror's documents.
func (s *Server) RequireToken(host, token string) {
	s.AddHost(host)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens[host] = token
}

// RequireAuthorization makes requests of some kinds answer 401 to any other such header.
func (s *Server) RequireAuthorization(header string, kinds ...Kind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kind := range kinds {
		s.authorizations[kind] = header
	}
}

// PlainURL starts a second listener that speaks plain http. It also serves as a proxy for any http URL.
func (s *Server) PlainURL(t testing.TB) string {
	plain := httptest.NewServer(s.routes())
	t.Cleanup(plain.Close)
	return plain.URL
}

// Throttle delays each reply by latency, and holds each download to
// bytesPerSecond. Zero turns either off.
func (s *Server) Throttle(latency time.Duration, bytesPerSecond int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latency, s.bandwidth = latency, bytesPerSecond
}

func (s *Server) writeConfig() error {
	var config strings.Builder
	for _, host := range slices.Sorted(maps.Keys(s.hosts)) {
		base := s.RegistryURL(host)
		fmt.Fprintf(&config, "host %q {\n  services = {\n    \"providers.v1\" = %q\n    \"modules.v1\"   = %q\n  }\n}\n",
			host, base+"v1/providers/", base+"v1/modules/")
	}
	// An engine may be reading the file, so it is replaced whole.
	draft := s.ConfigFile() + ".new"
	if err := os.WriteFile(draft, []byte(config.String()), 0o644); err != nil {
		return err
	}
	return os.Rename(draft, s.ConfigFile())
}

func (s *Server) routes() http.Handler {
	const providers = "/hosts/{host}/v1/providers/{namespace}/{type}"
	const modules = "/hosts/{host}/v1/modules/{namespace}/{name}/{system}"
	const download = providers + "/{version}/download/{os}/{arch}"
	mux := http.NewServeMux()
	route := func(pattern string, handler http.HandlerFunc) { mux.Handle("GET "+pattern, s.observed(handler)) }
	route("/.well-known/terraform.json", s.serveDiscovery)
	route(providers+"/versions", s.serveVersions)
	route(download, s.serveMetadata)
	route(providers+"/{version}/download/{os}/pkg/{file}", s.serveReleaseFile)
	route("/releases/{host}/{namespace}/{type}/{version}/{file}", s.serveReleaseFile)
	route("/mirror/{host}/{namespace}/{type}/{document}", s.serveMirror)
	route("/mirror/{host}/{namespace}/{type}/{version}/{file}", s.serveReleaseFile)
	route(modules+"/versions", s.serveModuleVersions)
	route(modules+"/{version}/download", s.serveModuleLocation)
	route(string(provider.TerraformHost)+"/v2/providers/{namespace}/{type}", s.serveTerraformDates)
	route(string(provider.TerraformHost)+"/v1/providers/{namespace}/{type}/{version}", s.serveVersionPage)
	route(openTofuAPI+"/registry/docs/providers/{namespace}/{type}/index.json", s.serveOpenTofuDates)
	route("/files/{name...}", s.serveFile)
	route("/api/v2/", serveBackend)
	route("/", http.NotFound)
	return mux
}

func (s *Server) serveDiscovery(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, map[string]string{
		"providers.v1": "/hosts/" + s.Host() + "/v1/providers/",
		"modules.v1":   s.RegistryURL(s.Host()) + "v1/modules/",
		"tfe.v2":       "/api/v2/", "tfe.v2.1": "/api/v2/", "state.v2": "/api/v2/",
	})
}

// splitHost returns the hosts that a source stands for, and its last parts.
func splitHost(source string, parts int) (hosts, rest []string) {
	rest = strings.Split(strings.ToLower(source), "/")
	switch len(rest) {
	case parts:
		return []string{string(provider.TerraformHost), string(provider.OpenTofuHost)}, rest
	case parts + 1:
		return rest[:1], rest[1:]
	}
	panic(fmt.Sprintf("registrytest: %q is not an address of %d parts and an optional host", source, parts))
}

func check(err error) {
	if err != nil {
		panic(fmt.Errorf("registrytest: %w", err))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
