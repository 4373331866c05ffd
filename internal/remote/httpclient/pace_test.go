package httpclient

import (
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// limitedHost serves so many requests in a second, and answers 429 to the rest.
type limitedHost struct {
	perSecond  int
	retryAfter string
	// countsRefusals says that a refused request uses up the limit too.
	countsRefusals bool

	mu      sync.Mutex
	recent  []time.Time
	refused int
}

func (h *limitedHost) RoundTrip(r *http.Request) (*http.Response, error) {
	httptrace.ContextClientTrace(r.Context()).GotConn(httptrace.GotConnInfo{})
	time.Sleep(20 * time.Millisecond)
	h.mu.Lock()
	defer h.mu.Unlock()
	for len(h.recent) > 0 && time.Since(h.recent[0]) >= time.Second {
		h.recent = h.recent[1:]
	}
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody, Request: r}
	if len(h.recent) >= h.perSecond {
		h.refused++
		if response.StatusCode = http.StatusTooManyRequests; h.retryAfter != "" {
			response.Header.Set("Retry-After", h.retryAfter)
		}
	}
	if response.StatusCode == http.StatusOK || h.countsRefusals {
		h.recent = append(h.recent, time.Now())
	}
	return response, nil
}

// The clock of these tests is simulated, so their times are exact and cost nothing.
func TestAHostsRateLimitIsKept(t *testing.T) {
	const modules, requestsEach = 150, 3
	for name, host := range map[string]*limitedHost{
		"30 a second": {perSecond: 30}, "5 a second": {perSecond: 5}, "60 a second": {perSecond: 60},
		"with Retry-After": {perSecond: 30, retryAfter: "1"}, "refusals count": {perSecond: 30, countsRefusals: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, start := New(Config{}), time.Now()
				client.hosts.next = host
				var all sync.WaitGroup
				var failed atomic.Int32
				for range modules {
					all.Go(func() {
						for range requestsEach {
							if _, err := client.Get(t.Context(), to("https://registry.example.test")); err != nil {
								failed.Add(1)
							}
						}
					})
				}
				all.Wait()
				if t.Log(time.Since(start), host.refused); host.refused > modules*requestsEach {
					t.Errorf("%d requests were refused", host.refused)
				}
				if least := modules * requestsEach * time.Second / time.Duration(host.perSecond); failed.Load() > 0 || time.Since(start) > 2*least {
					t.Errorf("%d failures after %s, where the limit allows %s", failed.Load(), time.Since(start), least)
				}
			})
		})
	}
}

func TestAHostThatServesNothingIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const requests = 150
		client, host, start := New(Config{}), &limitedHost{}, time.Now()
		client.hosts.next = host
		var all sync.WaitGroup
		for range requests {
			all.Go(func() {
				_, err := client.Get(t.Context(), to("https://registry.example.test"))
				wantError(t, err, provider.Unreachable, "429 Too Many Requests; its rate limit did not lift")
			})
		}
		all.Wait()
		if host.refused != requests*maxAttempts || time.Since(start) > 20*time.Second {
			t.Errorf("%d requests in %s", host.refused, time.Since(start))
		}
	})
}
