package modfetch

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/verbose"
)

func TestGitRevisions(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			source := gittest.Init(t, "--object-format="+format)
			first := source.Commit("first", files{"main.tf": marked("first")})
			source.Git("tag", "--annotate", "--message=v1", "v1")
			source.Git("tag", "both")
			source.Commit("second", files{"main.tf": marked("second")})
			source.Git("tag", "20260101")
			source.Git("branch", "topic/x")
			source.Git("branch", "both")
			source.Commit("third", files{"main.tf": marked("third")})
			server := gittest.NewServer(t)
			server.Add("acme/net", source)

			f := New(newConfig(t, server.CertFile))
			address := "git::" + server.URL + "/acme/net.git"
			for ref, want := range map[string]string{
				"": "third", "HEAD": "third", "main": "third", "topic/x": "second", "origin/topic/x": "second", "20260101": "second", "main~1": "second",
				"v1": "first", "tags/v1": "first", "refs/tags/v1": "first", "v1&depth=1": "first", "both": "first", "both&depth=1": "second", first: "first", first[:7]: "first",
			} {
				wantMark(t, f, request(address+"?ref="+ref, ""), want)
			}
			wantInvalid(t, f, address+"?ref=v9", `no tag or branch "v9"`)
			wantInvalid(t, f, address+"?ref="+strings.Repeat("1", len(first)), "no single commit")
			wantUnread(t, f, "git::"+server.URL+"/acme/absent.git", "check the address")
		})
	}
}

func TestGitSubdirectoriesAndLinks(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	source.Symlink("linked/main.tf", "../modules/a/main.tf")
	source.Symlink("alias", "modules/b")
	source.Symlink("escape", "../..")
	source.Commit("first", files{"modules/a/main.tf": marked("a"), "modules/b/main.tf": marked("b"), "docs/README.md": "words"})
	config := newConfig(t, "")
	config.AllowLocal = true
	address := "git::" + source.URL()
	for _, f := range []*Fetcher{New(config), New(offline(config))} {
		for subdir, want := range map[string]string{"modules/a": "a", "*/b": "b", "linked": "a", "alias": "b"} {
			wantMark(t, f, request(address+"//"+subdir, ""), want)
		}
		wantInvalid(t, f, address+"//modules/*", "matches 2 folders")
		wantInvalid(t, f, address+"//absent", `no folder "absent"`)
		wantInvalid(t, f, address+"//escape", `no folder "escape"`)
		pkg, err := f.Fetch(t.Context(), request(address+"//docs", ""))
		if err != nil {
			t.Fatalf("a folder without configuration: %v", err)
		}
		if _, err := fs.Stat(pkg.Files, "docs/README.md"); err == nil {
			t.Error("a file that bears on nothing was kept")
		}
	}
}

func TestGitIsAskedOnlyWhatMayHaveChanged(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	first := source.Commit("first", files{"main.tf": marked("first")})
	source.Git("tag", "v1")
	server := gittest.NewServer(t)
	server.Add("acme/net", source)
	config := newConfig(t, server.CertFile)
	at := func(ref string) string { return "git::" + server.URL + "/acme/net?ref=" + ref }
	// Each run of git starts with one request for info/refs.
	seen := 0
	wantContacts := func(what string, want int) {
		t.Helper()
		got := 0
		for _, request := range server.Requests()[seen:] {
			if seen++; strings.HasSuffix(request.Path, "/info/refs") {
				got++
			}
		}
		if got != want {
			t.Errorf("%s: %d contacts, want %d", what, got, want)
		}
	}

	wantUnread(t, New(offline(config)), at("v1"), "offline")
	f := New(config)
	var callers sync.WaitGroup
	for range 10 {
		for _, ref := range []string{"v1", "main", first} {
			callers.Go(func() { wantMark(t, f, request(at(ref), ""), "first") })
		}
	}
	callers.Wait()
	wantContacts("three names of a commit, cold", 2)
	wantMark(t, f, request(at(first[:8]), ""), "first")
	wantContacts("a short id, cold", 1)

	wantMark(t, New(config), request(at(first), ""), "first")
	wantMark(t, New(config), request(at(first[:8]), ""), "first")
	wantContacts("a commit, warm", 0)
	wantMark(t, New(config), request(at("v1"), ""), "first")
	wantContacts("a tag, warm", 1)

	source.Commit("second", files{"main.tf": marked("second")})
	source.Git("tag", "--force", "v1")
	server.Add("acme/net", source)
	wantMark(t, New(offline(config)), request(at("v1"), ""), "first")
	wantMark(t, New(config), request(at("v1"), ""), "second")
	wantMark(t, New(offline(config)), request(at("v1"), ""), "second")
	wantContacts("a moved tag", 2)
}

