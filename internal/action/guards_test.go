package action_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// pushesNothing runs the job, and asserts that every ref stays and that no pull request is opened.
func (j *job) pushesNothing(with inputs) step {
	j.T.Helper()
	refs, pulls := j.github.Repo.Git("for-each-ref"), len(j.github.Pulls())
	s := j.run(with).sets("commit-sha", "")
	wantEqual(j.T, "the refs", j.github.Repo.Git("for-each-ref"), refs)
	wantEqual(j.T, "pull requests", len(j.github.Pulls()), pulls)
	return s
}

// withheld is what the summary shows of a repair of prod that was ready to be pushed.
var withheld = "+++ b/" + lockOf("prod")

// needingRepair returns a job for a push after which prod lacks platforms.
func (w *world) needingRepair(branch string) *job {
	w.push(branch, files{lockOf("prod"): w.lock("linux_amd64")})
	return w.onBranch("push", branch)
}

func TestARunThatIsCutShortPushesNothing(t *testing.T) {
	t.Parallel()
	for _, to := range targets {
		t.Run(to.mode, func(t *testing.T) {
			w := newWorld(t, nil)
			w.push(to.source, files{"slow/main.tf": testkit.Root("hashicorp/random", "~> 3.2")})
			j := w.needingRepair(to.source)
			w.Registry.Inject(registrytest.Fault{Kind: registrytest.Package, Path: "random", Stall: true})
			var s step
			// A busy machine may need longer to finish the other root.
			for _, timeout := range []string{"1s", "4s", "16s"} {
				s = j.pushesNothing(inputs{"mode": to.mode, "timeout": timeout}).exits(3)
				if t.Failed() || strings.Contains(s.summary, withheld) {
					break
				}
			}
			s.says("Nothing was pushed: the run was cut short", withheld)
		})
	}
}

func TestACheckoutThatIsNotTheEventsPushesNothing(t *testing.T) {
	t.Parallel()
	for i, to := range targets {
		t.Run(to.mode, func(t *testing.T) {
			w := newWorld(t, nil)
			j := w.needingRepair(to.source)
			j.checkOut(w.push("other", files{lockOf("prod"): w.lock("darwin_arm64")}))
			j.pushesNothing(inputs{"mode": to.mode}).exits([]int{1, 2}[i]).says("not the commit that this run is for", withheld)
		})
	}
}

func TestThePushThatDeletesABranchPushesNothing(t *testing.T) {
	w := newWorld(t, nil)
	// GitHub runs such an event on the default branch.
	j := w.needingRepair("main")
	j.payload.Ref, j.payload.Deleted = "refs/heads/gone", true
	for _, to := range targets {
		j.pushesNothing(inputs{"mode": to.mode, "commit-branches": "**"}).exits(1).says("not for a branch", withheld)
	}
}

func TestABranchOfRepairsGetsNoPullRequestOfItsOwn(t *testing.T) {
	w := newWorld(t, nil)
	for _, branch := range []string{fixBranch, "lock-guard/move-null-abcdef-main"} {
		w.needingRepair(branch).pushesNothing(inputs{"mode": "pull-request"}).exits(1).says("is itself a branch of repairs", withheld)
	}
}

func TestWithoutTheTestMergeNothingIsPushed(t *testing.T) {
	w := newWorld(t, nil)
	j := w.bump(botBranch)
	j.checkOut(w.github.Head(botBranch))
	j.sha = strings.Repeat("1", len(j.sha))
	j.pushesNothing(committing()).exits(3).says("Nothing was pushed", withheld)
}

func TestACommitMadeOnGitHubsSiteIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	const ours = "Repair\n\nLock-Guard: 0123456789abcdef"
	for name, oursFirst := range map[string]int{"as the second": 0, "beyond the first page of commits": 100} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withDebt)
			w.scheduled().exits(0)
			for range oursFirst {
				w.github.CommitOnSite(fixBranch, ours)
			}
			w.github.CommitOnSite(fixBranch, "Update README.md")
			w.onBranch("schedule", "main").pushesNothing(inputs{"mode": "pull-request"}).says("a commit that is not lock-guard's")
		})
	}
}

func TestABranchThatCannotBeReadIsKept(t *testing.T) {
	w := newWorld(t, withDebt)
	w.scheduled().exits(0)
	w.push("main", w.root("legacy", four...))
	w.github.Inject(githubtest.Fault{Operation: githubtest.Compare, Before: func() { w.github.Git.RequireToken("another") }})
	w.onBranch("schedule", "main").pushesNothing(inputs{"mode": "pull-request"}).says("was left as it is", "its files could not be read")
	w.onlyPull(true)
}
