package modfetch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

func withSum(source, version string) module.FetchRequest {
	call := request(source, version)
	call.Sums = true
	return call
}

// fetchLock returns a call's Lock, and whether its package was read.
func fetchLock(t *testing.T, f *Fetcher, call module.FetchRequest) (lock module.Lock, read bool) {
	t.Helper()
	pkg, err := f.Fetch(t.Context(), call)
	if failure, failed := errors.AsType[*module.FetchError](err); failed {
		return failure.Lock, false
	}
	return pkg.Lock, true
}

func mapFS(content files) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range content {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func wantSum(t *testing.T, f *Fetcher, call module.FetchRequest, content files) {
	t.Helper()
	want, err := sumfile.ContentOf(mapFS(content))
	if got, _ := fetchLock(t, f, call); err != nil || got.Content != want || got.NoSum != "" || got.Outage || got.Stale != f.config.Offline {
		t.Errorf("%v: got %+v, want %s (%v)", call.Source, got, want, err)
	}
}

// revisions are two contents of a package that differ in one byte of a file that is no configuration.
func revisions() (first, second files) {
	return files{"main.tf": marked("net"), "run.sh": "echo 1"}, files{"main.tf": marked("net"), "run.sh": "echo 2"}
}

func gitContacts(server *gittest.Server) (count int) {
	for _, request := range server.Requests() {
		if strings.HasSuffix(request.Path, "/info/refs") {
			count++
		}
	}
	return count
}

func TestKindsOfRef(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	first := source.Commit("first", files{"main.tf": marked("net")})
	source.Commit("second", nil)
	source.Git("tag", "--annotate", "--message=stable", "stable")
	source.Git("tag", "both")
	source.Git("tag", "20260101")
	source.Git("branch", "both")
	source.Git("branch", "v1.0.0")
	config := newConfig(t, "")
	config.AllowLocal = true
	at := func(ref string) string { return "git::" + source.URL() + "?ref=" + ref }
	if lock, _ := fetchLock(t, New(offline(config)), request(at("stable"), "")); lock.Ref != module.RefUnknown || lock.Key.IsZero() || lock.Outage {
		t.Errorf("offline and cold: %+v", lock)
	}
	for _, f := range []*Fetcher{New(config), New(offline(config))} {
		for ref, want := range map[string]module.RefKind{
			"": module.RefNone, "HEAD": module.RefBranch, "v1.0.0": module.RefBranch, "main~1": module.RefBranch, "both&depth=1": module.RefBranch,
			"stable": module.RefTag, "stable~1": module.RefTag, "both": module.RefTag, "20260101": module.RefTag,
			first: module.RefCommit, first[:7]: module.RefCommit,
		} {
			lock, read := fetchLock(t, f, withSum(at(ref), ""))
			if !read || lock.Ref != want || lock.Key.IsZero() != want.Floats() || (lock.Sum == "") != want.Floats() || lock.NoSum != "" {
				t.Errorf("%q, offline=%t: got %+v, want %s", ref, f.config.Offline, lock, want)
			}
		}
	}

	tagged, _ := fetchLock(t, New(config), request(at("stable"), ""))
	source.Git("tag", "--delete", "stable")
	source.Git("branch", "stable")
	if lock, _ := fetchLock(t, New(config), request(at("stable"), "")); tagged.Sum != "" || lock != (module.Lock{Ref: module.RefBranch, TagKey: tagged.Key}) {
		t.Errorf("a tag %+v that became a branch: %+v", tagged, lock)
	}
}

func TestMovedTagIsSeenBehindAWarmCache(t *testing.T) {
	t.Parallel()
	first, second := revisions()
	source := gittest.Init(t)
	commit := source.Commit("first", first)
	source.Git("tag", "v1")
	server, registry := gittest.NewServer(t), registrytest.New(t)
	server.Add("net", source)
	address := "git::" + server.URL + "/net?ref="
	registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Location: address + "v1"})
	config := newConfig(t, server.CertFile)
	moving := []module.FetchRequest{withSum(address+"v1", ""), withSum(address+commit[:8], ""), withSum("acme/net/aws", "1.0.0")}
	run := func(what string, content files, contacts int) {
		t.Helper()
		f, before := newRun(t, config, registry), gitContacts(server)
		var callers sync.WaitGroup
		for _, call := range moving {
			callers.Go(func() { wantSum(t, f, call, content) })
		}
		wantSum(t, f, withSum(address+commit, ""), first)
		callers.Wait()
		if got := gitContacts(server) - before; got != contacts {
			t.Errorf("%s: %d contacts, want %d", what, got, contacts)
		}
	}

	// A run without sums leaves entries without them, as the first release did.
	wantMark(t, New(config), request(address+"v1", ""), "net")
	if lock, read := fetchLock(t, New(offline(config)), moving[0]); !read || lock.Sum != "" || !strings.Contains(lock.NoSum, "offline") {
		t.Errorf("offline with no cached sum: %+v", lock)
	}
	run("no cached sum", first, 3)
	run("warm", first, 1)

	source.Commit("second", second)
	source.Git("tag", "--force", "v1")
	// A new tag hides the short id of the same name.
	source.Git("tag", commit[:8])
	server.Add("net", source)
	wantSum(t, New(offline(config)), moving[0], first)
	run("moved", second, 2)

	source.Commit("the same files", files{".note": "new"})
	source.Git("tag", "--force", "v1")
	server.Add("net", source)
	run("moved to the same files", second, 2)
}

