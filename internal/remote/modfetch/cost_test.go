package modfetch

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

func memory() (stats runtime.MemStats) {
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

// TestLargeFileIsHashedAsAStream counts the allocations of the whole process, so it is not parallel.
func TestLargeFileIsHashedAsAStream(t *testing.T) {
	content := files{"main.tf": marked("net"), "large.bin": strings.Repeat("a", treefs.MaxFileSize+1)}
	want, err := sumfile.ContentOf(mapFS(content))
	if err != nil {
		t.Fatal(err)
	}
	source, server := gittest.Init(t), registrytest.New(t)
	commit := source.Commit("first", content)
	config := newConfig(t, server.CertFile())
	config.AllowLocal = true
	for _, address := range []string{"git::" + source.URL() + "?ref=" + commit, server.ServeFile("net.tgz", compressed(t, tarGzipFormat, tarOf(t, content)))} {
		before := memory().TotalAlloc
		lock, _ := fetchLock(t, New(config), withSum(address, ""))
		if allocated := memory().TotalAlloc - before; lock.Content != want || allocated > treefs.MaxFileSize/4 {
			t.Errorf("%s: got %+v with %d bytes, want %s", address, lock, allocated, want)
		}
	}
}

// BenchmarkRootsThatShareModules has 1,000 roots that each call all of 50 git modules, behind a warm cache.
func BenchmarkRootsThatShareModules(b *testing.B) {
	const roots, modules = 1000, 50
	source, server := gittest.Init(b), gittest.NewServer(b)
	source.Commit("first", files{"main.tf": "# net\n"})
	source.Git("tag", "v1")
	var calls strings.Builder
	for i := range modules {
		server.Add(fmt.Sprint("net", i), source)
		calls.WriteString(callOf(fmt.Sprint("m", i), fmt.Sprintf("git::%s/net%d?ref=v1", server.URL, i)))
	}
	repository := gittest.At(b, b.TempDir())
	for i := range roots {
		repository.Write(files{fmt.Sprint(i, "/main.tf"): calls.String()})
	}
	config := Config{Env: gittest.Env(b), Cache: cache.Open(b.TempDir())}
	config.Env["SSL_CERT_FILE"] = server.CertFile
	run := func() (heap uint64) {
		loader := module.NewLoader(module.Config{Files: os.DirFS(repository.Dir), Fetcher: New(config), Identify: Identify, Sums: true})
		trees := make([]module.Tree, roots)
		for i := range trees {
			if trees[i] = loader.Tree(b.Context(), module.Root{Dir: fmt.Sprint(i), Engine: provider.Terraform}); trees[i].Remotes[modules-1].Sum == "" {
				b.Fatal(trees[i].Unread)
			}
		}
		defer runtime.KeepAlive(trees)
		defer runtime.KeepAlive(loader)
		return memory().HeapAlloc
	}
	run()
	for b.Loop() {
		before := gitContacts(server)
		b.ReportMetric(float64(run())/1e6, "heap-MB")
		if contacts := gitContacts(server) - before; contacts != modules {
			b.Errorf("%d contacts, want one for each repository", contacts)
		}
	}
}
