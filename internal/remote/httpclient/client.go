// Package httpclient is the HTTP client for registries, mirrors and archives. It retries
// transient failures, keeps to a host's pace, and limits every wait and size. Each error
// is the context's, or a *provider.Error that holds no token, user or query.
package httpclient

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/git-lfs/go-netrc/netrc"
)

// Config sets up a Client. Only tests set the timings.
type Config struct {
	// Env gives the proxies, SSL_CERT_FILE and the place of .netrc.
	Env       map[string]string
	UserAgent string
	// AllowDefaultLogin lets the default entry of .netrc go to any host that a repository names.
	AllowDefaultLogin bool

	// ConnectTimeout bounds finding and dialling a host, and again the TLS handshake.
	ConnectTimeout time.Duration
	// IdleTimeout bounds the wait for a reply, and for each further byte of it.
	IdleTimeout time.Duration
	// RetryWait is the first wait between attempts. It doubles.
	RetryWait time.Duration
	// MaxRetryAfter caps the wait that a host may ask for.
	MaxRetryAfter time.Duration
}

const (
	defaultLimit    = 16 << 20
	maxAttempts     = 5
	maxRedirects    = 10
	requestsPerHost = 16
	// patienceForDownloads is how many idle timeouts a download's first byte may take. A
	// pull-through cache sends nothing until it has fetched the whole file itself.
	patienceForDownloads = 10
)

// Client is safe for concurrent use. It remembers dead hosts, so it serves one run.
type Client struct {
	config Config
	base   *baseTransport
	hosts  *hostGuard
	netrc  func() (*netrc.Netrc, error)
}

// New returns a client. It reads no file before the first request.
func New(config Config) *Client {
	config.UserAgent = cmp.Or(config.UserAgent, "lock-guard")
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 6*time.Second)
	config.IdleTimeout = cmp.Or(config.IdleTimeout, 30*time.Second)
	config.RetryWait = cmp.Or(config.RetryWait, 250*time.Millisecond)
	config.MaxRetryAfter = cmp.Or(config.MaxRetryAfter, 15*time.Second)
	base := newBaseTransport(config)
	return &Client{
		config: config, base: base, hosts: &hostGuard{next: base, config: config, hosts: map[string]*host{}},
		netrc: sync.OnceValues(func() (*netrc.Netrc, error) { return readNetrc(config.Env) }),
	}
}

// Transport returns the bare transport, for other clients that want the same
// proxy, certificates, connection timeouts and log. It neither retries nor demands HTTPS.
func (c *Client) Transport() http.RoundTripper { return c.base }

// Request is a GET request.
type Request struct {
	// URL may hold a user and password, which are then sent as basic authentication. It
	// may be plain http only on this machine, or if Verified is set.
	URL *url.URL
	// Token is sent as a bearer token to URL's host and port, and nowhere else.
	Token string
	// Netrc sends the host's login in .netrc, unless the request has other credentials.
	Netrc bool
	// Verified says that the caller checks the content, so that it may come over plain http.
	// No credentials then go to another machine.
	Verified bool
	// Limit is the most bytes that the body may have; 16 MiB if zero.
	Limit int64
	// Truncate makes Get return the start of a longer body, and no error.
	Truncate bool

	// isDownload says that the first byte may take long.
	isDownload bool
}

func (r Request) limit() int64 { return cmp.Or(r.Limit, defaultLimit) }

// Reply is a successful answer.
type Reply struct {
	// URL is where the redirects ended. Relative links are resolved against it.
	URL    *url.URL
	Status int
	Header http.Header
	Body   []byte
}

// Get reads a whole reply into memory. The error's kind is Refused for 401 and 403,
// NotFound for 404 and 410, and Unreachable for any other failure.
func (c *Client) Get(ctx context.Context, request Request) (Reply, error) {
	var reply Reply
	//nolint:bodyclose // The consumer closes the body.
	_, err := c.send(ctx, request, http.Header{}, func(response *http.Response) error {
		defer response.Body.Close()
		if response.ContentLength > request.limit() && !request.Truncate {
			return tooLargeError(request.limit())
		}
		body, err := io.ReadAll(io.LimitReader(response.Body, request.limit()+1))
		if int64(len(body)) > request.limit() && !request.Truncate {
			return tooLargeError(request.limit())
		}
		reply = Reply{URL: response.Request.URL, Status: response.StatusCode, Header: response.Header, Body: body}
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	return reply, nil
}

// GetRange returns length bytes of a file, from an offset. If the host would send all of a
// longer file, it hangs up and returns none.
func (c *Client) GetRange(ctx context.Context, request Request, offset, length int64) (part []byte, err error) {
	request.isDownload = true
	//nolint:bodyclose // The consumer closes the body.
	_, err = c.send(ctx, request, http.Header{"Range": {fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)}}, func(response *http.Response) (err error) {
		defer response.Body.Close()
		if response.ContentLength == length {
			part, err = io.ReadAll(response.Body)
		}
		return err
	})
	return part, err
}

// Redact returns u without its user, query and fragment, so that it is safe to show.
func Redact(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// SameHost reports whether two URLs lead to one host and port, by one scheme.
func SameHost(a, b *url.URL) bool { return endpoint(a) == endpoint(b) }
