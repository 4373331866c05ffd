package registrytest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// fixedHost is a name that the server's certificate holds. It is never resolved.
const fixedHost = "example.com"

// FixedEnv is like Env, but reaches the server under one name on every run,
// through a proxy on loopback. A cache entry is keyed by its registry's URL, so
// only such a run can use a cache that another one wrote.
func (s *Server) FixedEnv(t testing.TB) map[string]string {
	t.Helper()
	config := strings.ReplaceAll(string(must(os.ReadFile(s.ConfigFile()))), s.Host(), fixedHost)
	name := filepath.Join(t.TempDir(), "fixed.tfrc")
	check(os.WriteFile(name, []byte(config), 0o644))
	env := s.Env()
	maps.Copy(env, map[string]string{"TF_CLI_CONFIG_FILE": name, "HTTPS_PROXY": proxyTo(t, s.Host())})
	return env
}

// DatesEnv returns the variables with which a run asks the server for release dates, which no host
// block can redirect. A proxy on loopback leads to a second listener, which has the public hosts' names.
func (s *Server) DatesEnv(t testing.TB) map[string]string {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(err)
	template := &x509.Certificate{DNSNames: []string{string(provider.TerraformHost), openTofuAPI}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	named := httptest.NewUnstartedServer(s.routes())
	named.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	named.StartTLS()
	t.Cleanup(named.Close)
	both := append(must(os.ReadFile(s.CertFile())), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})...)
	name := filepath.Join(t.TempDir(), "both.pem")
	check(os.WriteFile(name, both, 0o644))
	return map[string]string{"SSL_CERT_FILE": name, "HTTPS_PROXY": proxyTo(t, named.Listener.Addr().String())}
}

// proxyTo starts a proxy that connects each client to one address, whatever host it asks for, and returns its URL.
func proxyTo(t testing.TB, address string) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", address)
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
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}
