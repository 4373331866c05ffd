package httpclient

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// proxyTo starts a proxy that leads to s whichever host it is asked for.
func proxyTo(t *testing.T, s *server) (url string, tunnels *atomic.Int32) {
	tunnels = &atomic.Int32{}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tunnels.Add(1)
		far, err := net.Dial("tcp", s.Listener.Addr().String())
		if err != nil {
			t.Error(err)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, tunnels
}

// confined returns a client that can dial nothing but the loopback address, even if it ignores its proxy.
func confined(config Config) *Client {
	client := New(config)
	dial := client.base.transport().DialContext
	client.base.transport().DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if host, _, _ := net.SplitHostPort(address); !net.ParseIP(host).IsLoopback() {
			return nil, finalError("the proxy was passed by")
		}
		return dial(ctx, network, address)
	}
	return client
}

func TestProxyVariables(t *testing.T) {
	s := serve(t, echoHeaders)
	config := s.config(t)
	proxy, tunnels := proxyTo(t, s)
	config.Env["https_proxy"], config.Env["NO_PROXY"] = proxy, "direct.example.com"
	client := confined(config)
	if _, err := client.Get(t.Context(), to("https://example.com")); err != nil || tunnels.Load() != 1 {
		t.Errorf("%d tunnels, %v", tunnels.Load(), err)
	}
	if via, err := client.base.transport().Proxy(&http.Request{URL: to("https://direct.example.com").URL}); via != nil || err != nil {
		t.Errorf("a host in NO_PROXY goes through %v, %v", via, err)
	}
}

func TestAnUnknownAuthorityIsNamed(t *testing.T) {
	s := serve(t, echoHeaders)
	_, err := New(Config{}).Get(t.Context(), to(s.URL))
	wantError(t, err, provider.Unreachable, "set SSL_CERT_FILE")
}

func TestADeadHostIsTriedOnceARun(t *testing.T) {
	for _, c := range []struct {
		failure error
		dials   int32
		text    string
	}{
		{syscall.ECONNREFUSED, 3, "the connection failed"},
		{&net.DNSError{IsNotFound: true}, 3, "could not be resolved"},
		{os.ErrDeadlineExceeded, 1, "timed out"},
	} {
		client := New(Config{RetryWait: time.Microsecond})
		var dials atomic.Int32
		client.base.transport().DialContext = func(context.Context, string, string) (net.Conn, error) {
			dials.Add(1)
			return nil, &net.OpError{Op: "dial", Err: c.failure}
		}
		var roots sync.WaitGroup
		for range 50 {
			roots.Go(func() {
				_, err := client.Get(t.Context(), to("https://registry.example.test"))
				wantError(t, err, provider.Unreachable, c.text)
			})
		}
		roots.Wait()
		if dials.Load() != c.dials {
			t.Errorf("%v: %d dials, want %d", c.failure, dials.Load(), c.dials)
		}
	}
}

func TestAMuteHostIsGivenUp(t *testing.T) {
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	config := s.config(t)
	config.IdleTimeout = 100 * time.Millisecond
	client := New(config)
	for range 3 {
		_, err := client.Get(t.Context(), to(s.URL))
		wantError(t, err, provider.Unreachable, "it sent nothing for 100ms")
	}
	if s.requests.Load() > 1 {
		t.Errorf("it was asked %d times", s.requests.Load())
	}
}
