package action_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/githubtest"
)

const botBranch = "dependabot/terraform/prod/null-3.2.0"

func committing() inputs { return inputs{"mode": "commit"} }

// bump is a pull request that leaves prod locked for one platform.
func (w *world) bump(branch string) *job {
	w.push(branch, files{lockOf("prod"): w.lock("linux_amd64")})
	return w.pullRequest(branch)
}

func TestCommitFromAMergeCheckoutWhoseBaseHasMoved(t *testing.T) {
	w := newWorld(t, withDebt)
	before := w.push(botBranch, files{lockOf("prod"): w.lock("linux_amd64")})
	w.push("main", files{"prod/random.tf": "resource \"random_id\" \"a\" {}\n"})
	j := w.pullRequest(botBranch)
	s := j.run(committing()).exits(0).flags().sets("changed-files", `["`+lockOf("prod")+`"]`).says("were pushed", "wait for approval")

	repo := w.github.Repo
	s.sets("commit-sha", w.github.Head(botBranch))
	wantEqual(t, "the parent", repo.Git("rev-parse", botBranch+"^@"), before)
	wantEqual(t, "the files", repo.Git("diff", "--name-only", before, botBranch), lockOf("prod"))
	wantEqual(t, "the lock", repo.Git("show", botBranch+":"+lockOf("prod"))+"\n", w.lock(four...))
	contains(t, repo.Git("log", "-1", "--format=%B", botBranch), "chore: mend provider locks\n\n- "+lockOf("prod"), "hashicorp/null", "[dependabot skip]")
	wantEqual(t, "the workspace", j.workspace.Git("status", "--porcelain"), "")

	w.pullRequest(botBranch).run(committing()).exits(0).sets("commit-sha", "")
	wantEqual(t, "commits asked for", w.github.Count(githubtest.CreateCommit), 1)
}

func TestCommitPassesNothingThatCheckWouldFail(t *testing.T) {
	w := newWorld(t, func(*world) files { return files{"modules/net/main.tf": "\n"} })
	w.push(botBranch, files{"prod/net.tf": testkit.Call("net", "../modules/net")})
	w.push("main", files{"modules/net/main.tf": needsRandom})
	w.pullRequest(botBranch).run(committing()).exits(1).sets("commit-sha", "").says("missing-provider", "arise when it is merged")
}

func TestCommitOnAPush(t *testing.T) {
	w := newWorld(t, nil)
	const branch = "renovate/null-3.x"
	w.push(branch, files{lockOf("prod"): w.lock("linux_amd64")})
	w.github.Inject(githubtest.BadGateway(githubtest.CreateCommit, true))
	w.onBranch("push", branch).run(inputs{"mode": "commit", "commit-message": "build: locks\n\nBecause."}).exits(0).
		sets("commit-sha", w.github.Head(branch)).says("gitIgnoredAuthors", githubtest.BotEmail)
	wantEqual(t, "commits on the branch", w.github.Repo.Git("rev-list", "--count", "main.."+branch), "2")
	if message := w.github.Repo.Git("log", "-1", "--format=%B", branch); !regexp.MustCompile(`^build: locks\n\nBecause\.\n\nLock-Guard: \w+\s*$`).MatchString(message) {
		t.Errorf("the message is %q", message)
	}
}

