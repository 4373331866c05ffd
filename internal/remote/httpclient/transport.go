package httpclient

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// baseTransport is built on first use, since loading the system's certificates
// takes longer than a whole run that needs no network often does.
type baseTransport struct {
	transport func() *http.Transport
}

func newBaseTransport(config Config) *baseTransport {
	return &baseTransport{transport: sync.OnceValue(func() *http.Transport {
		variable := func(upper, lower string) string { return cmp.Or(config.Env[upper], config.Env[lower]) }
		proxy := (&httpproxy.Config{
			HTTPSProxy: variable("HTTPS_PROXY", "https_proxy"),
			HTTPProxy:  variable("HTTP_PROXY", "http_proxy"),
			NoProxy:    variable("NO_PROXY", "no_proxy"),
		}).ProxyFunc()
		// This speaks HTTP/1.1 only. With HTTP/2, downloads would share one connection, fail
		// together, and pile up in memory while they wait to be hashed.
		return &http.Transport{
			Proxy:                  func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
			DialContext:            (&net.Dialer{Timeout: config.ConnectTimeout}).DialContext,
			TLSClientConfig:        &tls.Config{RootCAs: trustedRoots(config.Env["SSL_CERT_FILE"])},
			TLSHandshakeTimeout:    config.ConnectTimeout,
			MaxIdleConnsPerHost:    requestsPerHost,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 1 << 20,
		}
	})}
}

func (t *baseTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	return roundTripLogged(t.transport(), r)
}

// trustedRoots adds certFile to the system's roots. Nil stands for those alone.
func trustedRoots(certFile string) *x509.CertPool {
	certificates, err := os.ReadFile(certFile)
	if err != nil {
		return nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(certificates)
	return roots
}
