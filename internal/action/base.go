package action

import (
	"context"
	"errors"
	"strings"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
)

// against returns a request with the base that the analysed commit is compared with. Without one,
// every root is checked. Failing to get it is never fatal.
func (r *run) against(ctx context.Context, request pipeline.Request, analysed repo.CommitID) pipeline.Request {
	id, err := r.baseCommit(ctx, analysed)
	if err == nil && id != "" {
		request.Since = id.Short()
		request.Base, err = r.snapshot(ctx, id)
	}
	if err != nil {
		r.remark(runner.Warning, "Every root was checked and every finding counts as new, because the base could not be had: "+err.Error()+".")
		request.BaseUnread, r.baseErr = true, err
	}
	return request
}

func (r *run) baseCommit(ctx context.Context, analysed repo.CommitID) (repo.CommitID, error) {
	since, event := r.options.Since, r.job.Event
	switch {
	case since == options.SinceNone, since == "" && event.PullRequest == nil && event.MergeGroup == nil && r.trunk() == "":
		return "", nil
	case analysed == "", since == "" && !r.checkout.ofEvent:
		return "", errors.New(r.checkout.whyNotOfEvent())
	case since != "":
		return r.mergeBase(ctx, since, analysed)
	case r.trunk() != "":
		return r.mergeBase(ctx, "origin/"+r.trunk(), analysed)
	case event.MergeGroup != nil:
		return repo.ParseCommitID(event.MergeGroup.BaseSHA)
	case r.checkout.mergedInto == "":
		return r.mergeBase(ctx, event.PullRequest.Base.SHA, analysed)
	case analysed == r.checkout.commit:
		return r.checkout.mergedInto, nil
	}
	return r.mergeBase(ctx, string(r.checkout.mergedInto), analysed)
}

// trunk returns the default branch if mode commit runs for a push to another, and else "".
// Without a base, its commit would repair every root, and not just those that the branch changes.
func (r *run) trunk() string {
	event := r.job.Event
	branch, onBranch := r.job.Branch()
	isPush := event.Name == runner.OnPush && onBranch
	if r.options.Mode != options.ModeCommit || !isPush || branch == event.Repository.DefaultBranch {
		return ""
	}
	return event.Repository.DefaultBranch
}

// mergeBase asks GitHub where a shallow checkout lacks the history to tell.
func (r *run) mergeBase(ctx context.Context, revision string, head repo.CommitID) (repo.CommitID, error) {
	if other, err := r.repo.Resolve(ctx, revision); err == nil {
		if base, err := r.repo.MergeBase(ctx, other, head); err == nil {
			return base, nil
		}
		revision = string(other)
	} else if steps, ok := strings.CutPrefix(revision, "HEAD"); ok && strings.IndexAny(steps, "~^") == 0 {
		revision = string(r.checkout.commit) + steps
	}
	api, err := r.github()
	if err != nil {
		return "", err
	}
	comparison, err := api.Compare(ctx, strings.TrimPrefix(revision, "origin/"), string(head))
	if err != nil {
		return "", err
	}
	return repo.ParseCommitID(comparison.MergeBase)
}

// snapshot returns a commit's files, fetching them if the checkout lacks them.
func (r *run) snapshot(ctx context.Context, id repo.CommitID) (*repo.Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, r.options.Timeout)
	defer cancel()
	if err := r.repo.Fetch(ctx, r.repositoryURL(), r.gitAuth(), id); err != nil {
		return nil, err
	}
	return r.repo.Commit(ctx, id)
}

// testMerge returns the files that a pull request would leave on its base, or nil if the run is for none.
func (r *run) testMerge(ctx context.Context) (*repo.Snapshot, error) {
	switch {
	case r.checkout.mergedInto != "":
		return r.snapshot(ctx, r.checkout.commit)
	case r.job.Event.Name != runner.OnPullRequest:
		return nil, nil
	}
	id, err := repo.ParseCommitID(r.job.SHA)
	if err != nil {
		return nil, err
	}
	return r.snapshot(ctx, id)
}
