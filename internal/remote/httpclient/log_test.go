package httpclient

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/verbose"
)

var logTimes = regexp.MustCompile(`at=\S+ | (took|wait)=\S+`)

func TestEachRequestAndWaitIsLogged(t *testing.T) {
	var attempts atomic.Int32
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/start" {
			w.Header().Set("Location", "/file?signature=secret")
			w.WriteHeader(http.StatusFound)
			return
		}
		switch attempts.Add(1) {
		case 1:
			http.Error(w, "secret", http.StatusServiceUnavailable)
		case 2:
			w.Header().Set("Content-Length", "10")
			_, _ = io.WriteString(w, "0123")
		default:
			_, _ = io.WriteString(w, "0123456789")
		}
	})
	var log strings.Builder
	request := to(strings.Replace(s.URL, "//", "//secret:secret@", 1) + "/start?secret#secret")
	request.Token = "secret"
	body, err := New(s.config(t)).Open(verbose.To(t.Context(), &log), request)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.Copy(io.Discard, body); err != nil {
		t.Fatal(err)
	}
	body.Close()
	want := `msg=http method=GET url=HOST/start status=302 bytes=0
msg=http method=GET url=HOST/file status=503 bytes=7
msg=retry cause="HOST/file: it answered 503 Service Unavailable"
msg=http method=GET url=HOST/start status=302 bytes=0
msg=http method=GET url=HOST/file status=200 bytes=4 error="it closed the connection before its reply was complete"
msg=retry cause="HOST/file: it closed the connection before its reply was complete"
msg=http method=GET url=HOST/start status=302 bytes=0
msg=http method=GET url=HOST/file status=200 bytes=10
`
	// A download's path may be all that it takes to fetch the file.
	want = strings.NewReplacer("/start", "/"+safetext.MaskPath("start"), "/file", "/"+safetext.MaskPath("file")).Replace(want)
	if diff := cmp.Diff(want, strings.ReplaceAll(logTimes.ReplaceAllString(log.String(), ""), s.URL, "HOST")); diff != "" {
		t.Error(diff)
	}
}

func TestAFailedRequestIsLoggedWithoutWhatTheHostSent(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		defer connection.Close()
		_, _ = io.WriteString(connection, "HTTP/1.1 200 OK\r\nmalformed secret\r\n\r\n")
	})
	var log strings.Builder
	_, err := New(s.config(t)).Get(verbose.To(t.Context(), &log), to(s.URL+"/a?secret"))
	if err == nil || strings.Count(log.String(), "url="+s.URL+`/a error="the request failed`) != maxAttempts || strings.Contains(log.String(), "secret") {
		t.Errorf("got %v, and the log\n%s", err, log.String())
	}
}
