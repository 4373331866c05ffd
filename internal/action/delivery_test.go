package action_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// target is a writing mode, with the branch that it reads and the one that it writes.
type target struct{ mode, source, branch string }

var targets = []target{{"commit", botBranch, botBranch}, {"pull-request", "main", fixBranch}}

func (w *world) deliver(to target) step {
	w.T.Helper()
	return w.onBranch("push", to.source).run(inputs{"mode": to.mode})
}

// pushExecutable pushes a lock that needs repair and has the executable bit.
func (w *world) pushExecutable(branch string) {
	w.push(branch, files{lockOf("prod"): w.lock("linux_amd64")})
	w.Git("update-index", "--chmod=+x", lockOf("prod"))
	w.Git("commit", "--quiet", "--message", "Set the bit")
	w.Git("push", "--quiet", w.github.Repo.Dir, "HEAD:refs/heads/"+branch)
}

// The stand-in fails any request of more than 200 files or 4 MB.
func TestAThousandLargeLocksReachOnePullRequest(t *testing.T) {
	w, to := newWorld(t, nil), targets[slices.IndexFunc(targets, func(to target) bool { return to.mode == "pull-request" })]
	// Each line of a release's checksums is a line of the lock.
	var unserved, needs, entries []string
	for i := range 180 {
		unserved = append(unserved, fmt.Sprint("plan9_v", i))
	}
	for _, source := range []string{"acme/big", "acme/large"} {
		release := w.Registry.Publish(registrytest.Release{Source: source, Version: "1.0.0", Unserved: unserved})
		needs, entries = append(needs, source, "1.0.0"), append(entries, testkit.Entry(testkit.TFHost+"/"+source, "1.0.0", "1.0.0", release.Hashes(four...)...))
	}
	lock, many := testkit.Locked(entries...), files{}
	for i := range 1000 {
		many[fmt.Sprintf("envs/%d/main.tf", i)] = testkit.Root(needs...)
	}
	start := w.push(to.source, many)
	w.deliver(to).exits(0).sets("commit-sha", w.github.Head(to.branch))
	repo := w.github.Repo
	t.Logf("%d requests, %d of them with files", w.github.Count(), w.github.Count(githubtest.PostTree))
	wantEqual(t, "moves of the branch", w.github.Moves(to.branch), 1)
	wantEqual(t, "the parent and the committer", repo.Git("log", "-1", "--format=%P %cn", to.branch), start+" GitHub")
	contains(t, repo.Git("diff", "--shortstat", start, to.branch), " 1000 files changed")
	wantEqual(t, "the last lock is whole", repo.Git("show", to.branch+":"+lockOf("envs/999"))+"\n" == lock, true)
	wantEqual(t, "a lock has 28 kB", len(lock) >= 28_000, true)
}

func TestWithAPersonalTokenALargeRepairIsARowOfSignedCommits(t *testing.T) {
	t.Parallel()
	for _, to := range targets {
		t.Run(to.mode, func(t *testing.T) {
			w := newWorld(t, nil)
			w.github.UsePersonalToken()
			many := files{}
			for i := range 201 {
				maps.Copy(many, w.root(fmt.Sprint("envs/", i), "linux_amd64"))
			}
			start := w.push(to.source, many)
			w.deliver(to).exits(0).sets("commit-sha", w.github.Head(to.branch))
			wantEqual(t, "the committers", w.github.Repo.Git("log", "--format=%cn", start+".."+to.branch), "GitHub\nGitHub")
			w.deliver(to).exits(0)
			wantEqual(t, "moves of the branch", w.github.Moves(to.branch), 1)
			if to.mode == "commit" {
				wantEqual(t, "commits that let Dependabot rebase", w.github.Repo.Git("rev-list", "--count", "--grep=dependabot skip", to.branch), "2")
				return
			}
			// A branch that has lost its last part is lock-guard's still, but not complete.
			w.github.Repo.Git("update-ref", "refs/heads/"+fixBranch, fixBranch+"^")
			w.deliver(to).exits(0)
			contains(t, w.github.Repo.Git("diff", "--shortstat", start, to.branch), " 201 files changed")
			w.onlyPull(true)
		})
	}
}

// The client's tests do the same for commits of several requests, and for a personal token.
func TestAfterAnOutageFromAnyRequestOnTheNextRunFinishesTheJob(t *testing.T) {
	t.Parallel()
	for _, to := range targets {
		for _, lands := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, landing %t", to.mode, lands), func(t *testing.T) {
				w := newWorld(t, nil)
				w.pushExecutable(to.source)
				for request := 0; w.survivesOutage(to, request, lands); {
					request++
				}
			})
		}
	}
}

