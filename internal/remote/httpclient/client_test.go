package httpclient

import (
	"context"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

type server struct {
	*httptest.Server
	requests atomic.Int32
}

func serve(t *testing.T, handler http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler(w, r)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

// config trusts s, and with it every other test server, and does not wait between attempts.
func (s *server) config(t *testing.T) Config {
	certFile := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o644); err != nil {
		t.Fatal(err)
	}
	return Config{Env: map[string]string{"SSL_CERT_FILE": certFile}, RetryWait: time.Microsecond, MaxRetryAfter: time.Microsecond}
}

func to(text string) Request {
	u, err := url.Parse(text)
	if err != nil {
		panic(err)
	}
	return Request{URL: u}
}

func wantError(t *testing.T, err error, kind provider.ErrorKind, text string) {
	t.Helper()
	var failure *provider.Error
	if !errors.As(err, &failure) || failure.Kind != kind || !strings.Contains(failure.Error(), text) {
		t.Errorf("got %#v, want an error of kind %d that says %q", err, kind, text)
	}
}

func (s *server) wantRequests(t *testing.T, want int32) {
	t.Helper()
	if got := s.requests.Load(); got != want {
		t.Errorf("%d requests, want %d", got, want)
	}
}

func TestStatuses(t *testing.T) {
	for _, c := range []struct {
		status     int
		retryAfter string
		kind       provider.ErrorKind
		requests   int32
		text       string
	}{
		{400, "", provider.Unreachable, 1, "400 Bad Request"},
		{401, "", provider.Refused, 1, "401 Unauthorized"},
		{403, "", provider.Refused, 1, "403 Forbidden"},
		{403, "86400", provider.Unreachable, 5, "403 Forbidden; its rate limit did not lift"},
		{404, "", provider.NotFound, 1, "404"},
		{410, "", provider.NotFound, 1, "410"},
		{429, "86400", provider.Unreachable, 5, "429"},
		{501, "", provider.Unreachable, 1, "501"},
		{503, "", provider.Unreachable, 5, "503 Service Unavailable; retrying did not help; try again later"},
	} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if c.retryAfter != "" {
				w.Header().Set("Retry-After", c.retryAfter)
			}
			w.WriteHeader(c.status)
		})
		_, err := New(s.config(t)).Get(t.Context(), to(s.URL))
		wantError(t, err, c.kind, c.text)
		s.wantRequests(t, c.requests)
	}
}

func TestBackoff(t *testing.T) {
	client := New(Config{})
	for asked, want := range map[string]time.Duration{
		"0": 0, "3": 3 * time.Second, "86400": 15 * time.Second, "99999999999999999999999": 15 * time.Second,
		"Fri, 31 Dec 2100 23:59:59 GMT": 15 * time.Second, "Fri, 31 Dec 1999 23:59:59 GMT": 0,
	} {
		if got := client.backoff(0, &http.Response{Header: http.Header{"Retry-After": {asked}}}); got != want {
			t.Errorf("Retry-After: %s waits %s, want %s", asked, got, want)
		}
	}
	if got := client.backoff(2, &http.Response{Header: http.Header{"Retry-After": {"-1"}}}); got < time.Second || got > 1250*time.Millisecond {
		t.Errorf("the third wait is %s, want 1 to 1.25 s", got)
	}
}

func TestAFailingHostGetsNoRetriesUntilItAnswersWell(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/well" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	client := New(s.config(t))
	for _, step := range []struct {
		path     string
		requests int32
	}{{"/a", 5}, {"/b", 1}, {"/c", 1}, {"/well", 1}, {"/d", 5}} {
		s.requests.Store(0)
		if _, err := client.Get(t.Context(), to(s.URL+step.path)); (err == nil) != (step.path == "/well") {
			t.Errorf("%s: %v", step.path, err)
		}
		s.wantRequests(t, step.requests)
	}
}

func TestACutReplyIsAskedForAgain(t *testing.T) {
	var cut atomic.Bool
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "10")
		_, _ = io.WriteString(w, "01234")
		if cut.Swap(true) {
			_, _ = io.WriteString(w, "56789")
		}
	})
	if reply, err := New(s.config(t)).Get(t.Context(), to(s.URL)); err != nil || string(reply.Body) != "0123456789" {
		t.Errorf("got %q, %v", reply.Body, err)
	}
}

func TestLimits(t *testing.T) {
	for _, announced := range []bool{true, false} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if !announced {
				http.NewResponseController(w).Flush()
			}
			_, _ = io.WriteString(w, "0123456789")
		})
		client, request := New(s.config(t)), to(s.URL)
		request.Limit = 9
		_, err := client.Get(t.Context(), request)
		wantError(t, err, provider.Unreachable, "over the limit of 9 bytes")
		_, err = download(t, client, request)
		wantError(t, err, provider.Unreachable, "over the limit of 9 bytes")
		s.wantRequests(t, 2)

		request.Limit = 10
		_, getErr := client.Get(t.Context(), request)
		if _, err = download(t, client, request); err != nil || getErr != nil {
			t.Errorf("at the limit: %v, %v", getErr, err)
		}
	}
}

func TestRequestsPerHostAreBounded(t *testing.T) {
	var active, excess atomic.Int32
	full := make(chan struct{})
	fill := sync.OnceFunc(func() { close(full) })
	s := serve(t, func(http.ResponseWriter, *http.Request) {
		defer active.Add(-1)
		if n := active.Add(1); n == requestsPerHost {
			time.AfterFunc(20*time.Millisecond, fill)
		} else if n > requestsPerHost {
			excess.Add(1)
		}
		<-full
	})
	client := New(s.config(t))
	var all sync.WaitGroup
	for range 3 * requestsPerHost {
		all.Go(func() {
			if _, err := client.Get(t.Context(), to(s.URL)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if excess.Load() > 0 {
		t.Errorf("%d requests were over the bound", excess.Load())
	}
}

func TestTheContextsErrorIsReturned(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hang" {
			cancel()
			<-r.Context().Done()
		}
	})
	client := New(s.config(t))
	if _, err := client.Get(ctx, to(s.URL+"/hang")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := client.Get(t.Context(), to(s.URL)); err != nil {
		t.Errorf("the host was blamed for the cancellation: %v", err)
	}
}
