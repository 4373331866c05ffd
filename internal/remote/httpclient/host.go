package httpclient

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/org/lock-guard/internal/remote/retry"
)

// hostGuard makes every hop, redirects included. It bounds and paces the
// requests to each host, ends idle waits and remembers dead hosts.
type hostGuard struct {
	next   http.RoundTripper
	config Config

	mu    sync.Mutex
	hosts map[string]*host
}

type host struct {
	slots chan struct{}
	pace  pace
	// probe is held by the one request that may try a host not yet connected to.
	probe     chan struct{}
	connected atomic.Bool
	answered  atomic.Bool
	// failing is set if the latest request to the host failed even after its retries.
	failing atomic.Bool
	// connectFailures counts the failures to connect since the last success.
	connectFailures atomic.Int32
	dead            atomic.Pointer[deadHostError]
}

// endpoint is the scheme, host and port that u leads to.
func endpoint(u *url.URL) string {
	return u.Scheme + " " + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), "443"))
}

func (g *hostGuard) host(u *url.URL) *host {
	g.mu.Lock()
	defer g.mu.Unlock()
	key := endpoint(u)
	if g.hosts[key] == nil {
		g.hosts[key] = &host{slots: make(chan struct{}, requestsPerHost), probe: make(chan struct{}, 1)}
	}
	return g.hosts[key]
}

// roundTrip waits up to firstByte for the reply's body to begin.
func (g *hostGuard) roundTrip(r *http.Request, firstByte time.Duration) (*http.Response, error) {
	h := g.host(r.URL)
	freeSlot, err := acquire(r.Context(), h.slots)
	if err != nil {
		return nil, err
	}
	endProbe, err := h.admit(r.Context())
	if err != nil {
		freeSlot()
		return nil, err
	}
	defer endProbe()

	var connected atomic.Bool
	watch := newIdleWatch(r.Context(), firstByte, g.config.IdleTimeout, freeSlot)
	ctx := httptrace.WithClientTrace(watch.ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		connected.Store(true)
		h.connected.Store(true)
		h.connectFailures.Store(0)
		endProbe()
	}})
	response, err := g.next.RoundTrip(r.WithContext(ctx))
	if err = watch.pause(err); err != nil {
		defer watch.end()
		if response != nil {
			response.Body.Close()
		}
		if r.Context().Err() != nil {
			return nil, err
		}
		return nil, h.recordFailure(err, connected.Load())
	}
	h.answered.Store(true)
	if statusOf(response).isRateLimit() {
		asked, _ := retry.After(response.Header)
		h.pace.slowDown(min(asked, g.config.MaxRetryAfter), g.config.RetryWait)
	} else {
		h.pace.answered()
	}
	response.Body = &watchedBody{body: response.Body, watch: watch}
	return response, nil
}

// admit keeps to the host's pace. It lets one request at a time try a host until one has connected,
// so that a dead host is not dialled once for each of them.
func (h *host) admit(ctx context.Context) (endProbe func(), err error) {
	if err := h.pace.wait(ctx); err != nil {
		return nil, err
	}
	endProbe = func() {}
	if !h.connected.Load() {
		if endProbe, err = acquire(ctx, h.probe); err != nil {
			return nil, err
		}
	}
	if dead := h.dead.Load(); dead != nil {
		endProbe()
		return nil, dead
	}
	if h.connected.Load() {
		endProbe()
	}
	return endProbe, nil
}

// recordFailure marks a host that has never answered as dead, after a timeout, a bad certificate
// or the third failure to connect. It returns the error to report.
func (h *host) recordFailure(err error, connected bool) error {
	const quickFailures = 3
	var timeout net.Error
	permanent := errors.As(err, new(stallError)) || isCertificateError(err) || errors.As(err, &timeout) && timeout.Timeout()
	if h.answered.Load() || !permanent && (connected || h.connectFailures.Add(1) < quickFailures) {
		return err
	}
	h.dead.CompareAndSwap(nil, &deadHostError{cause: err})
	return h.dead.Load()
}

// acquire takes a place in a semaphore. Its release may be called more than once.
func acquire(ctx context.Context, semaphore chan struct{}) (release func(), err error) {
	select {
	case semaphore <- struct{}{}:
		return sync.OnceFunc(func() { <-semaphore }), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
