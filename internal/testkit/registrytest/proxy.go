package registrytest

import (
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fixedHost is a name that the server's certificate holds. It is never resolved.
const fixedHost = "example.com"

// FixedEnv is like Env, but reaches the server under one name on every run,
// through a proxy on loopback. A cache entry is keyed by its registry's URL, so
// only such a run can use a cache that another one wrote.
func (s *Server) FixedEnv(t testing.TB) map[string]string {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(s.tunnel))
	t.Cleanup(proxy.Close)
	config := strings.ReplaceAll(string(must(os.ReadFile(s.ConfigFile()))), s.Host(), fixedHost)
	name := filepath.Join(t.TempDir(), "fixed.tfrc")
	check(os.WriteFile(name, []byte(config), 0o644))
	env := s.Env()
	maps.Copy(env, map[string]string{"TF_CLI_CONFIG_FILE": name, "HTTPS_PROXY": proxy.URL})
	return env
}

// tunnel connects a client to the server, whatever host it asks for.
func (s *Server) tunnel(w http.ResponseWriter, _ *http.Request) {
	server, err := net.Dial("tcp", s.Host())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	check(err)
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(server, client) }()
	_, _ = io.Copy(client, server)
}
