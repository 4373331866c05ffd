package publish

import (
	"errors"
	"strings"

	"github.com/org/lock-guard/internal/actions"
	"github.com/org/lock-guard/internal/forge"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/worktree"
)

// withhold is the result when repairs are not delivered: the findings stand, and the patch is shown.
func (r *run) withhold(verdict *pipeline.Verdict, judged worktree.CommitID, obstacle error) result {
	res := result{Outcome: verdict.Found(), shown: judged}
	_, fromGitHub := errors.AsType[*forge.Fault](obstacle)
	if len(verdict.Changes()) == 0 && !fromGitHub {
		return res
	}
	var patch strings.Builder
	if report.Diff(&patch, verdict.Changes()) == nil {
		res.patch = r.secrets.hide(patch.String())
	}
	level, code := r.weigh(obstacle)
	if res.Code == pipeline.Pass || code == pipeline.Usage {
		res.Code = code
	}
	lead := "Nothing was pushed: "
	switch {
	case r.options.Mode == options.ModePullRequest && fromGitHub:
		lead = "The pull request could not be opened or brought up to date: "
	case forge.Is(obstacle, forge.Unavailable):
		lead = "GitHub confirmed no commit: "
	}
	r.say(level, lead+explain(obstacle)+".")
	return res
}

// weigh says how loudly an obstacle is told, and how it ends a run that would pass.
func (r *run) weigh(obstacle error) (actions.Level, pipeline.ExitCode) {
	inSetup := errors.As(obstacle, new(setupError)) || forge.Is(obstacle, forge.Denied) || forge.Is(obstacle, forge.Protected)
	switch {
	case errors.As(obstacle, new(refusal)), forge.Is(obstacle, forge.Moved):
		return actions.Notice, pipeline.Pass
	case r.options.Mode == options.ModeCommit && inSetup:
		return actions.Warning, pipeline.Pass
	case inSetup, forge.Is(obstacle, forge.Unauthenticated):
		// Nobody reads a scheduled run that is green.
		return actions.Error, pipeline.Usage
	}
	return actions.Error, pipeline.Unfinished
}

// explain adds the next step to what went wrong with a call of the API.
func explain(err error) string {
	fault, ok := errors.AsType[*forge.Fault](err)
	switch {
	case !ok:
		return err.Error()
	case fault.Kind == forge.Moved:
		return "the branch has moved since it was read, and was left as it is; the next run will see its new head"
	case fault.Kind == forge.Denied && strings.Contains(fault.Cause, "not permitted to create"):
		return err.Error() + `; switch on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General`
	case fault.Kind == forge.Denied:
		return "the token lacks `" + fault.Permission + "`; add it to the job's `permissions` (" + err.Error() + ")"
	case fault.Kind == forge.Protected:
		return err.Error() + "; a rule of the repository keeps this token from writing there"
	case fault.Kind == forge.Unauthenticated:
		return err.Error() + "; check `github-token`"
	case fault.Kind == forge.Limited, fault.Kind == forge.Unavailable:
		return err.Error() + "; run the job again later"
	}
	return err.Error()
}
