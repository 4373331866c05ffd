package httpclient

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

func download(t *testing.T, client *Client, request Request) (string, error) {
	body, err := client.Open(t.Context(), request)
	if err != nil {
		return "", err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	return string(content), err
}

// cutWriter drops the connection after some bytes of the body.
type cutWriter struct {
	http.ResponseWriter
	after int
}

func (w cutWriter) Write(p []byte) (int, error) {
	if len(p) <= w.after {
		return w.ResponseWriter.Write(p)
	}
	_, _ = w.ResponseWriter.Write(p[:w.after])
	http.NewResponseController(w.ResponseWriter).Flush()
	panic(http.ErrAbortHandler)
}

func TestCutDownloads(t *testing.T) {
	const file = "0123456789"
	for name, c := range map[string]struct {
		etag string
		// later is the file after the first request, and cuts the bytes that each reply gets through.
		later     string
		cuts      []int
		lastRange string
		requests  int32
		wantErr   string
	}{
		"resumed":                   {etag: `"a"`, later: file, cuts: []int{4, 99}, lastRange: "bytes=4-", requests: 2},
		"resumed while it advances": {etag: `"a"`, later: file, cuts: []int{1}, lastRange: "bytes=9-", requests: 10},
		"restarted":                 {later: file, cuts: []int{4, 2, 99}, requests: 3},
		"restarted on a weak tag":   {etag: `W/"a"`, later: file, cuts: []int{4, 99}, requests: 2},
		"always cut":                {later: file, cuts: []int{4}, requests: 5, wantErr: "closed the connection"},
		"changed":                   {later: "9876543210", cuts: []int{4, 99}, requests: 2, wantErr: "changed"},
		"grown":                     {later: file + "!", cuts: []int{4, 99}, requests: 2, wantErr: "changed"},
	} {
		t.Run(name, func(t *testing.T) {
			var turn atomic.Int32
			var lastRange atomic.Value
			s := serve(t, func(w http.ResponseWriter, r *http.Request) {
				i, content := int(turn.Add(1))-1, file
				if i > 0 {
					content = c.later
				}
				lastRange.Store(r.Header.Get("Range"))
				w.Header().Set("ETag", c.etag)
				http.ServeContent(cutWriter{w, c.cuts[min(i, len(c.cuts)-1)]}, r, "", time.Time{}, strings.NewReader(content))
			})
			got, err := download(t, New(s.config(t)), to(s.URL))
			if c.wantErr != "" {
				wantError(t, err, provider.Unreachable, c.wantErr)
			} else if got != file || err != nil || lastRange.Load() != c.lastRange {
				t.Errorf("got %q, %v, by the range %q", got, err, lastRange.Load())
			}
			s.wantRequests(t, c.requests)
		})
	}
}

func TestAStalledDownloadIsGivenUp(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "01234")
		http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	client := New(s.config(t))
	body, err := client.Open(t.Context(), to(s.URL))
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	body.body.(*watchedBody).watch.later = 10 * time.Millisecond
	_, err = io.ReadAll(body)
	wantError(t, err, provider.Unreachable, "it sent nothing for")
	s.wantRequests(t, 1)
}
