package httpclient

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/org/lock-guard/internal/remote/retry"
	"github.com/org/lock-guard/internal/tf/provider"
)

// maxLimitedAttempts bounds the attempts at a host that refuses for its rate limit, but serves other requests.
const maxLimitedAttempts = 50

// exchange is one request, through all its attempts.
type exchange struct {
	client  *Client
	request Request
	// last is the URL of the latest hop, whose host an error names.
	last *url.URL
	// attempts leaves out those that a rate limit refused while the host made progress, as last seen.
	attempts, progress int
	// err is why the latest attempt failed.
	err error
}

// send returns a successful response. If consume is given, it reads and closes
// the body, and its failures are retried like the network's.
func (c *Client) send(ctx context.Context, request Request, header http.Header, consume func(*http.Response) error) (*http.Response, error) {
	x := &exchange{client: c, request: request, last: request.URL}
	get, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, request.URL.String(), nil)
	if err != nil {
		return nil, requestError(ctx, request.URL, errBadURL)
	}
	get.Header = header
	get.Header.Set("User-Agent", c.config.UserAgent)
	if err := c.authorize(get.Request, request); err != nil {
		return nil, requestError(ctx, request.URL, err)
	}
	get.SetResponseHandler(func(response *http.Response) error {
		if response.StatusCode/100 != 2 {
			return x.discard(response)
		}
		if consume == nil {
			return nil
		}
		return consume(response)
	})
	retrying := &retryablehttp.Client{
		HTTPClient:     &http.Client{Transport: x, CheckRedirect: x.redirect},
		RetryMax:       maxLimitedAttempts - 1,
		RequestLogHook: func(retryablehttp.Logger, *http.Request, int) { x.attempts, x.last = x.attempts+1, request.URL },
		CheckRetry:     x.shouldRetry,
		Backoff: func(_, _ time.Duration, _ int, response *http.Response) time.Duration {
			// The wait is made here so that it is logged. The library notices by itself if ctx has ended.
			_ = retry.Wait(ctx, c.backoff(x.attempts-1, response), retryCause(x.shown(x.last), x.err))
			return 0
		},
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	response, err := retrying.Do(get)
	// Once a request has used up its retries, its host gets no more until a request succeeds.
	c.hosts.host(x.last).failing.Store(err != nil && isTransient(err))
	if err != nil {
		return nil, requestError(ctx, x.last, err)
	}
	return response, nil
}

// RoundTrip makes one hop. Plain http on this machine is for a service that is named so, and not for another's redirect.
func (x *exchange) RoundTrip(r *http.Request) (*http.Response, error) {
	allowed := x.request.Verified || IsPrivate(r.URL) && x.request.URL.Scheme == "http"
	if r.URL.Scheme != "https" && (r.URL.Scheme != "http" || !allowed) {
		return nil, errNotHTTPS
	}
	firstByte := x.client.config.IdleTimeout
	if x.request.isDownload {
		firstByte *= patienceForDownloads
	}
	return x.client.hosts.roundTrip(r.WithContext(context.WithValue(r.Context(), loggedURL{}, x.shown(r.URL))), firstByte)
}

// discard ends a response that is no success, and returns its status as an error.
func (x *exchange) discard(response *http.Response) error {
	const worthKeepingTheConnection = 4 << 10
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, worthKeepingTheConnection)
	status := statusOf(response)
	if status.kind() == provider.Refused && x.request.Netrc && x.request.URL.User == nil && SameHost(x.last, x.request.URL) {
		status.hint = loginHint(x.last, response.Request.Header)
	}
	return status
}

func (x *exchange) shouldRetry(ctx context.Context, _ *http.Response, err error) (bool, error) {
	x.err = err
	var status statusError
	limited := errors.As(err, &status) && status.isRateLimit()
	host := x.client.hosts.host(x.last)
	if progress := host.pace.progress(); limited && progress > x.progress {
		x.attempts, x.progress = 1, progress
	}
	worthRetrying := x.attempts < maxAttempts && (limited || x.attempts > 1 || !host.failing.Load())
	return err != nil && ctx.Err() == nil && isTransient(err) && worthRetrying, nil
}

// redirect removes two headers that net/http would forward: credentials, which it also
// sends to subdomains and other ports, and the Referer, which holds the query.
func (x *exchange) redirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errRedirectLoop
	}
	if x.last = next.URL; !IsPrivate(next.URL) {
		next.URL.User = nil
	}
	next.Header.Del("Referer")
	foreign := func(hop *http.Request) bool { return !SameHost(hop.URL, x.request.URL) }
	if foreign(next) || slices.ContainsFunc(via, foreign) {
		next.Header.Del("Authorization")
	}
	return nil
}

// retryCause describes a failed attempt for the log.
func retryCause(address string, err error) error {
	cause, _ := explain(err)
	return errors.New(address + ": " + cause)
}

// backoff returns the wait after a failed attempt, counted from zero.
func (c *Client) backoff(attempt int, response *http.Response) time.Duration {
	if response != nil {
		if asked, found := retry.After(response.Header); found {
			return min(asked, c.config.MaxRetryAfter)
		}
	}
	wait := c.config.RetryWait << attempt
	return wait + rand.N(wait/4+1)
}
