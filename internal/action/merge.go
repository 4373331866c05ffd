package action

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
)

// judgeMerge returns the result for what a pull request would leave on its base: its test merge, with any repairs that were
// pushed. A branch that is sound by itself may still break its base, and commit passes nothing that check would fail.
func (r *run) judgeMerge(ctx context.Context, session *pipeline.Session, branch pipeline.Request, res result) result {
	if res.commit == "" && res.Code() != verdict.Pass {
		return res
	}
	merged, err := r.checkMerge(ctx, session, branch, res.Changes)
	switch conflict, isConflict := errors.AsType[conflictError](err); {
	case isConflict:
		r.remark(runner.Error, conflict.Error())
		res.Report = res.WithSetback(verdict.Setback{Code: verdict.Findings})
		return res
	case err != nil:
		r.remark(runner.Error, "The merge with the base could not be checked: "+err.Error()+".")
		res.Gaps = append(res.Gaps, gap.OfRun(gap.Other, gap.Retry, "the merge with the base was not checked"))
		res.Report = res.WithSetback(verdict.Setback{Code: verdict.Unfinished})
		return res
	case merged == nil:
		return res
	}
	found := merged.Found()
	if found.Code() == verdict.Findings && res.Code() == verdict.Pass {
		r.remark(runner.Notice, "The branch itself needs no further repair: these findings arise when it is merged. Bring it up to date with its base.")
	}
	if res.commit == "" {
		return result{Report: found, shown: r.checkout.linkable()}
	}
	found.Changes, found.Moves, found.Held, found.Notes = res.Changes, res.Moves, res.Held, res.Notes
	// No commit has the lines that the findings name.
	return result{Report: found, commit: res.commit}
}

// checkMerge returns nil if the merge holds nothing that the branch lacks, so that the branch's verdict is the merge's too.
func (r *run) checkMerge(ctx context.Context, session *pipeline.Session, branch pipeline.Request, pushed []plan.Change) (*pipeline.Result, error) {
	differences, err := r.repo.Changed(ctx, branch.Head, branch.Merged)
	if err != nil || len(differences) == 0 {
		return nil, err
	}
	files := map[string][]byte{}
	for _, change := range pushed {
		files[change.Path] = change.After
		if !slices.Contains(differences, change.Path) {
			continue
		}
		theirs, err := branch.Merged.ReadFile(change.Path)
		content, isClean := repo.MergeText(change.Before, change.After, theirs)
		if err != nil || !isClean {
			return nil, conflictError(change.Path)
		}
		files[change.Path] = content
	}
	request, err := r.againstBaseOfMerge(ctx, pipeline.Request{Head: branch.Merged.With(files)})
	if err != nil {
		return nil, err
	}
	return session.Run(ctx, request)
}

// againstBaseOfMerge is against for the test merge, whatever the workspace holds.
func (r *run) againstBaseOfMerge(ctx context.Context, request pipeline.Request) (pipeline.Request, error) {
	if r.checkout.mergedInto != "" || r.options.Since != "" {
		return r.against(ctx, request, r.checkout.commit), nil
	}
	parents, err := r.repo.Parents(ctx, repo.CommitID(r.job.SHA))
	if err != nil || len(parents) == 0 {
		return request, cmp.Or(err, errors.New("the test merge has no parent"))
	}
	request.Since = parents[0].Short()
	request.Base, err = r.snapshot(ctx, parents[0])
	return request, err
}

// conflictError names a file that both the pushed repair and the base have changed.
type conflictError string

func (e conflictError) Error() string {
	return "The base has changed " + string(e) + " too, in a way that conflicts with the repair. Bring the branch up to date with its base."
}
