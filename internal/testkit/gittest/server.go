package gittest

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// Server is a Host on a loopback HTTPS port.
type Server struct {
	*Host
	// URL has the form https://127.0.0.1:PORT.
	URL string
	// CertFile holds the server's certificate, for SSL_CERT_FILE.
	CertFile string
}

// NewServer starts a Server that stops with the test.
func NewServer(t testing.TB) *Server {
	t.Helper()
	host := NewHost(t)
	url, certFile := Serve(t, host)
	return &Server{Host: host, URL: url, CertFile: certFile}
}

// Serve puts any handler on a loopback HTTPS port until the test ends.
// All such servers have the certificate of net/http/httptest.
func Serve(t testing.TB, handler http.Handler) (url, certFile string) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	certFile = filepath.Join(t.TempDir(), "cert.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(certFile, certificate, 0o644); err != nil {
		t.Fatal(err)
	}
	return server.URL, certFile
}
