package action

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
)

const errWouldLoop refusal = "the branch's last commit is already lock-guard's, and a second in a row could start a loop"

var errNoBase = errors.New("without the base it is unknown which roots the branch changes; run the job again, or set `since` to none to repair every root")

// commit pushes the repairs to the branch that they were computed from.
func (r *run) commit(ctx context.Context, to destination, checked *pipeline.Result) (result, error) {
	if len(checked.Changes()) == 0 {
		return result{Report: checked.Found(), shown: to.head}, nil
	}
	if github.Is(r.baseErr, github.Unavailable, github.Limited) {
		return result{}, r.baseErr
	}
	if checked.LacksBase() {
		return result{}, errNoBase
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
	r.removeLeftovers(ctx, api)
	repaired := checked.Repaired()
	made, err := api.Deliver(ctx, to.branch, string(to.head), newCommit(r.options.CommitMessage, to, r.secrets.hideInReport(repaired)))
	if err != nil {
		return result{}, err
	}
	id := repo.CommitID(made.SHA)
	r.remarkWithLink(runner.Notice, "The repairs were pushed to "+to.branch+":", id.Short(), r.repositoryURL()+"/commit/"+made.SHA)
	r.adviseOnChecks(made)
	if to.renovate {
		r.remark(runner.Notice, fmt.Sprintf("Renovate stops updating this branch unless its `gitIgnoredAuthors` lists `%s`.", made.AuthorEmail))
	}
	return result{Report: repaired, shown: id, commit: made.SHA}, nil
}

// removeLeftovers never changes the result, since a temporary branch that stays does no harm.
func (r *run) removeLeftovers(ctx context.Context, api *github.Client) {
	if err := api.RemoveDeadStaging(ctx); err != nil {
		r.remark(runner.Notice, "Temporary branches of earlier runs, if there are any, were not removed: "+explain(err)+".")
	}
}

// adviseOnChecks tells the default token by the commit's author: nothing in the token itself does.
func (r *run) adviseOnChecks(made github.Commit) {
	if strings.Contains(made.AuthorEmail, "github-actions[bot]@") {
		r.remark(runner.Notice, "The commit was made with the default token, so its checks wait for approval or do not start. "+
			"Approve them on the pull request, or give `github-token` a GitHub App's token.")
	}
}
