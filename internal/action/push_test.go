package action_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/action/runner"
)

func TestAPushIsComparedWithTheDefaultBranch(t *testing.T) {
	w := newWorld(t, withOldDebt)
	head := w.push(botBranch, files{"README.md": "Other words\n"})
	// What the default branch gains meanwhile is not the branch's change.
	w.push("main", files{"stale/extra.tf": "\n"})
	w.onBranch(runner.OnPush, botBranch).run(committing()).exits(0).sets("commit-sha", "")
	wantEqual(t, "the branch", w.github.Head(botBranch), head)

	head = w.push(botBranch, w.root("prod", "linux_amd64"))
	w.onBranch(runner.OnPush, botBranch).run(committing()).exits(0)
	wantEqual(t, "what was repaired", w.github.Repo.Git("diff", "--name-only", head, botBranch), lockOf("prod"))

	// The default branch has no base, and neither has a branch for which the user turns that off.
	everyRoot := strings.Join([]string{lockOf("legacy"), lockOf("lockless"), lockOf("stale")}, "\n")
	for branch, since := range map[string]string{"main": "", botBranch: "none"} {
		head = w.push(branch, files{"NOTES.md": "Notes\n"})
		w.onBranch(runner.OnPush, branch).run(inputs{"mode": "commit", "commit-branches": "**", "since": since})
		wantEqual(t, "what was repaired on "+branch, w.github.Repo.Git("diff", "--name-only", head, branch), everyRoot)
	}
}
