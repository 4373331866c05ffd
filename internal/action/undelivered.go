package action

import (
	"errors"
	"strings"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
)

// undelivered is the result when repairs are not delivered: the findings stand, and the patch is shown.
func (r *run) undelivered(checked *pipeline.Result, analysed repo.CommitID, cause error) result {
	res := result{Report: checked.Found(), shown: analysed}
	_, fromGitHub := errors.AsType[*github.Error](cause)
	if len(checked.Changes()) == 0 && !fromGitHub {
		return res
	}
	var patch strings.Builder
	if report.Diff(&patch, checked.Changes()) == nil {
		res.patch = r.secrets.hide(patch.String())
	}
	level, code := r.classify(cause)
	if code != verdict.Pass {
		// As on the command line, a run that lacks its base fails on its findings first.
		res.Report = res.WithSetback(verdict.Setback{Code: code, Decisive: !errors.Is(cause, errNoBase)})
	}
	lead := "Nothing was pushed: "
	switch {
	case r.options.Mode == options.ModePullRequest && fromGitHub:
		lead = "The pull request could not be opened or brought up to date: "
	case github.Is(cause, github.Unavailable):
		lead = "GitHub confirmed no commit: "
	}
	r.remark(level, lead+explain(cause)+".")
	return res
}

// classify says at what level the cause of an undelivered repair is reported, and how it ends the run. Pass leaves that to the findings.
func (r *run) classify(cause error) (runner.Level, verdict.ExitCode) {
	inSetup := errors.As(cause, new(setupError)) || github.Is(cause, github.Denied, github.WorkflowsDenied, github.Protected, github.Blocked, github.ModeLost)
	switch {
	case errors.As(cause, new(refusal)), github.Is(cause, github.Moved, github.Queued):
		return runner.Notice, verdict.Pass
	case r.options.Mode == options.ModeCommit && inSetup:
		return runner.Warning, verdict.Pass
	case inSetup, github.Is(cause, github.Unauthenticated):
		// Nobody reads a scheduled run that is green.
		return runner.Error, verdict.Usage
	}
	return runner.Error, verdict.Unfinished
}

// explain adds the next step to what went wrong with a call of the API.
func explain(err error) string {
	apiErr, ok := errors.AsType[*github.Error](err)
	switch {
	case !ok:
		return err.Error()
	case apiErr.Kind == github.Moved:
		return "the branch has moved since it was read, and was left as it is; the next run will see its new head"
	case apiErr.Kind == github.Queued:
		return "the pull request is in the merge queue, and its branch cannot be changed until it leaves"
	case apiErr.Kind == github.Denied && strings.Contains(apiErr.Cause, "not permitted to create"):
		return err.Error() + `; switch on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General`
	case apiErr.Kind == github.Denied:
		return "the token lacks `" + apiErr.Permission + "`; add it to the job's `permissions` (" + err.Error() + ")"
	case apiErr.Kind == github.WorkflowsDenied:
		return err.Error() + "; without `workflows: write`, a token may point a branch only at workflow files that some branch has now, " +
			"and they have changed since this run's commit; start a new run (a re-run keeps the old commit), or give `github-token` a GitHub App's token with that permission, " +
			"which `set` needs to move a pin in a workflow"
	case apiErr.Kind == github.Blocked:
		return err.Error() + ", since no branch's name may be a folder of another's; rename or delete it"
	case apiErr.Kind == github.ModeLost:
		return err.Error() + ", and with this token GitHub signs no commit that keeps the bit; " +
			"clear it with `git update-index --chmod=-x`, or use the default token or a GitHub App's token"
	case apiErr.Kind == github.Protected:
		return err.Error() + "; a rule of the repository keeps this token from writing there"
	case apiErr.Kind == github.Unauthenticated:
		return err.Error() + "; check `github-token`"
	case apiErr.Kind == github.Limited, apiErr.Kind == github.Unavailable:
		return err.Error() + "; run the job again later"
	}
	return err.Error()
}
