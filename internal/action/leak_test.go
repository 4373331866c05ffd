package action_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

var leaks = flag.Int("leaks", 1, "how many seeds TestNoSecretLeavesItsPlace tries for each entrance")

func TestNoSecretLeavesItsPlace(t *testing.T) {
	for i, name := range slices.Sorted(maps.Keys(entrances)) {
		for seed := range *leaks {
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(uint64(seed), uint64(i)))
				secret := fmt.Sprintf("Mk%016X", random.Uint64())
				p := plant(t, random, func(p *planting) { entrances[name](p, "app", secret) })
				p.searchCommands(secret)
				p.searchAction(secret)
			})
		}
	}
}

// plant makes a repository that locks its modules, and whose branch renovate/x brings in what add plants.
func plant(t *testing.T, random *rand.Rand, add func(*planting)) *planting {
	p := &planting{random: random, tracked: files{}, ignored: files{}}
	p.world = newWorld(t, func(*world) files {
		return files{".gitignore": "local.*\n", ".lock-guard.hcl": "lock-modules = true\npin = true\n", ".lock-guard.sum": "lock-guard-sum 1\n"}
	})
	p.git, p.module = gittest.NewServer(t), gittest.Init(t)
	p.echo, _ = gittest.Serve(t, http.HandlerFunc(refuseWithAnEcho))
	p.module.Commit("First", files{"main.tf": "\n"})
	p.module.Git("tag", "v1")
	p.git.Add("acme/net", p.module)
	add(p)
	maps.Copy(p.tracked, p.root("repaired", "darwin_arm64"))
	p.push("renovate/x", p.tracked)
	p.Write(p.ignored)
	return p
}

func (p *planting) hides(secret, place, text string) {
	p.T.Helper()
	for line := range strings.Lines(text) {
		if testkit.Reveals(line, secret) {
			p.T.Errorf("%s shows the secret: %.400s", place, line)
			return
		}
	}
}

// searchCommands runs each command and format, with an empty cache, a warm one and no network.
func (p *planting) searchCommands(secret string) {
	p.T.Helper()
	reported := false
	for _, command := range []string{
		"check --verbose", "check --since main --format json --verbose", "check --offline --format sarif", "check --format gitlab --offline",
		"diff --since main --format markdown", "status --outdated --format json", "roots --all", "why acme/none/aws",
		"fix --dry-run", "fix --upgrade --format markdown",
	} {
		result := p.Run(strings.Fields(command)...)
		p.hides(secret, command, result.Output)
		reported = reported || strings.Contains(result.Stdout, "app/")
	}
	if !reported {
		p.T.Error("no run has looked at the planted roots")
	}
	p.hides(secret, "the sum file", p.Read(".lock-guard.sum"))
	p.searchCache(secret, p.Env["XDG_CACHE_HOME"]+"/lock-guard")
	for name, content := range p.ignored {
		// An ignored lock is repaired like any other.
		if path.Base(name) != testkit.Lock {
			p.Holds(name, content)
		}
	}
	p.Git("checkout", "--quiet", "--force", ".")
	p.Git("clean", "--quiet", "--force", "-d")
}

func (p *planting) searchCache(secret, dir string) {
	p.T.Helper()
	if names := testkit.FilesWith(p.T, dir, secret); len(names) > 0 {
		p.T.Errorf("the cache holds the secret in %q", names)
	}
	err := fs.WalkDir(os.DirFS(dir), "v1", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			return fmt.Errorf("%s has the mode %s", name, info.Mode())
		}
		return err
	})
	if err != nil {
		p.T.Error(err)
	}
}

// searchAction runs the modes, and searches all that they publish.
func (p *planting) searchAction(secret string) {
	p.T.Helper()
	cache := p.T.TempDir()
	run := func(j *job, mode string) step {
		j.workspace.Write(p.ignored)
		s := j.run(inputs{"mode": mode, "comment": "true", "sarif-file": "out.sarif", "verbose": "true", "cache-dir": cache})
		p.hides(secret, mode+": the log", s.log)
		p.hides(secret, mode+": the summary", s.summary)
		p.hides(secret, mode+": an output", fmt.Sprint(s.outputs))
		p.hides(secret, mode+": SARIF", j.workspace.Read("out.sarif"))
		if commit := s.outputs["commit-sha"]; commit != "" {
			p.hides(secret, mode+": the commit", p.github.Repo.Git("show", commit))
		}
		return s
	}
	run(p.pullRequest("renovate/x"), "fix")
	proposed := run(p.onBranch("push", "renovate/x"), "pull-request")
	committed := run(p.pullRequest("renovate/x"), "commit")
	comments := p.github.CommentsBy(githubtest.Bot)
	if proposed.outputs["pull-request-url"] == "" || committed.outputs["commit-sha"] == "" || len(comments) == 0 {
		p.T.Errorf("not everything was published:\n%s\n%s", proposed.log, committed.log)
	}
	p.hides(secret, "the comment", fmt.Sprint(comments))
	p.hides(secret, "the pull request", fmt.Sprint(p.github.Pulls()))
	p.searchCache(secret, cache)
}
