package git

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
)

const token = "ghs_1_a.b-c_secret"

func newStore(t *testing.T, certFile string, extra map[string]string) *Store {
	t.Helper()
	env := gittest.Env(t)
	env["SSL_CERT_FILE"] = certFile
	for name, value := range extra {
		env[name] = value
	}
	program, err := Find(t.Context(), env)
	if err != nil {
		t.Fatal(err)
	}
	store, err := program.NewStore(t.TempDir(), SHA1)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func served(t *testing.T, files map[string]string) (*gittest.Server, string) {
	t.Helper()
	source := gittest.Init(t)
	id := source.Commit("first", files)
	server := gittest.NewServer(t)
	server.Add("net", source)
	return server, id
}

func wantNoCredentials(t *testing.T, server *gittest.Server) {
	t.Helper()
	if len(server.Requests()) == 0 {
		t.Error("the other host was not reached")
	}
	for _, request := range server.Requests() {
		if len(request.Authorization) > 0 {
			t.Errorf("the other host got %v", request)
		}
	}
}

func TestTokenDoesNotFollowARedirect(t *testing.T) {
	t.Parallel()
	other, id := served(t, nil)
	own, _ := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.RequestURI, http.StatusMovedPermanently)
	}))
	store, remote := newStore(t, other.CertFile, nil), Remote{URL: own + "/net", Auth: Auth{Host: own, Token: token}}
	if err := store.Fetch(t.Context(), remote, Download{Refspecs: []string{id}}); err != nil {
		t.Errorf("a public repository that moved: %v", err)
	}
	other.RequireToken(token)
	var failure *Error
	if _, err := store.Refs(t.Context(), remote); !errors.As(err, &failure) || !failure.Redirected() {
		t.Errorf("a private repository that moved: %v", err)
	}
	wantNoCredentials(t, other)
}

func TestTokenDoesNotFollowTheUsersRewriting(t *testing.T) {
	t.Parallel()
	own, _ := served(t, nil)
	other, _ := served(t, nil)
	store := newStore(t, other.CertFile, map[string]string{
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url." + other.URL + "/.insteadOf", "GIT_CONFIG_VALUE_0": own.URL + "/",
	})
	if _, err := store.Refs(t.Context(), Remote{URL: own.URL + "/net", Auth: Auth{Host: own.URL, Token: token}}); err != nil {
		t.Error(err)
	}
	wantNoCredentials(t, other)
}

func TestCovers(t *testing.T) {
	t.Parallel()
	auth := Auth{Host: "https://git.example.test/", Token: token}
	for address, want := range map[string]bool{
		"https://git.example.test/a":     true,
		"https://GIT.example.test:443/a": true,
		"http://git.example.test/a":      false, "https://git.example.test:8443/a": false, "https://sub.git.example.test/a": false,
		"https://git.example.test.other.test/a": false, "https://git.example.test@other.test/a": false, "https://me@git.example.test/a": false,
	} {
		if auth.Covers(address) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
	if (Auth{Host: "http://git.example.test", Token: token}).Covers("http://git.example.test/a") {
		t.Error("a token would go over plain HTTP")
	}
	if printed := fmt.Sprintf("%v %+v %#v", auth, Remote{Auth: auth}, auth); strings.Contains(printed, token) {
		t.Errorf("printed as %s", printed)
	}
}

func TestSecretsAreInNoArgumentAndOnlyOursReachGit(t *testing.T) {
	t.Parallel()
	store := newStore(t, "", map[string]string{"TF_TOKEN_example_test": "foreign", "INPUT_GITHUB-TOKEN": "foreign", "GIT_TRACE_CURL": "foreign", "GIT_DIR": "foreign"})
	for _, remote := range []Remote{
		{URL: "https://example.test/a", Auth: Auth{Host: "https://example.test", Token: token}},
		{URL: "https://me:" + token + "@example.test/a"},
		{URL: "https://" + token + "xx@example.test/a"},
	} {
		cmd := store.program.prepare(t.Context(), store.command("ls-remote", "--", remote.URL).reaching(remote))
		if last := cmd.Args[len(cmd.Args)-1]; last != "https://example.test/a" || strings.Contains(strings.Join(cmd.Args, " "), "Basic") {
			t.Errorf("arguments %q", cmd.Args)
		}
		if env := strings.Join(cmd.Env, "\n"); strings.Contains(env, "foreign") || !strings.Contains(env, "Authorization: Basic") {
			t.Errorf("environment %s", env)
		}
	}
}

func TestTransientErrorsAreRetried(t *testing.T) {
	t.Parallel()
	server, id := served(t, nil)
	var requests atomic.Int32
	url, _ := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if count := requests.Add(1); count <= 2 {
			w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable}[count-1])
			return
		}
		server.ServeHTTP(w, r)
	}))
	if err := newStore(t, server.CertFile, nil).Fetch(t.Context(), Remote{URL: url + "/net"}, Download{Refspecs: []string{id}}); err != nil {
		t.Error(err)
	}
}

func TestFetchKeepsToItsLimits(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 2<<20)
	_, _ = rand.Read(noise)
	server, id := served(t, map[string]string{"noise": string(noise)})
	err := newStore(t, server.CertFile, nil).Fetch(t.Context(), Remote{URL: server.URL + "/net"}, Download{Refspecs: []string{id}, MaxBytes: 1 << 20})
	if err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("a large fetch: %v", err)
	}
	if _, err := newStore(t, "", nil).Refs(t.Context(), Remote{URL: gittest.Init(t).URL()}); err == nil || !strings.Contains(err.Error(), "not allowed") {
		t.Errorf("a local repository: %v", err)
	}
}

func TestCancellingEndsTheTransport(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	hungUp := make(chan struct{})
	url, certFile := gittest.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		close(hungUp)
	}))
	if _, err := newStore(t, certFile, nil).Refs(ctx, Remote{URL: url + "/net"}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	<-hungUp
}