func TestServerThatGivesOnlyBranchesAndTags(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	first := source.Commit("first", files{"main.tf": marked("first")})
	source.Commit("second", files{"main.tf": marked("second")})
	host := gittest.NewHost(t)
	host.Add("net", source).Git("config", "uploadpack.allowAnySHA1InWant", "false")
	url, certFile := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Git-Protocol")
		host.ServeHTTP(w, r)
	}))
	wantMark(t, New(newConfig(t, certFile)), request("git::"+url+"/net?ref="+first, ""), "first")
}

func TestGitSubmodules(t *testing.T) {
	t.Parallel()
	library := gittest.Init(t)
	libraryID := library.Commit("first", files{"net/main.tf": marked("library")})
	source := gittest.Init(t)
	source.Symlink("linked/main.tf", "../lib/net/main.tf")
	source.Commit("first", files{"main.tf": marked("top"), ".gitmodules": `[submodule "a.b"]
	path = lib
	url = ../lib.git
[submodule "late"]
	path = late
	url = ../late.git
[submodule "disk"]
	path = disk
	url = ` + library.URL() + "\n"})
	for _, dir := range []string{"lib", "late", "disk"} {
		source.Git("update-index", "--add", "--cacheinfo", "160000,"+libraryID+","+dir)
	}
	source.Git("commit", "--quiet", "--message=submodules")
	server := gittest.NewServer(t)
	server.Add("acme/net", source)
	server.Add("acme/lib", library)
	config := newConfig(t, server.CertFile)
	config.AllowLocal = true
	address := "git::" + server.URL + "/acme/net.git"

	f := New(config)
	for subdir, want := range map[string]string{".": "top", "lib/net": "library", "linked": "library"} {
		wantMark(t, f, request(address+"//"+subdir, ""), want)
	}
	wantUnread(t, f, address+"//late/net", "submodule that was not fetched")
	wantUnread(t, f, address+"//disk", "not supported for a submodule")

	server.Add("acme/late", library)
	wantMark(t, New(config), request(address+"//late/net", ""), "library")
}

func TestTokenReachesItsOwnHostOnly(t *testing.T) {
	t.Parallel()
	const token = "ghs_1_a.b-c_secret"
	source := gittest.Init(t)
	source.Commit("first", files{"main.tf": marked("net")})
	own, other := gittest.NewServer(t), gittest.NewServer(t)
	own.Add("acme/net", source)
	own.RequireToken(token)
	other.Add("acme/net", source)
	config, cacheDir := newConfig(t, own.CertFile), t.TempDir()
	config.Cache = cache.Open(cacheDir)
	wantUnread(t, New(config), "git::"+own.URL+"/acme/net", "give git credentials")

	pkg := wantMark(t, New(config), request("git::"+strings.Replace(own.URL, "//", "//me:"+token+"@", 1)+"/acme/net", ""), "net")
	config.Auth = git.Auth{Host: own.URL, Token: token}
	f := New(config)
	for _, address := range []string{"git::" + own.URL + "/acme/net", "git@127.0.0.1:acme/net.git", "git::ssh://git@127.0.0.1/acme/net.git", "git::" + other.URL + "/acme/net"} {
		wantMark(t, f, request(address, ""), "net")
	}
	for _, request := range other.Requests() {
		if len(request.Authorization) > 0 {
			t.Errorf("another port got %v", request)
		}
	}
	wantNowhere(t, token, cacheDir, pkg.ID, wantUnread(t, f, "git::"+own.URL+"/acme/private", "github-token"))
}

func TestDeadGitHostIsTriedOnce(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	// A proxy that cannot reach the host lets the attempts be counted.
	var attempts atomic.Int32
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			attempts.Add(1)
			w.WriteHeader(http.StatusBadGateway)
		}))
	}()
	config := newConfig(t, "")
	config.Env["https_proxy"] = "http://" + listener.Addr().String()
	f := New(config)
	var callers sync.WaitGroup
	for i := range 10 {
		callers.Go(func() {
			wantUnread(t, f, fmt.Sprintf("git::https://%s/net%d?ref=%s", listener.Addr(), i, strings.Repeat("1", 40)), "cannot reach")
		})
	}
	callers.Wait()
	if attempts.Load() != 1 {
		t.Errorf("%d attempts", attempts.Load())
	}
}

func TestGitCallsReachTheLog(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	source.Commit("first", files{"main.tf": marked("net")})
	server := gittest.NewServer(t)
	server.Add("net", source)
	server.RequireToken("secret")
	var log strings.Builder
	address := "git::" + strings.Replace(server.URL, "//", "//me:secret@", 1) + "/net?sshkey=secret"
	if _, err := New(newConfig(t, server.CertFile)).Fetch(verbose.To(t.Context(), &log), request(address, "")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"args=version", `args="ls-remote`, `args="fetch`, `args="ls-tree`, `args="cat-file`} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("want %s in\n%s", want, log.String())
		}
	}
	wantNowhere(t, "secret", t.TempDir(), log.String())
}