func TestRepublishedPackageIsSeenBehindAWarmCache(t *testing.T) {
	t.Parallel()
	first, second := revisions()
	server := registrytest.New(t)
	config := newConfig(t, server.CertFile())
	var checked module.FetchRequest
	for i, content := range []files{first, second} {
		server.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "v1.0.0", Files: content})
		archive := server.ServeFile("net.zip", zipOf(content))
		if i == 0 {
			checked = withSum(fmt.Sprintf("%s?checksum=sha256:%x", archive, sha256.Sum256(zipOf(content))), "")
			wantSum(t, New(config), checked, content)
		}
		for _, f := range []*Fetcher{newRun(t, config, server), New(offline(config))} {
			for _, call := range []module.FetchRequest{withSum("acme/net/aws", "1.0.0"), withSum("acme/net/aws", "~> 1.0"), withSum(archive, "")} {
				wantSum(t, f, call, content)
			}
		}
	}
	if lock, read := fetchLock(t, New(config), checked); !read || lock.Sum != "" || lock.Outage || !strings.Contains(lock.NoSum, "checksum") {
		t.Errorf("an archive that no longer has its checksum: %+v", lock)
	}

	server.ResetRequests()
	exact, _ := fetchLock(t, newRun(t, config, server), request("acme/net/aws", "= 1.0"))
	want := module.Lock{Ref: module.RefExact, Key: sumfile.Key{Source: "registry.terraform.io/acme/net/aws", Version: "1.0.0"}}
	if exact != want || server.Count() > 0 {
		t.Errorf("without sums: got %+v after %v", exact, server.Requests())
	}
	want.Ref = module.RefRange
	if got, _ := fetchLock(t, newRun(t, config, server), request("acme/net/aws", "")); got != want {
		t.Errorf("without a version: got %+v", got)
	}
}