// survivesOutage runs against a new copy of the repository. It reports whether the run came as far as the outage.
func (w *world) survivesOutage(to target, request int, lands bool) bool {
	t, copied := w.T, *w
	t.Helper()
	copied.github = githubtest.New(t, w.github.Repo)
	w = &copied
	before, start := w.github.Head(to.branch), w.github.Head(to.source)
	outage := githubtest.BadGateway("", lands)
	outage.After, outage.Times = request, 999
	w.github.Inject(outage)
	first := w.deliver(to)
	met, left := w.github.Count() > request, w.github.Head(to.branch)
	w.github.Recover()
	if met {
		first.exits(3)
	}

	w.deliver(to).exits(0)
	complete, refs := w.github.Head(to.branch), w.github.Repo.Git("for-each-ref")
	if left != before && left != complete {
		t.Errorf("an outage from request %d on left the branch at %s, which is neither %q nor %s", request, left, before, complete)
	}
	wantEqual(t, "the parent", w.github.Repo.Git("rev-parse", complete+"^@"), start)
	wantEqual(t, "the lock", w.github.Repo.Git("show", complete+":"+lockOf("prod"))+"\n", w.lock(four...))
	w.wantBranches(to.branch, "main")
	if to.mode == "pull-request" {
		w.onlyPull(true)
	}

	w.deliver(to).exits(0)
	wantEqual(t, "the refs after a third run", w.github.Repo.Git("for-each-ref"), refs)
	wantEqual(t, "moves of the branch and edits of its pull request", w.github.Moves(to.branch)+w.github.Count(githubtest.EditPull), 1)
	return met
}

func TestTheExecutableBitIsKeptOrNothingIsPushed(t *testing.T) {
	t.Parallel()
	for i, to := range targets {
		t.Run(to.mode, func(t *testing.T) {
			w := newWorld(t, nil)
			w.pushExecutable(to.source)
			w.deliver(to).exits(0)
			contains(t, w.github.Repo.Git("ls-tree", to.branch, lockOf("prod")), "100755 blob")
		})
		t.Run(to.mode+" with a personal token", func(t *testing.T) {
			w := newWorld(t, nil)
			w.github.UsePersonalToken()
			w.pushExecutable(to.source)
			refs := w.github.Repo.Git("for-each-ref")
			w.deliver(to).exits([]int{1, 2}[i]).says("is executable", "`git update-index --chmod=-x`", "App's token")
			wantEqual(t, "the refs", w.github.Repo.Git("for-each-ref"), refs)
		})
	}
}

func TestOnlyTheTemporaryBranchesOfDeadRunsAreRemoved(t *testing.T) {
	t.Parallel()
	for _, to := range targets {
		t.Run(to.mode, func(t *testing.T) {
			w := newWorld(t, nil)
			w.push(to.source, files{lockOf("prod"): w.lock("linux_amd64")})
			aged := func(age time.Duration) string {
				return fmt.Sprintf("lock-guard/tmp-%d-abcdefgh", time.Now().Add(-age).Unix())
			}
			live := aged(59 * time.Minute)
			for _, branch := range []string{aged(4 * time.Hour), live, "lock-guard/tmp-1-mine"} {
				w.github.Repo.Git("branch", branch, "main")
			}
			w.deliver(to).exits(0)
			w.wantBranches(to.branch, "lock-guard/tmp-1-mine", live, "main")
		})
	}
}

func TestAnEventForATemporaryBranchIsIgnored(t *testing.T) {
	w := newWorld(t, withDebt)
	const branch = "lock-guard/tmp-1798000000-abcdefgh"
	w.github.Repo.Git("branch", branch, "main")
	pushed, deleted := w.onBranch("push", branch), w.onBranch("push", "main")
	deleted.payload = runner.Event{Ref: "refs/heads/" + branch, Deleted: true}
	for _, mode := range []string{"check", "commit", "pull-request"} {
		for _, j := range []*job{pushed, deleted} {
			j.run(inputs{"mode": mode}).exits(0).flags().sets("complete", "false").says("temporary branch")
		}
	}
	wantEqual(t, "requests", w.github.Count()+w.Registry.Count(), 0)
}

func TestABranchInTheWayIsNamed(t *testing.T) {
	t.Parallel()
	for _, blocker := range []string{"lock-guard", fixBranch + "/old"} {
		t.Run(blocker, func(t *testing.T) {
			w := newWorld(t, withDebt)
			w.github.Repo.Git("branch", blocker, "main")
			w.scheduled().exits(2).says("the branch "+blocker+" is in the way", "rename or delete it")
			w.wantBranches(blocker, "main")
		})
	}
}

func TestARefusalOverWorkflowsIsExplained(t *testing.T) {
	t.Parallel()
	for name, arrange := range map[string]func(*world){
		"a new branch":     func(*world) {},
		"a personal token": func(w *world) { w.github.UsePersonalToken() },
		"a branch to move": func(w *world) { w.scheduled().exits(0) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withDebt)
			arrange(w)
			w.push("main", files{".github/workflows/ci.yml": "name: one\n"})
			outdated := w.onBranch("schedule", "main")
			w.push("main", files{".github/workflows/ci.yml": "name: two\n"})
			s := outdated.run(inputs{"mode": "pull-request"}).exits(2).says("`workflows: write`", "start a new run")
			if strings.Contains(s.summary, "contents: write") {
				t.Errorf("the wrong permission is blamed:\n%s", s.summary)
			}
			w.scheduled().exits(0)
			w.wantBranches(fixBranch, "main")
		})
	}
}
