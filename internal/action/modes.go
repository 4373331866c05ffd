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
	verdict, err := r.judgeWorkspace(ctx, session)
	if err != nil {
		return result{}, err
	}
	if len(verdict.Changes()) == 0 {
		return result{Outcome: verdict.Found(), shown: r.checkout.linkable()}, nil
	}
	if err := verdict.Write(); err != nil {
		for line := range strings.Lines(err.Error()) {
			r.say(runner.Error, strings.TrimSpace(line))
		}
	}
	return result{Outcome: verdict.Mended()}, nil
}

func (r *run) judgeWorkspace(ctx context.Context, session *pipeline.Session) (*pipeline.Verdict, error) {
	return session.Judge(ctx, pipeline.Request{
		Head: session.Working(), Base: r.base(ctx, r.checkout.commit), Mend: r.options.Mode != options.ModeCheck,
	})
}

// actOnBranch judges the branch's own head commit. The workspace may be a test
// merge, or changed by earlier steps, and nothing of that belongs in a commit.
func (r *run) actOnBranch(ctx context.Context, session *pipeline.Session) (result, error) {
	request := pipeline.Request{Mend: true}
	to, obstacle := r.destination()
	if obstacle == nil {
		request.Head, obstacle = r.snapshot(ctx, to.head)
	}
	if obstacle != nil {
		verdict, err := r.judgeWorkspace(ctx, session)
		if err != nil {
			return result{}, err
		}
		return r.withhold(verdict, r.checkout.linkable(), obstacle), nil
	}

	deliver := r.propose
	if r.options.Mode == options.ModeCommit {
		deliver, request.Base = r.commit, r.base(ctx, to.head)
	} else if since := r.options.Since; since != "" && since != options.SinceNone {
		r.say(runner.Notice, "`since` was not used: the pull request holds the repairs of every root.")
	}
	verdict, err := session.Judge(ctx, request)
	if err != nil {
		return result{}, err
	}
	if verdict.CutShort() {
		return r.withhold(verdict, to.head, errors.New("the run was cut short")), nil
	}
	res, err := deliver(ctx, to, verdict)
	if err != nil {
		return r.withhold(verdict, to.head, err), nil
	}
	if res.Code == pipeline.Pass && res.commit == "" && r.checkout.mergedInto != "" {
		return r.judgeMerge(ctx, session)
	}
	return res, nil
}

// judgeMerge gives the verdict on a branch that needs no repair, but may still
// break its base. So commit passes nothing that check would fail.
func (r *run) judgeMerge(ctx context.Context, session *pipeline.Session) (result, error) {
	verdict, err := session.Judge(ctx, pipeline.Request{Head: session.Working(), Base: r.base(ctx, r.checkout.commit)})
	if err != nil {
		return result{}, err
	}
	found := verdict.Found()
	if found.Code == pipeline.Findings {
		r.say(runner.Notice, "The branch itself needs no repair: these findings arise when it is merged. Bring it up to date with its base.")
	}
	return result{Outcome: found, shown: r.checkout.commit}, nil
}
