package publish

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/actions"
	"github.com/org/lock-guard/internal/forge"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/report"
)

// tell reports the result in every place that the inputs ask for.
func (r *run) tell(ctx context.Context, res result) pipeline.ExitCode {
	res.Report = r.secrets.hideInReport(res.Report)
	if r.options.SARIFFile != "" {
		if err := r.writeSARIF(res.Report); err != nil {
			r.say(actions.Error, "`sarif-file` could not be written: "+err.Error()+".")
			res.Code = failing(res.Code)
		}
	}
	if r.options.Comment && r.job.Event.PullRequest != nil && ctx.Err() == nil {
		r.comment(ctx, res)
	}
	log := actions.NewLog(r.config.Stdout)
	logErr := errors.Join(report.Text(log, res.Report, report.Style{}), log.Close())
	return r.finish(res, r.page(res, actions.MaxSummaryBytes).Render(res.Report), logErr)
}

// fail ends a run that came to no verdict.
func (r *run) fail(err error, code pipeline.ExitCode) pipeline.ExitCode {
	r.say(actions.Error, err.Error())
	return r.finish(result{Outcome: pipeline.Outcome{Code: code}}, report.Failure(r.secrets.hide(err.Error())), nil)
}

func (r *run) finish(res result, summary string, logErr error) pipeline.ExitCode {
	env := r.config.Env
	err := errors.Join(logErr, r.annotate(res.Report), actions.AddSummary(env, summary), actions.SetOutputs(env, outputsOf(res)))
	if err != nil {
		fmt.Fprintln(r.config.Stderr, actions.Inert("lock-guard: "+err.Error()))
		return failing(res.Code)
	}
	return res.Code
}

func failing(code pipeline.ExitCode) pipeline.ExitCode {
	if code == pipeline.Pass {
		return pipeline.Unfinished
	}
	return code
}

// annotate writes no more annotations than GitHub shows: the log has every finding already.
func (r *run) annotate(rep report.Report) error {
	var all []actions.Annotation
	for _, remark := range r.remarks {
		all = append(all, actions.Annotation{Level: remark.level, Title: "lock-guard", Lines: []string{strings.TrimSpace(remark.Text + " " + remark.URL)}})
	}
	written := map[actions.Level]int{}
	for _, annotation := range append(all, report.Annotations(rep)...) {
		if written[annotation.Level]++; written[annotation.Level] > actions.AnnotationsPerLevel {
			continue
		}
		if err := actions.Annotate(r.config.Stdout, annotation); err != nil {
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

// comment never changes the verdict, which has been told elsewhere.
func (r *run) comment(ctx context.Context, res result) {
	pull, marker := r.job.Event.PullRequest, r.commentMarker()
	page := r.page(res, forge.MaxBodyBytes-len(marker)-1)
	page.RunURL = r.job.RunURL()
	github, err := r.github()
	if err == nil {
		err = github.KeepComment(ctx, pull.Number, forge.Sticky{
			Marker: marker, Text: page.Render(res.Report), OnlyUpdate: len(res.Report.Findings)+len(res.Report.Changes) == 0,
		})
	}
	switch {
	case forge.Is(err, forge.Denied) && pull.FromFork():
		r.say(actions.Notice, "No comment was made: a fork's pull request gets no token with `pull-requests: write`.")
	case err != nil:
		r.say(actions.Warning, "No comment was made: "+explain(err)+".")
	}
}

// commentMarker gives each job, and each leg of a matrix over folders or engines, a comment of its own.
func (r *run) commentMarker() string {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", r.job.Workflow, r.job.ID, r.options.WorkingDirectory, r.options.Globs, r.options.Engine))
	return fmt.Sprintf("<!-- lock-guard %x -->", key[:6])
}

func outputsOf(res result) []actions.Output {
	roots, changed := []string{}, []string{}
	for _, root := range res.Report.Roots {
		roots = append(roots, root.Path)
	}
	for _, change := range res.Report.Changes {
		changed = append(changed, change.Path)
	}
	asJSON := func(list []string) string {
		// A list of strings always encodes.
		encoded, _ := json.Marshal(list)
		return string(encoded)
	}
	tally := res.Report.Tally()
	return []actions.Output{
		{Name: "errors", Value: strconv.Itoa(tally.Errors)},
		{Name: "warnings", Value: strconv.Itoa(tally.Warnings)},
		{Name: "changed-files", Value: asJSON(changed)},
		{Name: "commit-sha", Value: res.commit},
		{Name: "pull-request-url", Value: res.pullURL},
		{Name: "roots", Value: asJSON(roots)},
	}
}
