package action

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/safetext"
)

// publish reports the result in every place that the inputs ask for.
func (r *run) publish(ctx context.Context, res result) verdict.ExitCode {
	res.Gaps = slices.Concat(r.gaps, res.Gaps)
	res.Report = r.secrets.hideInReport(res.Report)
	if r.options.SARIFFile != "" {
		if err := r.writeSARIF(res.Report); err != nil {
			r.remark(runner.Error, "`sarif-file` could not be written: "+err.Error()+".")
			res.Report = res.WithSetback(unwritten)
		}
	}
	if r.comments() && ctx.Err() == nil {
		r.comment(ctx, res)
	}
	logErr := report.Text(r.config.Stdout, res.Report, report.Style{Whole: true})
	return r.finish(res, r.page(res, runner.MaxSummaryBytes).Render(res.Report), logErr)
}

// fail ends a run that has no result.
func (r *run) fail(err error, code verdict.ExitCode) verdict.ExitCode {
	r.remark(runner.Error, err.Error())
	return r.finish(unchecked(code), report.Failure(r.secrets.hide(err.Error())), nil)
}

// skip ends a run that has nothing to check.
func (r *run) skip(reason string) verdict.ExitCode {
	text := "Nothing was checked: " + reason + "."
	_, logErr := fmt.Fprintln(r.config.Stdout, text)
	return r.finish(unchecked(verdict.Pass), text+"\n", logErr)
}

func unchecked(code verdict.ExitCode) result {
	var res result
	res.Gaps = gap.List{gap.OfRun(gap.Other, gap.ByUser, "nothing was checked")}
	res.Setbacks = []verdict.Setback{{Code: code, Decisive: code != verdict.Pass}}
	return res
}

func (r *run) finish(res result, summary string, logErr error) verdict.ExitCode {
	env := r.config.Env
	err := errors.Join(logErr, r.annotate(res.Report), runner.AddSummary(env, summary), runner.SetOutputs(env, outputsOf(res)))
	if err != nil {
		fmt.Fprintln(r.config.Stderr, safetext.Inert("lock-guard: "+err.Error()))
		return res.WithSetback(unwritten).Code()
	}
	return res.Code()
}

// unwritten is the setback of a run that could not write a file.
var unwritten = verdict.Setback{Code: verdict.Unfinished, Decisive: true}

// annotate writes no more annotations than GitHub shows: the log has every finding already.
func (r *run) annotate(rep report.Report) error {
	var all []runner.Annotation
	for _, remark := range r.remarks {
		all = append(all, runner.Annotation{Level: remark.level, Title: "lock-guard", Lines: []string{strings.TrimSpace(remark.Text + " " + remark.URL)}})
	}
	written := map[runner.Level]int{}
	for _, annotation := range append(all, annotationsOf(rep)...) {
		if written[annotation.Level]++; written[annotation.Level] > runner.AnnotationsPerLevel {
			continue
		}
		if err := runner.Annotate(r.config.Stdout, annotation); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) page(res result, limit int) report.Page {
	page := report.Page{Limit: limit, Patch: res.patch}
	for _, remark := range r.remarks {
		page.Remarks = append(page.Remarks, remark.Remark)
	}
	if res.shown != "" {
		page.BlobURL = r.repositoryURL() + "/blob/" + string(res.shown)
	}
	return page
}

func (r *run) comments() bool { return r.options.Comment && r.job.Event.PullRequest != nil }

// startListing looks for the run's comment while the check runs. It returns nil if there is to be none, and in a
// mode that writes to a branch, since its push starts another run that comments too.
func (r *run) startListing(ctx context.Context) *github.Listing {
	if !r.comments() || r.writesToBranch() {
		return nil
	}
	api, err := r.github()
	if err != nil {
		return nil
	}
	return api.StartListing(ctx, r.job.Event.PullRequest.Number, r.commentMarker())
}

// comment never changes the exit code, since the result is also in the log and the summary.
func (r *run) comment(ctx context.Context, res result) {
	pull, marker := r.job.Event.PullRequest, r.commentMarker()
	page := r.page(res, github.MaxBodyBytes-len(marker)-1)
	page.RunURL = r.job.RunURL()
	api, err := r.github()
	if err == nil {
		err = api.KeepComment(ctx, pull.Number, github.Sticky{
			Listing: r.listing, Marker: marker, Text: page.Render(res.Report), OnlyUpdate: len(res.NewFindings())+len(res.Changes)+len(res.Dependencies) == 0,
		})
	}
	switch {
	case github.Is(err, github.Denied) && pull.FromFork():
		r.remark(runner.Notice, "No comment was made: a fork's pull request gets no token with `pull-requests: write`.")
	case err != nil:
		r.remark(runner.Warning, "No comment was made: "+explain(err)+".")
	}
}

// commentMarker gives each job, and each leg of a matrix over folders or engines, a comment of its own.
func (r *run) commentMarker() string {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", r.job.Workflow, r.job.ID, r.options.WorkingDirectory, r.options.Globs, r.options.Engine))
	return fmt.Sprintf("<!-- lock-guard %x -->", key[:6])
}

func outputsOf(res result) []runner.Output {
	roots, changed := []string{}, []string{}
	for _, root := range res.Roots {
		roots = append(roots, root.Path)
	}
	for _, change := range res.Changes {
		changed = append(changed, change.Path)
	}
	asJSON := func(list []string) string {
		// A list of strings always encodes.
		encoded, _ := json.Marshal(list)
		return string(encoded)
	}
	tally := res.Tally()
	return []runner.Output{
		{Name: "errors", Value: strconv.Itoa(tally.Errors)},
		{Name: "warnings", Value: strconv.Itoa(tally.Warnings)},
		{Name: "changed-files", Value: asJSON(changed)},
		{Name: "commit-sha", Value: res.commit},
		{Name: "pull-request-url", Value: res.pullURL},
		{Name: "roots", Value: asJSON(roots)},
		{Name: "dependency-changes", Value: report.DependencyList(res.Report)},
		{Name: "max-bump", Value: string(res.MaxStep())},
		{Name: "complete", Value: strconv.FormatBool(res.Gaps.Complete())},
		{Name: "safe-to-merge", Value: strconv.FormatBool(res.SafeToMerge())},
	}
}
