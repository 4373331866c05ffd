package action_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/githubtest"
)

func TestAPullRequestThatAffectsNoRootAsksNoRegistry(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push("topic", files{"README.md": "Reworded\n"})
	w.push("main", w.root("later", "darwin_arm64"))
	j := w.pullRequest("topic")
	objects := j.workspace.Git("count-objects", "-v")
	j.run(nil).exits(0).sets("roots", "[]").says("No root to check")
	wantEqual(t, "requests to the registry", w.Registry.Count(), 0)
	wantEqual(t, "calls of the API", w.github.Count(), 0)
	wantEqual(t, "the checkout's objects", j.workspace.Git("count-objects", "-v"), objects)
	j.run(inputs{"since": "none"}).exits(1).sets("errors", "2")
}

func TestOldDebtPassesAndIsShown(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push("topic", files{"legacy/extra.tf": "\n", lockOf("legacy"): "# The entry moves down a line.\n" + w.lock("darwin_arm64")})
	s := w.pullRequest("topic").run(nil).exits(0).sets("errors", "0").sets("roots", `["legacy"]`).
		says("No new findings", "### Existing findings", "1 h1 hash for 4 platforms")
	wantEqual(t, "annotations", len(s.annotations), 0)
}

func TestAChildsNewProviderFailsInEachCaller(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		seed := files{"modules/net/main.tf": "\n"}
		for _, dir := range []string{"east", "west"} {
			maps.Copy(seed, w.root(dir, four...))
			seed[dir+"/net.tf"] = testkit.Call("net", "../modules/net")
		}
		return seed
	})
	w.push("topic", files{"modules/net/main.tf": needsRandom})
	w.pullRequest("topic").run(nil).exits(1).sets("roots", `["east","west"]`).says("in 2 of 2 roots", "missing-provider", "hashicorp/random")
}

func TestADroppedPlatformFailsEvenBesideOldDebt(t *testing.T) {
	w := newWorld(t, func(w *world) files { return w.root("legacy", "darwin_arm64", "linux_amd64") })
	w.push("topic", files{lockOf("legacy"): w.lock("darwin_arm64")})
	w.pullRequest("topic").run(nil).exits(1).flags(lockOf("legacy") + ":4")
}

func TestAHeadCheckoutIsComparedWithTheMergeBase(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push("topic", files{"prod/extra.tf": "\n"})
	head := w.push("topic", files{"README.md": "Reworded\n"})
	w.push("main", w.root("legacy", four...))
	j := w.pullRequest("topic")
	j.checkOut(head)
	j.run(nil).exits(0).sets("roots", `["prod"]`)

	w.github.Inject(githubtest.Fault{Operation: githubtest.Compare, Status: 404})
	j.run(nil).exits(1).sets("roots", `["legacy","prod"]`).says("Every root was checked", "404")
}

func TestWithoutTheBaseEverythingIsChecked(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push("topic", files{"README.md": "Reworded\n"})
	j := w.pullRequest("topic")
	j.run(inputs{"github-token": ""}).exits(1).says("Every root was checked", "cannot fetch")
	j.checkOut(w.github.Head("main"))
	j.run(nil).exits(1).says("Every root was checked", "not the commit that this run is for")
	j.workspace.Remove(".git")
	j.run(nil).exits(1).says("Every root was checked", "not a git checkout")
}

func TestAMergeGroupIsComparedWithItsBaseAndNeverPushedTo(t *testing.T) {
	w := newWorld(t, withDebt)
	const queue = "gh-readonly-queue/main/pr-7"
	w.push(queue, w.root("new", "darwin_arm64"))
	head := w.push(queue, files{"README.md": "Reworded\n"})
	j := w.onBranch(runner.OnMergeGroup, queue)
	j.payload.MergeGroup = &runner.MergeGroup{BaseSHA: w.github.Head("main")}
	j.run(inputs{"mode": "commit", "commit-branches": "**"}).exits(1).flags(lockOf("new") + ":4").says("only checked")
	wantEqual(t, "the queue's branch", w.github.Head(queue), head)
}

func TestSinceTakesARevisionThatTheCheckoutLacks(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push("topic", files{"prod/extra.tf": "\n"})
	j := w.onBranch("push", "topic")
	for _, since := range []string{"main", "origin/main", "HEAD~1", w.github.Head("main")} {
		j.run(inputs{"since": since}).exits(0).sets("roots", `["prod"]`)
	}
	// What a push event gives as the commit before a new branch.
	j.run(inputs{"since": strings.Repeat("0", 40)}).exits(1).says("Every root was checked")
}

func TestPullRequestTargetNeverPassesFilesItHasNotSeen(t *testing.T) {
	w := newWorld(t, nil)
	head := w.push("topic", w.root("new", "darwin_arm64"))
	j := w.pullRequest("topic")
	j.event, j.ref, j.sha = runner.OnPullRequestTarget, "refs/heads/main", w.github.Head("main")
	j.checkOut(j.sha)
	j.run(inputs{"fail-on": "never", "since": "none"}).exits(2).says("run on pull_request")
	j.checkOut(head)
	j.run(nil).exits(1).flags(lockOf("new") + ":4")
}

func TestABumpIsShownFirstAndSetsTheOutputs(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push("docs", files{"legacy/notes.tf": "# Notes\n"})
	w.pullRequest("docs").run(inputs{"comment": "true"}).exits(0).sets("dependency-changes", "[]").sets("max-bump", "none").sets("complete", "true")
	wantEqual(t, "comments on existing findings", len(w.github.CommentsBy(githubtest.Bot)), 0)

	w.push("topic", files{lockOf("prod"): testkit.Locked(testkit.Full(w.Publish("hashicorp/null", "3.3.0"), "~> 3.2"))})
	j := w.pullRequest("topic")
	s := j.run(inputs{"comment": "true"}).exits(0).sets("max-bump", "minor").sets("complete", "true").
		sets("dependency-changes", `[{"kind":"provider","address":"registry.terraform.io/hashicorp/null","change":"upgraded","from":"3.2.0","to":"3.3.0","bump":"minor","roots":["prod"]}]`)
	for _, page := range []string{s.summary, w.onlyComment()} {
		contains(t, page, "✅ **No findings** in 1 root.\n\n**Safe to merge:**", "checked.\n\n| Dependency |", "1 other stays on 3.2.0", "All 10 added hashes are verified.")
	}
	j.run(inputs{"offline": "true"}).exits(0).sets("complete", "false").says("❔")
	j.run(inputs{"platforms": "none"}).exits(2).sets("complete", "false")
}

func TestAnEventAboutAPullRequestSaysWhoseFilesWereChecked(t *testing.T) {
	w := newWorld(t, nil)
	head := w.push("topic", w.root("prod", "darwin_arm64"))
	for name, payload := range map[runner.EventName]runner.Event{
		"issue_comment": {Issue: &runner.Issue{PullRequest: &struct{}{}}},
		"workflow_run":  {WorkflowRun: &runner.WorkflowRun{Event: runner.OnPullRequest, HeadSHA: head}},
	} {
		j := w.onBranch(name, "main")
		j.payload = payload
		j.run(nil).exits(0).sets("complete", "false").says("checked the files of main", "not those of the pull request")
		j.checkOut(head)
		j.run(nil).exits(1).sets("complete", "true")
	}
}
