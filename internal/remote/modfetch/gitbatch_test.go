package modfetch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
)

// serveTags serves a repository whose tag vN has the mark mN, and returns the start of a source for it.
func serveTags(t *testing.T, count int, before func(*gittest.Server, *gittest.Repo)) (*gittest.Server, string) {
	source, server := gittest.Init(t), gittest.NewServer(t)
	if before != nil {
		before(server, source)
	}
	for i := range count {
		source.Write(files{"main.tf": marked(fmt.Sprint("m", i))})
		source.Git("add", "main.tf")
		source.Git("commit", "--quiet", "--message=Release")
		source.Git("tag", fmt.Sprint("v", i))
	}
	server.Add("net", source)
	return server, "git::" + server.URL + "/net"
}

func TestTagsOfOneRepositoryShareAFetch(t *testing.T) {
	t.Parallel()
	const tags = 16
	server, address := serveTags(t, tags, nil)
	f := New(newConfig(t, server.CertFile))
	var callers sync.WaitGroup
	for i := range tags {
		callers.Go(func() { wantMark(t, f, request(fmt.Sprint(address, "?ref=v", i), ""), fmt.Sprint("m", i)) })
	}
	callers.Wait()
	// A caller that comes late joins a later fetch.
	if server.Fetches() > batchesAtOnce+1 {
		t.Errorf("%d fetches for %d tags", server.Fetches(), tags)
	}
}

func TestACommitThatIsGoneSpoilsNoOther(t *testing.T) {
	t.Parallel()
	const tags = 3
	server, address := serveTags(t, tags, nil)
	f := New(newConfig(t, server.CertFile))
	// With the references known, the callers below come to their fetch together.
	wantMark(t, f, request(address+"?ref=v0", ""), "m0")
	var callers sync.WaitGroup
	callers.Go(func() {
		// As for a commit that a registry names, nothing looks for it first.
		_, err := getter{Fetcher: f}.follow(t.Context(), address+"?ref="+strings.Repeat("1", 40), 0)
		if err == nil || !strings.Contains(err.Error(), "has no single commit") {
			t.Errorf("got %v", err)
		}
	})
	for i := 1; i < tags; i++ {
		callers.Go(func() { wantMark(t, f, request(fmt.Sprint(address, "?ref=v", i), ""), fmt.Sprint("m", i)) })
	}
	callers.Wait()
}

func TestTagsThatShareAFetchGetTheirSubmodules(t *testing.T) {
	t.Parallel()
	const tags = 4
	server, address := serveTags(t, tags, func(server *gittest.Server, source *gittest.Repo) {
		inner := gittest.Init(t)
		commit := inner.Commit("first", files{"main.tf": marked("inner")})
		server.Add("inner", inner)
		source.Write(files{".gitmodules": "[submodule \"inner\"]\n\tpath = inner\n\turl = ../inner\n"})
		source.Git("add", ".gitmodules")
		source.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+",inner")
	})
	f := New(newConfig(t, server.CertFile))
	var callers sync.WaitGroup
	for i := range tags {
		callers.Go(func() { wantMark(t, f, request(fmt.Sprint(address, "//inner?ref=v", i), ""), "inner") })
	}
	callers.Wait()
}

func TestADeadHostIsNotTriedForEachCommitThatARegistryNames(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		attempts.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer proxy.Close()
	config := newConfig(t, "")
	config.Env["https_proxy"] = proxy.URL
	get := getter{Fetcher: New(config)}
	var callers sync.WaitGroup
	for i := range 4 * maxDownloads {
		callers.Go(func() {
			_, err := get.follow(t.Context(), fmt.Sprintf("git::https://%s/net%d?ref=%s", proxy.Listener.Addr(), i/2, strings.Repeat(fmt.Sprint(i%2), 40)), 0)
			if err == nil || !strings.Contains(err.Error(), "cannot reach") {
				t.Errorf("got %v", err)
			}
		})
	}
	callers.Wait()
	// Those that were under way before the first one failed, and the listing.
	if attempts.Load() > maxDownloads+1 {
		t.Errorf("%d attempts", attempts.Load())
	}
}
