package pulls

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// report is a run's exit code and JSON.
type report struct {
	testkit.Report
	SafeToMerge bool `json:"safe_to_merge"`
	printed     bool
}

// checkout is a git repository whose branch main has the base, with hosts of its own, since an outage concerns a whole host.
type checkout struct {
	baseBranch
	dir   string
	hosts *hosts
	// baseRuns has a full check of the base for each text of the settings.
	baseRuns map[string]fullRun
	// owner outlives the tests of the single pull requests.
	owner *testing.T
}

// fullRun is a check without --since, and the cache that it left.
type fullRun struct {
	report
	cache string
}

func newCheckout(t *testing.T, b baseBranch, h *hosts) *checkout {
	repo := gittest.Init(t)
	repo.Commit("Base", b.base)
	repo.Git("checkout", "--quiet", "-b", "change")
	return &checkout{baseBranch: b, dir: repo.Dir, hosts: h, baseRuns: map[string]fullRun{}, owner: t}
}

// show replaces the working tree.
func (c *checkout) show(t *testing.T, content tree) *gittest.Repo {
	repo := gittest.At(t, c.dir)
	entries, err := os.ReadDir(c.dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			repo.Remove(entry.Name())
		}
	}
	repo.Write(content)
	return repo
}

// deliver puts the head in place until the test ends.
func (c *checkout) deliver(t *testing.T, p pull) {
	repo := c.show(t, p.head)
	if p.delivery == uncommitted {
		return
	}
	repo.Git("add", "--all", "--force")
	repo.Git("commit", "--quiet", "--allow-empty", "--message", "Head")
	t.Cleanup(func() { repo.Git("reset", "--quiet", "main") })
	for name, content := range p.ignored {
		if !p.head.has(name) {
			repo.Write(tree{name: content})
		}
	}
	if p.delivery == sparse {
		repo.Git("sparse-checkout", "set", "--no-cone", "/*", "!"+testkit.Lock)
		t.Cleanup(func() { repo.Git("sparse-checkout", "disable") })
	}
}

func (c *checkout) check(t *testing.T, cache string, args ...string) report {
	return c.run(t, cache, append([]string{"check", "--format", "json"}, args...)...)
}

func (c *checkout) run(t *testing.T, cache string, args ...string) report {
	w := (&testkit.World{Env: c.hosts.env, Binary: *binary}).In(t, gittest.At(t, c.dir))
	w.Env["XDG_CACHE_HOME"] = cache
	r := report{}
	result := w.Run(args...)
	r.printed = json.Unmarshal([]byte(result.Stdout), &r) == nil
	r.Result = result
	return r
}

// checkBase checks all of the base under some settings. It changes the working tree, so it comes before deliver.
func (c *checkout) checkBase(t *testing.T, settings policy) fullRun {
	run, known := c.baseRuns[settings.text]
	if known {
		return run
	}
	repo := c.show(t, c.base)
	repo.Remove(policyFile)
	if settings.text != "" {
		repo.Write(tree{policyFile: settings.text})
	}
	run.cache = c.owner.TempDir()
	run.report = c.check(t, run.cache)
	c.baseRuns[settings.text] = run
	return run
}

func copyOfCache(t *testing.T, cache string) string {
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(cache)); err != nil {
		t.Fatal(err)
	}
	return copied
}

// prepare delivers a pull request, and returns the cache that its network starts with.
func (c *checkout) prepare(t *testing.T, p pull) (cache string) {
	if p.network.cache == baseCache {
		cache = copyOfCache(t, c.checkBase(t, policyOf(c.base)).cache)
	} else {
		cache = t.TempDir()
	}
	c.deliver(t, p)
	if p.network.cache == headCache {
		c.check(t, cache)
	}
	return cache
}

// checkChange delivers a pull request, and checks it in its network.
func (c *checkout) checkChange(t *testing.T, p pull) report {
	cache := c.prepare(t, p)
	defer c.hosts.suffer(p.network.outage)()
	return c.check(t, cache, "--since", "main")
}

// keep writes a pull request as a repository below -keep, and returns a line that says where.
func keep(t *testing.T, p pull) string {
	if *keepDir == "" {
		return ""
	}
	dir := filepath.Join(*keepDir, fmt.Sprintf("%d-%05d", *seed, p.number))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	kept := &checkout{dir: dir}
	gittest.At(t, dir).Remove(".git")
	repo := kept.show(t, p.base)
	repo.Git("init", "--quiet", "--initial-branch=main")
	repo.Commit("Base", nil)
	repo.Git("checkout", "--quiet", "-b", "change")
	kept.show(t, p.head).Git("add", "--all", "--force")
	repo.Commit("Head", nil)
	return "kept in " + dir + "\n"
}