func TestOutageGivesNoSum(t *testing.T) {
	t.Parallel()
	content, _ := revisions()
	source := gittest.Init(t)
	commit := source.Commit("first", content)
	source.Git("tag", "v1")
	host, registry := gittest.NewHost(t), registrytest.New(t)
	host.Add("net", source)
	var down atomic.Bool
	url, certFile := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		host.ServeHTTP(w, r)
	}))
	registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: content})
	registry.PublishModule(registrytest.Module{Source: "acme/git/aws", Version: "1.0.0", Location: "git::" + url + "/net?ref=" + commit})
	// The value says whether the cache still gives the requirements.
	calls := map[module.FetchRequest]bool{
		withSum("acme/net/aws", "1.0.0"): true, withSum("acme/git/aws", "1.0.0"): true, withSum("git::"+url+"/net?ref="+commit, ""): true,
		withSum("git::"+url+"/net?ref=v1", ""): false, withSum(registry.ServeFile("net.zip", zipOf(content)), ""): false,
	}
	config := newConfig(t, certFile)
	f := newRun(t, config, registry)
	for call := range calls {
		wantSum(t, f, call, content)
	}

	down.Store(true)
	registry.Inject(registrytest.Fault{Kind: registrytest.File, Status: http.StatusBadGateway})
	f = newRun(t, config, registry)
	cold := newRun(t, newConfig(t, certFile), registry)
	for call, cached := range calls {
		if lock, read := fetchLock(t, f, call); read != cached || lock.Sum != "" || lock.NoSum == "" || !lock.Outage || lock.Key.IsZero() {
			t.Errorf("%v: read=%t, %+v", call.Source, read, lock)
		}
		call.Sums = false
		if lock, read := fetchLock(t, f, call); read != cached || lock.NoSum != "" || lock.Outage == cached {
			t.Errorf("%v without sums: read=%t, %+v", call.Source, read, lock)
		}
		if lock, read := fetchLock(t, cold, call); read || !lock.Outage {
			t.Errorf("%v, cold: read=%t, %+v", call.Source, read, lock)
		}
	}
}

func TestOutageIsToldFromOtherFailures(t *testing.T) {
	t.Parallel()
	closed := httptest.NewTLSServer(nil)
	registry, repositories := registrytest.New(t), gittest.NewServer(t)
	registry.Inject(registrytest.Fault{Path: "/failing/", Status: http.StatusInternalServerError})
	registry.Inject(registrytest.Fault{Path: "/garbled/", Body: "not JSON"})
	registry.PublishModule(registrytest.Module{Source: "acme/bucket/aws", Version: "1.0.0", Location: "s3::" + closed.URL + "/net.zip"})
	closed.Close()
	f := newRun(t, newConfig(t, registry.CertFile()), registry)
	for source, want := range map[string]bool{
		"acme/failing/aws": true, closed.URL + "/net.zip": true, "git::" + closed.URL + "/net?ref=v1": true,
		strings.TrimPrefix(closed.URL, "https://") + "/acme/net/aws": true,
		"acme/garbled/aws": false, "acme/absent/aws": false, "acme/bucket/aws": false, registry.URL() + "/absent.zip": false,
		"git::" + repositories.URL + "/absent?ref=v1": false, "s3::" + closed.URL + "/net.zip": false,
	} {
		if lock, read := fetchLock(t, f, request(source, "")); read || lock.Outage != want {
			t.Errorf("%s: read=%t, %+v", source, read, lock)
		}
	}
}

func TestSumNeedsEverySubmoduleThatItCovers(t *testing.T) {
	t.Parallel()
	content, _ := revisions()
	source := gittest.Init(t)
	id := source.Commit("first", content)
	for _, dir := range []string{".tools", "lib"} {
		source.Write(files{".gitmodules": "[submodule \"a\"]\npath = .tools\nurl = ../absent\n[submodule \"b\"]\npath = lib\nurl = ../absent\n"})
		source.Git("add", ".gitmodules")
		source.Git("update-index", "--add", "--cacheinfo", "160000,"+id+","+dir)
		source.Git("commit", "--quiet", "--message=submodule")
		source.Git("tag", "with"+dir)
	}
	server := gittest.NewServer(t)
	server.Add("net", source)
	f := New(newConfig(t, server.CertFile))
	wantSum(t, f, withSum("git::"+server.URL+"/net?ref=with.tools", ""), content)
	if lock, read := fetchLock(t, f, withSum("git::"+server.URL+"/net?ref=withlib", "")); !read || lock.Sum != "" || !strings.Contains(lock.NoSum, `submodule "lib"`) {
		t.Errorf("read=%t, %+v", read, lock)
	}
}

func TestSumCoversFilesThatAreNeverRead(t *testing.T) {
	t.Parallel()
	server := registrytest.New(t)
	f := New(newConfig(t, server.CertFile()))
	for i, name := range []string{"git~1:more.tf", `a\.more.tf`} {
		content := files{"main.tf": marked("net"), name: "more"}
		wantSum(t, f, withSum(server.ServeFile(fmt.Sprint(i, ".zip"), zipOf(content)), ""), content)
	}
}
