package native

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http/httpproxy"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// A login as a URL spells it, and as a header does.
const (
	login = "me:p%40ss-word@"
	basic = "Basic bWU6cEBzcy13b3Jk"
)

func withLogin(address string) string { return strings.Replace(address, "://", "://"+login, 1) }

// status asks for no wait.
func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(code)
	}
}

func redirect(to string) http.HandlerFunc {
	return http.RedirectHandler(to, http.StatusFound).ServeHTTP
}

func half(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "8")
	_, _ = io.WriteString(w, "half")
}

func TestWhatMayPassIsTriedAgain(t *testing.T) {
	page := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }
	for name, test := range map[string]struct {
		first []http.HandlerFunc
		says  string
	}{
		"statuses":       {[]http.HandlerFunc{status(503), status(429), status(408)}, "answered 429); waiting 0s"},
		"half a body":    {[]http.HandlerFunc{half}, "(aborted); waiting 1s"},
		"a proxy's page": {[]http.HandlerFunc{page}, "not a packed binary"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStep(t, test.first...)
			s.exits(0, started, test.says)
			s.wasAsked(t, len(test.first)+1)
		})
	}
}

func TestADownloadGivesUp(t *testing.T) {
	for says, first := range map[string][]http.HandlerFunc{
		"answered 404":       {status(404)},
		"answered 502":       slices.Repeat([]http.HandlerFunc{status(502)}, 4),
		"too many redirects": slices.Repeat([]http.HandlerFunc{redirect("/again")}, 11),
	} {
		t.Run(says, func(t *testing.T) {
			s := newStep(t, first...)
			s.fails(3, says, assetName)
			s.wasAsked(t, len(first))
		})
	}
}

func TestASilentHostIsAskedAgain(t *testing.T) {
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	for name, first := range map[string]http.HandlerFunc{
		"before the reply": silent,
		"in the body": func(w http.ResponseWriter, r *http.Request) {
			half(w, r)
			_ = http.NewResponseController(w).Flush()
			silent(w, r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStep(t, first)
			output := s.evaluate(fmt.Sprintf(`console.log((await m.download(new URL(%q), 2000)).length, "bytes")`, s.url+"/download/"+assetName))
			testkit.Contains(t, output, "waiting 1s", fmt.Sprint(len(s.binary), " bytes"))
		})
	}
}

