package action

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/repo"
)

// checkout is what the workspace holds. The runner's variables do not say: they
// stay the same whatever the checkout step was asked for.
type checkout struct {
	// commit is empty outside git.
	commit repo.CommitID
	// mergedInto is set for GitHub's test merge of a pull request: the base branch's tip.
	mergedInto repo.CommitID
	// ofEvent says that it holds the commit that the event is about, or its test merge.
	ofEvent bool
}

func (r *run) inspectCheckout(ctx context.Context) (found checkout) {
	head, err := r.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return found
	}
	found.commit = head
	pull := r.job.Event.PullRequest
	if pull == nil {
		found.ofEvent = string(head) == r.job.SHA
		return found
	}
	if string(head) == pull.Head.SHA {
		found.ofEvent = true
	} else if parents, _ := r.repo.Parents(ctx, head); len(parents) == 2 && string(parents[1]) == pull.Head.SHA {
		found.ofEvent, found.mergedInto = true, parents[0]
	}
	return found
}

// linkable returns the commit if GitHub is sure to have it.
func (c checkout) linkable() repo.CommitID {
	if !c.ofEvent {
		return ""
	}
	return c.commit
}

// whyNotOfEvent explains a checkout that is not ofEvent.
func (c checkout) whyNotOfEvent() string {
	if c.commit == "" {
		return "the workspace is not a git checkout"
	}
	return "the checkout holds " + c.commit.Short() + ", which is not the commit that this run is for; " +
		"check the checkout step's `ref`, or if it has a `path`, set `working-directory` to that"
}

// noteWhoseFiles warns if the event is about a pull request but the checkout is not. For a comment or
// a finished workflow, actions/checkout takes the default branch unless it is given a ref.
func (r *run) noteWhoseFiles() {
	event, held := r.job.Event, string(r.checkout.commit)
	isComment := event.Issue != nil && event.Issue.PullRequest != nil
	isRun := event.WorkflowRun != nil && strings.HasPrefix(string(event.WorkflowRun.Event), string(runner.OnPullRequest)) && event.WorkflowRun.HeadSHA != held
	if held != r.job.SHA || !isComment && !isRun {
		return
	}
	branch, _ := r.job.Branch()
	r.remark(runner.Warning, fmt.Sprintf("This run checked the files of %s at %s, not those of the pull request that the `%s` event is about. "+
		"Run on `pull_request`, or give the checkout step the pull request's `ref` and set `since`.", branch, r.checkout.commit.Short(), event.Name))
	r.gaps = append(r.gaps, gap.OfRun(gap.Other, gap.ByUser, "the pull request's files were not checked"))
}

var errNotThePullRequest = errors.New("under pull_request_target the checkout is not the pull request, so none of its files would be checked; " +
	"run on pull_request, which serves forks and Dependabot too")
