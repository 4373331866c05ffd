package action

import (
	"context"
	"fmt"
	"strings"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
)

const errWouldLoop refusal = "the branch's last commit is already lock-guard's, and a second in a row could start a loop"

// commit pushes the repairs to the branch that they were computed from.
func (r *run) commit(ctx context.Context, to destination, verdict *pipeline.Verdict) (result, error) {
	if len(verdict.Changes()) == 0 {
		return result{Outcome: verdict.Found(), shown: to.head}, nil
	}
	api, err := r.github()
	if err != nil {
		return result{}, err
	}
	head, err := api.Commit(ctx, string(to.head))
	if err != nil {
		return result{}, err
	}
	if digestIn(head) != "" {
		return result{}, errWouldLoop
	}
	made, err := api.Push(ctx, to.branch, draftCommit(r.options.CommitMessage, to, r.secrets.hideInChanges(verdict.Changes())))
	if err != nil {
		return result{}, err
	}
	id := repo.CommitID(made.SHA)
	r.sayWithLink(runner.Notice, "The repairs were pushed to "+to.branch+":", id.Short(), r.repositoryURL()+"/commit/"+made.SHA)
	r.adviseOnChecks(made)
	if to.renovate {
		r.say(runner.Notice, fmt.Sprintf("Renovate stops updating this branch unless its `gitIgnoredAuthors` lists `%s`.", made.AuthorEmail))
	}
	return result{Outcome: verdict.Mended(), shown: id, commit: made.SHA}, nil
}

// adviseOnChecks tells the default token by the commit's author: nothing in the token itself does.
func (r *run) adviseOnChecks(made github.Commit) {
	if strings.Contains(made.AuthorEmail, "github-actions[bot]@") {
		r.say(runner.Notice, "The commit was made with the default token, so its checks wait for approval or do not start. "+
			"Approve them on the pull request, or give `github-token` a GitHub App's token.")
	}
}
