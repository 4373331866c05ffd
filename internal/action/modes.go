package action

import (
	"context"
	"errors"
	"strings"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
)

// act judges what the mode is about, and delivers the repairs.
func (r *run) act(ctx context.Context, session *pipeline.Session) (result, error) {
	if r.writesToBranch() {
		return r.actOnBranch(ctx, session)
	}
	checked, err := r.analyseWorkspace(ctx, session)
	if err != nil {
		return result{}, err
	}
	if len(checked.Changes()) == 0 {
		return result{Report: checked.Found(), shown: r.checkout.linkable()}, nil
	}
	written, err := checked.Write()
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			r.remark(runner.Error, strings.TrimSpace(line))
		}
	}
	return result{Report: written}, nil
}

func (r *run) writesToBranch() bool {
	return r.options.Mode == options.ModeCommit || r.options.Mode == options.ModePullRequest
}

func (r *run) analyseWorkspace(ctx context.Context, session *pipeline.Session) (*pipeline.Result, error) {
	request := pipeline.Request{Head: session.Working()}
	if r.options.Mode != options.ModeCheck {
		request.Purpose = pipeline.ToRepair
	}
	if r.options.Mode == options.ModeCommit {
		request.Old = permit.MendOldHashes
	}
	return session.Run(ctx, r.against(ctx, request, r.checkout.commit))
}

// actOnBranch judges the branch's own head commit. The workspace may be a test
// merge, or changed by earlier steps, and nothing of that belongs in a commit.
func (r *run) actOnBranch(ctx context.Context, session *pipeline.Session) (result, error) {
	request := pipeline.Request{Purpose: pipeline.ToRepair}
	to, cause := r.destination()
	if cause == nil {
		to.files, cause = r.snapshot(ctx, to.head)
		request.Head = to.files
	}
	if cause == nil {
		// The branch may be older than the configuration file that its base has, and by which it will be judged.
		request.Merged, cause = r.testMerge(ctx)
	}
	if cause != nil {
		checked, err := r.analyseWorkspace(ctx, session)
		if err != nil {
			return result{}, err
		}
		return r.undelivered(checked, r.checkout.linkable(), cause), nil
	}

	deliver := r.keepPullRequest
	if r.options.Mode == options.ModeCommit {
		request.Old = permit.MendOldHashes
		deliver, request = r.commit, r.against(ctx, request, to.head)
	} else if since := r.options.Since; since != "" && since != options.SinceNone {
		r.remark(runner.Notice, "`since` was not used: the pull request holds the repairs of every root.")
	}
	checked, err := session.Run(ctx, request)
	if err != nil {
		return result{}, err
	}
	if checked.CutShort() {
		return r.undelivered(checked, to.head, errors.New("the run was cut short")), nil
	}
	res, err := deliver(ctx, to, checked)
	if err != nil {
		return r.undelivered(checked, to.head, err), nil
	}
	if request.Merged == nil || r.options.Mode != options.ModeCommit {
		return res, nil
	}
	return r.judgeMerge(ctx, session, request, res), nil
}