func TestCommitThatIsNotMadeAnnotatesAndShowsThePatch(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*job, inputs)
		says    string
	}{
		"a fork":            {func(j *job, _ inputs) { j.payload.PullRequest.Head.Repo = &runner.Repository{ID: 1} }, "from a fork"},
		"a deleted fork":    {func(j *job, _ inputs) { j.payload.PullRequest.Head.Repo = nil }, "`contents: write`"},
		"a read-only token": {func(j *job, _ inputs) { j.github.Revoke(githubtest.Contents) }, "the token lacks `contents: write`"},
		"no token":          {func(_ *job, with inputs) { with["github-token"] = "" }, "`github-token` is empty"},
		"a protection":      {func(j *job, _ inputs) { j.github.Protect(botBranch) }, "a rule of the repository"},
		"the merge queue": {func(j *job, _ inputs) {
			j.github.Inject(githubtest.Fault{Operation: githubtest.CreateCommit, Status: 200, Body: `{"errors": [{"type": "UNPROCESSABLE", "message": "Branches that are queued for merging cannot be updated."}]}`})
		}, "is in the merge queue"},
		"a push by the queue": {func(j *job, with inputs) {
			j.event, j.ref, j.payload, with["mode"] = "push", "refs/heads/gh-readonly-queue/main/pr-7-abc", runner.Event{}, "pull-request"
		}, "a merge group is only checked"},
		"a closed one":      {func(j *job, _ inputs) { j.payload.PullRequest.State = "closed" }, "is closed"},
		"a tag":             {func(j *job, _ inputs) { j.event, j.ref, j.payload = "push", "refs/tags/"+botBranch, runner.Event{} }, "not for a branch"},
		"a person's branch": {func(j *job, _ inputs) { j.payload.PullRequest.Head.Ref = "topic" }, "topic does not match `commit-branches`"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			j, with := w.bump(botBranch), committing()
			refs := w.github.Repo.Git("for-each-ref")
			test.arrange(j, with)
			s := j.run(with).exits(1).flags(lockOf("prod")+":4").sets("commit-sha", "").sets("changed-files", "[]").says("Nothing was pushed", test.says)
			wantEqual(t, "the refs", w.github.Repo.Git("for-each-ref"), refs)

			_, patch, _ := strings.Cut(s.summary, "```diff\n")
			patch, _, _ = strings.Cut(patch, "```")
			j.workspace.Write(files{"patch": patch})
			j.workspace.Git("apply", "patch")
			wantEqual(t, "the patched lock", j.workspace.Read(lockOf("prod")), w.lock(four...))
		})
	}
}

// race has a person's commit reach branch just before the next call of operation.
func (w *world) race(operation githubtest.Operation, branch string) (theirs string) {
	theirs = w.github.Repo.Git("commit-tree", "-m", "By hand", "-p", branch, branch+"^{tree}")
	w.github.Inject(githubtest.Fault{Operation: operation, Before: func() {
		if err := w.github.Repo.Command("update-ref", "refs/heads/"+branch, theirs).Run(); err != nil {
			w.T.Error(err)
		}
	}})
	return theirs
}

func TestALostRaceLeavesTheBranch(t *testing.T) {
	w := newWorld(t, nil)
	j := w.bump(botBranch)
	theirs := w.race(githubtest.CreateCommit, botBranch)
	j.run(committing()).exits(1).sets("commit-sha", "").says("the branch has moved")
	wantEqual(t, "the branch", w.github.Head(botBranch), theirs)
}

func TestCommitNeverFollowsItsOwn(t *testing.T) {
	w := newWorld(t, nil)
	w.push(botBranch, files{"new/main.tf": w.Read("prod/main.tf")})
	w.bump(botBranch).run(committing()).exits(0)
	w.onBranch("push", botBranch).run(inputs{"mode": "commit", "platforms": "windows_amd64"}).exits(1).says("could start a loop")
	wantEqual(t, "commits asked for", w.github.Count(githubtest.CreateCommit), 1)
}

func TestAnOutageThatKeepsRepairsBackIsNotAPass(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push(botBranch, files{"legacy/extra.tf": "\n"})
	outage := githubtest.BadGateway(githubtest.CreateCommit, false)
	outage.Times = 99
	w.github.Inject(outage)
	w.pullRequest(botBranch).run(committing()).exits(3).says("502", "again later")
	w.bump(botBranch).run(committing()).exits(3).flags(lockOf("prod")+":4").says("502", "again later")

	w.github.Recover()
	outage.Operation = githubtest.Compare
	w.github.Inject(outage)
	w.pullRequest(botBranch).run(committing()).exits(3).sets("commit-sha", "").says("502", "again later")
}

func TestNoLockIsMadeForAUnitWhoseEngineNothingNames(t *testing.T) {
	w := newWorld(t, nil)
	unit := files{"unit/terragrunt.hcl": "\n", "unit/main.tf": w.Read("prod/main.tf")}
	w.Remove(lockOf("prod"))
	w.Commit("Leave no lock as a sign", files{"prod/main.tf": testkit.Root()})
	w.Git("push", "--quiet", w.github.Repo.Dir, "HEAD:main")
	w.push(botBranch, unit)
	j := w.onBranch("push", botBranch)
	j.pushesNothing(inputs{"mode": "commit"}).exits(1).says("set engine")
	j.run(inputs{"mode": "commit", "engine": "terraform"}).exits(0).sets("changed-files", `["`+lockOf("unit")+`"]`)
}
