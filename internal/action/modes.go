package action

import (
	"context"
	"errors"
	"strings"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
)

// act judges what the mode is about, and delivers the repairs.
func (r *run) act(ctx context.Context, session *pipeline.Session) (result, error) {
	if mode := r.options.Mode; mode == options.ModeCommit || mode == options.ModePullRequest {
		return r.actOnBranch(ctx, session)
	}
	analysis, err := r.analyseWorkspace(ctx, session)
	if err != nil {
		return result{}, err
	}
	if len(analysis.Changes()) == 0 {
		return result{Outcome: analysis.Found(), shown: r.checkout.linkable()}, nil
	}
	if err := analysis.Write(); err != nil {
		for line := range strings.Lines(err.Error()) {
			r.remark(runner.Error, strings.TrimSpace(line))
		}
	}
	return result{Outcome: analysis.Repaired()}, nil
}

func (r *run) analyseWorkspace(ctx context.Context, session *pipeline.Session) (*pipeline.Analysis, error) {
	request := pipeline.Request{Head: session.Working(), Repair: r.options.Mode != options.ModeCheck, Unattended: r.options.Mode == options.ModeCommit}
	return session.Analyse(ctx, r.against(ctx, request, r.checkout.commit))
}

// actOnBranch judges the branch's own head commit. The workspace may be a test
// merge, or changed by earlier steps, and nothing of that belongs in a commit.
func (r *run) actOnBranch(ctx context.Context, session *pipeline.Session) (result, error) {
	request := pipeline.Request{Repair: true}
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
		analysis, err := r.analyseWorkspace(ctx, session)
		if err != nil {
			return result{}, err
		}
		return r.undelivered(analysis, r.checkout.linkable(), cause), nil
	}

	deliver := r.keepPullRequest
	if r.options.Mode == options.ModeCommit {
		request.Unattended = true
		deliver, request = r.commit, r.against(ctx, request, to.head)
	} else if since := r.options.Since; since != "" && since != options.SinceNone {
		r.remark(runner.Notice, "`since` was not used: the pull request holds the repairs of every root.")
	}
	analysis, err := session.Analyse(ctx, request)
	if err != nil {
		return result{}, err
	}
	if analysis.CutShort() {
		return r.undelivered(analysis, to.head, errors.New("the run was cut short")), nil
	}
	res, err := deliver(ctx, to, analysis)
	if err != nil {
		return r.undelivered(analysis, to.head, err), nil
	}
	if res.Code == pipeline.Pass && res.commit == "" && r.checkout.mergedInto != "" {
		return r.analyseMerge(ctx, session)
	}
	return res, nil
}

// analyseMerge checks the test merge of a branch that needs no repair, but may still
// break its base. So commit passes nothing that check would fail.
func (r *run) analyseMerge(ctx context.Context, session *pipeline.Session) (result, error) {
	analysis, err := session.Analyse(ctx, r.against(ctx, pipeline.Request{Head: session.Working()}, r.checkout.commit))
	if err != nil {
		return result{}, err
	}
	found := analysis.Found()
	if found.Code == pipeline.Findings {
		r.remark(runner.Notice, "The branch itself needs no repair: these findings arise when it is merged. Bring it up to date with its base.")
	}
	return result{Outcome: found, shown: r.checkout.commit}, nil
}
