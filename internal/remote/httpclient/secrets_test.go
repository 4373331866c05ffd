package httpclient

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/tf/provider"
)

func echoHeaders(w http.ResponseWriter, r *http.Request) {
	if target := r.URL.Query().Get("to"); target != "" {
		w.Header().Set("Location", target)
		w.WriteHeader(http.StatusFound)
		return
	}
	_, _ = io.WriteString(w, r.Header.Get("Authorization")+r.Header.Get("Referer"))
}

func TestATokenStaysWithItsHost(t *testing.T) {
	home, other := serve(t, echoHeaders), serve(t, echoHeaders)
	config := home.config(t)
	config.Env["HTTPS_PROXY"], _ = proxyTo(t, home)
	client := confined(config)
	for start, want := range map[string]string{
		home.URL:                                          "Bearer secret",
		home.URL + "?to=/moved":                           "Bearer secret",
		home.URL + "?to=" + other.URL:                     "",
		"https://example.com?to=/moved":                   "Bearer secret",
		"https://example.com?to=//a.example.com":          "",
		home.URL + "?to=" + other.URL + "?to=" + home.URL: "",
	} {
		request := to(start)
		request.Token = "secret"
		if reply, err := client.Get(t.Context(), request); err != nil || string(reply.Body) != want {
			t.Errorf("%s ended with %q, %v; want %q", start, reply.Body, err, want)
		}
	}
}

func TestPlainHTTPIsNeverSpoken(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was made in the clear") }))
	defer plain.Close()
	s := serve(t, echoHeaders)
	for _, start := range []string{plain.URL, s.URL + "?to=" + plain.URL} {
		_, err := New(s.config(t)).Get(t.Context(), to(start))
		wantError(t, err, provider.Unreachable, "not https")
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	closed := serve(t, echoHeaders)
	closed.Close()
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		targets := map[string]string{
			"/loop": "/loop?secret", "/malformed": "https://secret:secret@127.0.0.1:port/?secret",
			"/dead": strings.Replace(closed.URL, "//", "//secret@", 1) + "?secret",
		}
		if target := targets[r.URL.Path]; target != "" {
			w.Header().Set("Location", target)
			w.WriteHeader(http.StatusFound)
			return
		}
		http.Error(w, "secret", http.StatusInternalServerError)
	})
	for _, path := range []string{"/loop", "/malformed", "/dead", "/error"} {
		for _, token := range []string{"secret", "secret\nsecret"} {
			request := to(strings.Replace(s.URL, "//", "//secret:secret@", 1) + path + "?secret")
			request.Token = token
			if _, err := New(s.config(t)).Get(t.Context(), request); err == nil || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	if got := Redact(to("https://secret:secret@example.com/a.zip?secret#secret").URL); got != "https://example.com/a.zip" {
		t.Errorf("Redact gives %s", got)
	}
}
