package action_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const fixBranch = "lock-guard/fix-main"

func (w *world) scheduled() step {
	w.T.Helper()
	return w.onBranch("schedule", "main").run(inputs{"mode": "pull-request"})
}

func (w *world) onlyPull(open bool) githubtest.Pull {
	w.T.Helper()
	pulls := w.github.Pulls()
	if len(pulls) != 1 || pulls[0].Open != open || pulls[0].Head != fixBranch || pulls[0].Base != "main" {
		w.T.Fatalf("want one pull request with Open %v, got %+v", open, pulls)
	}
	return pulls[0]
}

func (w *world) wantBranches(names ...string) {
	w.T.Helper()
	wantEqual(w.T, "the branches", strings.Join(w.github.Branches(), " "), strings.Join(names, " "))
}

func TestScheduledRunsKeepOnePullRequest(t *testing.T) {
	w := newWorld(t, withDebt)
	url := w.github.URL + "/" + githubtest.Repository + "/pull/1"
	w.github.Inject(githubtest.BadGateway(githubtest.CreatePull, true))
	w.scheduled().exits(0).sets("pull-request-url", url).sets("commit-sha", w.github.Head(fixBranch)).says(url, "wait for approval")
	contains(t, w.onlyPull(true).Body, "| `"+lockOf("legacy")+"` |", "linux_arm64")

	w.scheduled().exits(0).sets("pull-request-url", url).sets("commit-sha", w.github.Head(fixBranch))
	wantEqual(t, "writes after two runs", w.github.Moves(fixBranch)+w.github.Count(githubtest.EditPull), 1)

	base := w.push("main", w.root("later", "darwin_arm64"))
	w.scheduled().exits(0).sets("pull-request-url", url)
	contains(t, w.onlyPull(true).Body, lockOf("legacy"), lockOf("later"))
	wantEqual(t, "the parent", w.github.Repo.Git("rev-parse", fixBranch+"^@"), base)
	w.wantBranches(fixBranch, "main")

	w.push("main", files{lockOf("legacy"): w.lock(four...), lockOf("later"): w.lock(four...)})
	w.scheduled().exits(0).sets("pull-request-url", "").says("closed")
	contains(t, w.onlyPull(false).Body, "nothing left")
	w.scheduled().exits(0)
	w.onlyPull(false)
	w.wantBranches("main")
}

func TestAPersonsCommitsAreNeverOverwritten(t *testing.T) {
	for name, touch := range map[string]func(*world) string{
		"added": func(w *world) string { return w.push(fixBranch, files{"note": "Mine\n"}) },
		"amended": func(w *world) string {
			w.Git("fetch", "--quiet", w.github.Repo.Dir, fixBranch)
			w.Git("checkout", "--quiet", "--detach", "FETCH_HEAD")
			w.Write(files{"README.md": "Mine\n"})
			w.Git("commit", "--quiet", "--all", "--amend", "--no-edit")
			w.Git("push", "--quiet", "--force", w.github.Repo.Dir, "HEAD:"+fixBranch)
			return w.github.Head(fixBranch)
		},
		"at the last moment": func(w *world) string { return w.race(githubtest.UpdateRefs, fixBranch) },
	} {
		for later, code := range map[string]int{"more to repair": 1, "nothing to repair": 0} {
			t.Run(name+", then "+later, func(t *testing.T) {
				w := newWorld(t, withDebt)
				w.scheduled().exits(0)
				theirs := touch(w)
				if code == 0 {
					w.push("main", w.root("legacy", four...))
				} else {
					w.push("main", w.root("later", "darwin_arm64"))
				}
				w.scheduled().exits(code).sets("commit-sha", "").says("was left")
				wantEqual(t, "the branch", w.github.Head(fixBranch), theirs)
				w.onlyPull(true)
				w.wantBranches(fixBranch, "main")
			})
		}
	}
}

func TestARegistrysOutageDoesNotCloseThePullRequest(t *testing.T) {
	w := newWorld(t, withDebt)
	w.scheduled().exits(0)
	w.Registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	w.scheduled().says("was left as it is", "could not be verified")
	w.onlyPull(true)
}

func TestAPullRequestThatCannotBeOpenedNamesTheSetting(t *testing.T) {
	w := newWorld(t, withDebt)
	w.github.Inject(githubtest.Fault{
		Operation: githubtest.CreatePull, Status: 403, Body: `{"message": "GitHub Actions is not permitted to create or approve pull requests."}`,
	})
	w.scheduled().exits(2).says("Allow GitHub Actions to create")
	w.scheduled().exits(0)
	w.onlyPull(true)

	w.push("main", w.root("later", "darwin_arm64"))
	w.github.Revoke(githubtest.Contents)
	w.scheduled().exits(2).says("the token lacks `contents: write`")
}

func TestOnAPullRequestTheModeOnlyChecks(t *testing.T) {
	w := newWorld(t, nil)
	w.bump("topic").run(inputs{"mode": "pull-request"}).exits(1).says("is for scheduled")
	w.wantBranches("main", "topic")
}