// evaluate runs code in which m is download.mjs.
func (s *step) evaluate(code string) string {
	s.t.Helper()
	s.action.Write(testkit.Files{"test.mjs": `import * as m from "./download.mjs";` + code})
	output, err := s.command("test.mjs").CombinedOutput()
	if err != nil {
		s.t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func TestALoginGoesOnlyToItsOwnHostOverTLS(t *testing.T) {
	s := newStep(t)
	mirror := newHost(t, s.asset, status(403), redirect("/moved"), redirect(s.url+"/download/"+assetName+"?signature=sealed"))
	s.env["LOCK_GUARD_DOWNLOAD_URL"] = withLogin(mirror.url) + "/sealed"
	output := s.fails(3, "answered 403") + s.runs()
	plain := httptest.NewServer(s.host)
	defer plain.Close()
	s.env["LOCK_GUARD_DOWNLOAD_URL"], s.env["RUNNER_TOOL_CACHE"] = withLogin(plain.URL)+"/download", t.TempDir()
	output += s.runs()

	var sent []string
	for _, request := range slices.Concat(mirror.seen(), s.seen()) {
		sent = append(sent, request.Header.Get("Authorization"))
	}
	if !slices.Equal(sent, []string{basic, basic, basic, "", ""}) || s.seen()[0].URL.RawQuery != "signature=sealed" {
		t.Errorf("the logins were %q, and the redirect led to %s", sent, s.seen()[0].URL)
	}
	if strings.Contains(output, "ss-word") || strings.Contains(output, "sealed") {
		t.Errorf("the log shows a secret:\n%s", output)
	}
}

func TestARedirectDoesNotLeaveTLS(t *testing.T) {
	s := newStep(t)
	plain := httptest.NewServer(s.host)
	defer plain.Close()
	s.env["LOCK_GUARD_DOWNLOAD_URL"] = newHost(t, s.asset, redirect(plain.URL+"/download/"+assetName)).url
	s.fails(3, "leaves https")
}

func TestAPrivateAuthorityNeedsSSLCertFile(t *testing.T) {
	s := newStep(t)
	s.env["SSL_CERT_FILE"] = "ca.pem"
	if output := s.fails(3, "set SSL_CERT_FILE"); strings.Contains(output, "waiting") {
		t.Errorf("it tried again:\n%s", output)
	}
	s.action.Write(testkit.Files{"ca.pem": testkit.ReadFile(t, s.certFile)})
	s.runs()
}

// proxy wants a login, and leads to one host whatever it is asked for.
type proxy struct {
	to     *host
	passed atomic.Int32
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Proxy-Authorization") != basic || r.URL.Host == "" {
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	p.passed.Add(1)
	if r.Method != http.MethodConnect {
		p.to.ServeHTTP(w, r)
		return
	}
	server, err := net.Dial("tcp", strings.TrimPrefix(p.to.url, "https://"))
	if err != nil {
		panic(err)
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(err)
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func TestADownloadGoesThroughTheProxy(t *testing.T) {
	s := newStep(t)
	p := &proxy{to: s.host}
	plain := httptest.NewServer(p)
	defer plain.Close()
	secured, _ := gittest.Serve(t, p)
	base := s.env
	with := func(env map[string]string) *step {
		s.env = maps.Clone(base)
		s.env["RUNNER_TOOL_CACHE"] = t.TempDir()
		maps.Copy(s.env, env)
		return s
	}
	for _, test := range []struct {
		env    map[string]string
		passed int32
	}{
		{map[string]string{"HTTPS_PROXY": withLogin(plain.URL)}, 1},
		{map[string]string{"https_proxy": withLogin(secured)}, 1},
		{map[string]string{"HTTP_PROXY": withLogin(plain.URL), "LOCK_GUARD_DOWNLOAD_URL": strings.Replace(s.url, "https", "http", 1) + "/download"}, 1},
		{map[string]string{"HTTPS_PROXY": withLogin(plain.URL), "NO_PROXY": "a.test, 127.0.0.1"}, 0},
	} {
		with(test.env).runs()
		if passed := p.passed.Swap(0); passed != test.passed {
			t.Errorf("%v: the proxy passed %d requests on, want %d", test.env, passed, test.passed)
		}
	}
	if sent := s.seen()[0].Header.Get("Proxy-Authorization"); sent != "" {
		t.Errorf("the host got the proxy's login %q", sent)
	}
	with(map[string]string{"HTTPS_PROXY": plain.URL}).fails(3, "the proxy answered 407")
	with(map[string]string{"HTTPS_PROXY": strings.Replace(plain.URL, "http", "socks5", 1)}).fails(3, "HTTPS_PROXY is not an http")
	// The certificate is for the proxy's address, and not for this name.
	with(map[string]string{"HTTPS_PROXY": withLogin(plain.URL), "LOCK_GUARD_DOWNLOAD_URL": strings.Replace(s.url, "127.0.0.1", "localhost", 1)}).fails(3, "ALTNAME")
}

// No address here is dialled.
func TestTheScriptChoosesTheProxyThatTheBinaryWould(t *testing.T) {
	s := newStep(t)
	var cases [][2]string
	var want []string
	for _, address := range []string{"https://a.test", "https://b.a.test:8443", "https://ba.test", "http://a.test", "https://192.0.2.7", "https://[2001:db8::7]"} {
		for _, noProxy := range []string{
			"", ",", "*", "a.test", ".a.test", "*.a.test", "x.test, A.TEST ", "a.test:443", "a.test:8443", "test", "2.7",
			"192.0.2.7", "192.0.2.7:443", "192.0.2.7:80", "192.0.2.0/24", "192.0.2.8/29", "192.0.2.0/99", "192.0.2.0/", "2001:db8:0::7", "[2001:db8::7]:443", "2001:db8::/32",
		} {
			parsed, _ := url.Parse(address)
			chosen, err := (&httpproxy.Config{HTTPSProxy: "secure.test:1", HTTPProxy: "http://plain.test:2", NoProxy: noProxy}).ProxyFunc()(parsed)
			if err != nil {
				t.Fatal(err)
			}
			cases, want = append(cases, [2]string{address, noProxy}), append(want, fmt.Sprint(chosen))
		}
	}
	encoded, _ := json.Marshal(cases)
	got := strings.Fields(s.evaluate(fmt.Sprintf(`for (const [address, no_proxy] of %s)
		console.log(m.proxyFor(new URL(address), {HTTPS_PROXY: "secure.test:1", http_proxy: "http://plain.test:2", no_proxy})?.origin ?? "<nil>")`, encoded)))
	for i, test := range cases {
		if got[i] != want[i] {
			t.Errorf("%q: %s, want %s", test, got[i], want[i])
		}
	}
}
