package httpclient

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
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

func TestPlainHTTPIsForThisMachineOrVerifiedContent(t *testing.T) {
	// The plain server is also the proxy, and so stands in for another machine.
	plain, s := httptest.NewServer(http.HandlerFunc(echoHeaders)), serve(t, echoHeaders)
	defer plain.Close()
	const far, refused = "http://me:secret@files.example.test", "not https"
	config := s.config(t)
	config.Env["HTTP_PROXY"] = plain.URL
	for _, c := range []struct {
		start    string
		verified bool
		want     string
	}{
		{plain.URL, false, "Bearer secret"},
		{far, false, refused},
		{far, true, ""},
		{s.URL + "?to=" + plain.URL, false, refused},
		{s.URL + "?to=" + far, true, ""},
		{plain.URL + "?to=" + far, false, refused},
	} {
		request := to(c.start)
		request.Token, request.Verified = "secret", c.verified
		reply, err := confined(config).Get(t.Context(), request)
		if c.want == refused {
			wantError(t, err, provider.Unreachable, refused)
		} else if err != nil || string(reply.Body) != c.want {
			t.Errorf("%s ended with %q, %v; want %q", c.start, reply.Body, err, c.want)
		}
	}
}

func TestALoginFromNetrcStaysWithItsMachine(t *testing.T) {
	home, other := serve(t, echoHeaders), serve(t, echoHeaders)
	config := home.config(t)
	config.Env["NETRC"] = filepath.Join(t.TempDir(), "logins")
	get := func(content, start string, wanted bool) (string, error) {
		if err := os.WriteFile(config.Env["NETRC"], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		request := to(start)
		request.Netrc = wanted
		reply, err := New(config).Get(t.Context(), request)
		return string(reply.Body), err
	}
	const login, basic = " login me password secret\r\n", "Basic bWU6c2VjcmV0"
	entry := "# CI\r\nmachine " + home.Listener.Addr().String() + login
	for _, c := range []struct {
		content, start       string
		wanted, allowDefault bool
		want                 string
	}{
		{entry, home.URL, true, false, basic},
		{entry, home.URL, false, false, ""},
		{entry, other.URL, true, false, ""},
		{entry, home.URL + "?to=" + other.URL, true, false, ""},
		{"default" + login, home.URL, true, true, basic},
		{"default" + login, home.URL, true, false, ""},
	} {
		config.AllowDefaultLogin = c.allowDefault
		if got, err := get(c.content, c.start, c.wanted); err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	_, err := get("machine a login secret\nlogin secret", home.URL, true)
	if wantError(t, err, provider.Refused, "logins, which is malformed at line 2"); strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}

func TestWhatIsNoFileHoldsNoLogin(t *testing.T) {
	for _, env := range []map[string]string{{"NETRC": t.TempDir()}, {"HOME": os.DevNull}, {"HOME": t.TempDir()}} {
		if logins, err := readNetrc(env); err != nil || logins.FindMachine("h.test", "") != nil {
			t.Errorf("%v: %v", env, err)
		}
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
