package action

import (
	"errors"
	"strings"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
)

// withhold is the result when repairs are not delivered: the findings stand, and the patch is shown.
func (r *run) withhold(verdict *pipeline.Verdict, judged repo.CommitID, obstacle error) result {
	res := result{Outcome: verdict.Found(), shown: judged}
	_, fromGitHub := errors.AsType[*github.Error](obstacle)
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
	case github.Is(obstacle, github.Unavailable):
		lead = "GitHub confirmed no commit: "
	}
	r.say(level, lead+explain(obstacle)+".")
	return res
}

// weigh says how loudly an obstacle is told, and how it ends a run that would pass.
func (r *run) weigh(obstacle error) (runner.Level, pipeline.ExitCode) {
	inSetup := errors.As(obstacle, new(setupError)) || github.Is(obstacle, github.Denied) || github.Is(obstacle, github.Protected)
	switch {
	case errors.As(obstacle, new(refusal)), github.Is(obstacle, github.Moved):
		return runner.Notice, pipeline.Pass
	case r.options.Mode == options.ModeCommit && inSetup:
		return runner.Warning, pipeline.Pass
	case inSetup, github.Is(obstacle, github.Unauthenticated):
		// Nobody reads a scheduled run that is green.
		return runner.Error, pipeline.Usage
	}
	return runner.Error, pipeline.Unfinished
}

// explain adds the next step to what went wrong with a call of the API.
func explain(err error) string {
	fault, ok := errors.AsType[*github.Error](err)
	switch {
	case !ok:
		return err.Error()
	case fault.Kind == github.Moved:
		return "the branch has moved since it was read, and was left as it is; the next run will see its new head"
	case fault.Kind == github.Denied && strings.Contains(fault.Cause, "not permitted to create"):
		return err.Error() + `; switch on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General`
	case fault.Kind == github.Denied:
		return "the token lacks `" + fault.Permission + "`; add it to the job's `permissions` (" + err.Error() + ")"
	case fault.Kind == github.Protected:
		return err.Error() + "; a rule of the repository keeps this token from writing there"
	case fault.Kind == github.Unauthenticated:
		return err.Error() + "; check `github-token`"
	case fault.Kind == github.Limited, fault.Kind == github.Unavailable:
		return err.Error() + "; run the job again later"
	}
	return err.Error()
}
