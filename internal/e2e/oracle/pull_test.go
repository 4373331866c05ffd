package oracle

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

var pulls = flag.Int("pulls", 40, "how many generated pull requests to check for each engine")

const (
	pullsPerBase = 5
	// The oracle's method is confirmed on one in so many pull requests.
	confirmEvery = 50
)

// cacheState is what the cache knows when a pull request is checked.
type cacheState string

const (
	coldCache cacheState = "a cold cache"
	baseCache cacheState = "the cache of a check of the base"
	fullCache cacheState = "a cache of all that is published"
)

// TestGreenMeansSafeToMerge holds check --since to its promise in both directions. A pull request that breaks a
// working root is never clean, whatever the registry answers. One that breaks nothing has no new error, except as mayFail allows.
//
// A pull request depends only on the seed and its number, so one that fails can be run alone:
//
//	go test ./internal/e2e/oracle -run SafeToMerge -pulls 5000 -seed 7 -timeout 1h -v
//	go test ./internal/e2e/oracle -run SafeToMerge/tofu/base-0040/0042 -pulls 43 -seed 7
func TestGreenMeansSafeToMerge(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		w.publishDependencies()
		run := &pullRun{oracle: w.newOracle(), caches: map[cacheState]string{fullCache: w.cacheEverything(t)}, disagreements: map[string]int{}}
		for first := 0; first < *pulls; first += pullsPerBase {
			t.Run(fmt.Sprintf("base-%04d", first), func(t *testing.T) { run.checkPullsOfOneBase(t, first) })
		}
		t.Log(run)
	})
}

// pullRun checks the pull requests of one engine, and counts the outcomes.
type pullRun struct {
	*oracle
	// caches has the folder to copy for each warm state.
	caches map[cacheState]string

	checked, breaking, harmless, faulty int
	disagreements                       map[string]int
	checking                            time.Duration
}

func (r *pullRun) String() string {
	total, kinds := 0, ""
	for _, kind := range slices.Sorted(maps.Keys(r.disagreements)) {
		total += r.disagreements[kind]
		kinds += fmt.Sprintf("\n%5d %s", r.disagreements[kind], kind)
	}
	return fmt.Sprintf("seed %d: %d pull requests, checked in %s: %d break a root, %d break nothing, %d neither; %d with a fault; %d engine runs in %s; %d disagreements%s",
		*seed, r.checked, r.checking.Round(time.Millisecond), r.breaking, r.harmless, r.checked-r.breaking-r.harmless, r.faulty,
		r.runs, r.spent.Round(time.Millisecond), total, kinds)
}

// cacheEverything returns a cache that knows each release and module version.
func (w world) cacheEverything(t *testing.T) string {
	all := &repository{}
	for i, version := range releases[widget] {
		entries := []testkit.LockEntry{w.entry(w.address(gadget), releases[gadget][0], withWindows), w.entry(w.address(widget), version, withWindows)}
		all.folders = append(all.folders, &folder{
			dir: "envs/" + version, backend: true, net: netVersions[i%len(netVersions)], lock: lockFile{exists: true, entries: entries},
		})
	}
	repo := w.InFolder(t, w.render(all))
	repo.ForgetCache()
	repo.JSON("check", "--verify", "all")
	return repo.Env["XDG_CACHE_HOME"]
}

func (r *pullRun) checkPullsOfOneBase(t *testing.T, first int) {
	// Each engine gets pull requests of its own.
	g := r.newGenerator(*seed, first+slices.Index(engines, r.engine))
	base := g.base()
	repo := r.In(t, gittest.Init(t))
	repo.Write(r.render(base))
	repo.Git("add", "--all", "--force")
	repo.Git("commit", "--quiet", "--message", "Base")
	repo.Git("checkout", "--quiet", "-b", "change")
	repo.ForgetCache()
	repo.Run("check")
	r.caches[baseCache] = repo.Env["XDG_CACHE_HOME"]

	for number := first; number < min(first+pullsPerBase, *pulls); number++ {
		p, confirms := g.pull(base), number%confirmEvery == 0
		p.staged = p.staged || confirms
		t.Run(fmt.Sprintf("%04d", number), func(t *testing.T) {
			repo := r.In(t, gittest.At(t, repo.Dir))
			r.writeHead(repo, p)
			if confirms {
				r.confirm(t, repo, p)
			}
			r.judge(t, p, r.check(repo, p))
		})
	}
}

// writeHead puts the head in the working tree. It is never committed, so that the base serves the next pull request.
func (r *pullRun) writeHead(repo *testkit.World, p pull) {
	repo.Remove("envs", "live", ".gitignore", ".lock-guard.hcl")
	repo.Write(r.render(p.head))
	changesIndex := p.staged
	for _, f := range p.head.folders {
		if f.untracked {
			repo.Git("update-index", "--force-remove", testkit.LockOf(f.dir))
			changesIndex = true
		}
	}
	if p.staged {
		repo.Git("add", "--all")
	}
	if changesIndex {
		repo.T.Cleanup(func() { repo.Git("reset", "--quiet") })
	}
}

func (r *pullRun) check(repo *testkit.World, p pull) testkit.Result {
	repo.ForgetCache()
	if p.cache != coldCache {
		if err := os.CopyFS(repo.Env["XDG_CACHE_HOME"], os.DirFS(r.caches[p.cache])); err != nil {
			repo.T.Fatal(err)
		}
	}
	if p.outage.name != "" {
		r.Registry.Inject(p.outage.Fault)
		defer r.Registry.Heal()
	}
	r.Registry.ResetRequests()
	defer func(start time.Time) { r.checking += time.Since(start) }(time.Now())
	return repo.Run("check", "--since", "main", "--format", "json")
}

func (r *pullRun) judge(t *testing.T, p pull, result testkit.Result) {
	x := r.expect(t, p)
	r.checked++
	if len(x.broken) > 0 {
		r.breaking++
	} else if x.harmless {
		r.harmless++
	}
	if p.outage.name != "" {
		r.faulty++
	}

	report, kind := testkit.Report{Result: result}, fmt.Sprintf("exit %d with no report", result.Code)
	if json.Unmarshal([]byte(result.Stdout), &report) == nil {
		kind = r.disagreement(x, report)
	}
	if kind == "" {
		return
	}
	r.disagreements[kind]++
	base, head := r.render(p.base), r.render(p.head)
	for name, content := range base {
		if now, exists := head[name]; !exists {
			head[name] = "(deleted)"
		} else if now == content {
			delete(head, name)
		}
	}
	t.Errorf("%s\nedits: %s\nwith %s, and %s; staged: %t; roots that break: %q\nfindings: %q\n\nthe base:\n%s\nwhat the head changes:\n%s\nexit %d:\n%s",
		kind, strings.Join(p.edits, "; "), p.outage, p.cache, p.staged, x.broken, report.Findings, base, head, result.Code, result.Output)
}
