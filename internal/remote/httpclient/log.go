package httpclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/verbose"
)

// loggedURL is the key under which a request's context holds its URL for the log.
type loggedURL struct{}

// releaseFile matches the end of a path that names a file of a provider's release.
var releaseFile = regexp.MustCompile(`/terraform-provider-[\w.-]+$`)

// shown returns one of an exchange's URLs for the log. Whoever has the path of a download or a
// redirect can often fetch the file, and a service may have a token in its own.
func (x *exchange) shown(u *url.URL) string {
	isLink := x.request.isDownload || x.request.Netrc || x.request.Verified
	if isLink || u.Path != x.request.URL.Path {
		return safetext.Masked(Redact(u)) + releaseFile.FindString(u.Path)
	}
	elements := strings.Split(u.Path, "/")
	for i, element := range elements {
		if !safetext.IsPlain(element) {
			elements[i] = safetext.MaskPath(element)
		}
	}
	return Redact(&url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.Join(elements, "/")})
}

// roundTripLogged makes a request, and writes one line to the verbose log when the request
// fails or its body ends. Headers are never logged.
func roundTripLogged(next http.RoundTripper, r *http.Request) (*http.Response, error) {
	end := verbose.Start(r.Context(), "http")
	address, _ := r.Context().Value(loggedURL{}).(string)
	log := func(err error, attrs ...slog.Attr) {
		attrs = append([]slog.Attr{slog.String("method", r.Method), slog.String("url", cmp.Or(address, Redact(r.URL)))}, attrs...)
		if err != nil {
			cause, _ := explain(cmp.Or(context.Cause(r.Context()), err))
			attrs = append(attrs, slog.String("error", cause))
		}
		end(attrs...)
	}
	response, err := next.RoundTrip(r)
	if err != nil {
		log(err)
		return nil, err
	}
	response.Body = &countedBody{body: response.Body, onEnd: func(bytes int64, err error) {
		log(err, slog.Int("status", response.StatusCode), slog.Int64("bytes", bytes))
	}}
	return response, nil
}

// countedBody calls onEnd once: at the end of the body, or when it fails or is closed.
// Waiting for Close would not do, because go-github never closes the body of an error.
type countedBody struct {
	body  io.ReadCloser
	onEnd func(bytes int64, err error)
	bytes atomic.Int64
	ended sync.Once
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	b.bytes.Add(int64(n))
	if errors.Is(err, io.EOF) {
		b.end(nil)
	} else if err != nil {
		b.end(err)
	}
	return n, err
}

func (b *countedBody) Close() error {
	b.end(nil)
	return b.body.Close()
}

func (b *countedBody) end(err error) { b.ended.Do(func() { b.onEnd(b.bytes.Load(), err) }) }
