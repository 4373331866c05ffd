package httpclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/org/lock-guard/internal/verbose"
)

// roundTripLogged makes a request, and writes one line to the verbose log when the request
// fails or its body ends. Headers are never logged.
func roundTripLogged(next http.RoundTripper, r *http.Request) (*http.Response, error) {
	end := verbose.Start(r.Context(), "http")
	log := func(err error, attrs ...slog.Attr) {
		attrs = append([]slog.Attr{slog.String("method", r.Method), slog.String("url", Redact(r.URL))}, attrs...)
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
