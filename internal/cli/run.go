package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/org/lock-guard/docs"
	"github.com/org/lock-guard/internal/action"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/report/progress"
)

func (c *cli) check(ctx context.Context, o options.Options, paths []string) error {
	if o.Format == options.GitLab && hasBase(o) {
		return &pipeline.UsageError{Err: errors.New("--format gitlab: GitLab compares whole reports, and would call the findings of unchanged roots fixed; leave out --since")}
	}
	return c.judge(ctx, o, paths, pipeline.Request{}, (*pipeline.Result).Found)
}

func (c *cli) fix(ctx context.Context, o options.Options, paths []string, dryRun bool) error {
	if o.Format == options.GitLab {
		return &pipeline.UsageError{Err: errors.New("--format gitlab: GitLab would call findings fixed that the commit still has; write the report with `lock-guard check`")}
	}
	return c.judge(ctx, o, paths, pipeline.Request{Purpose: pipeline.ToRepair}, func(checked *pipeline.Result) report.Report {
		if checked.LacksBase() && len(checked.Changes()) > 0 {
			checked.Note("nothing was repaired, since it is unknown which roots changed; run `git fetch`, or leave out --since to repair every root")
			return checked.Found().WithSetback(verdict.Setback{Code: verdict.Unfinished})
		}
		if dryRun {
			repaired := checked.Repaired()
			repaired.DryRun = true
			return repaired
		}
		written, err := checked.Write()
		if err != nil {
			c.printError(err)
		}
		return written
	})
}

// judge prints the report on a result. A run that is cut short has a report, however early it ends.
func (c *cli) judge(ctx context.Context, o options.Options, paths []string, request pipeline.Request, conclude func(*pipeline.Result) report.Report) error {
	analysed := false
	err := c.analyse(ctx, o, paths, (*pipeline.Session).RunOrHook, request, func(checked *pipeline.Result) error {
		analysed = true
		return c.print(o.Format, conclude(checked))
	})
	if !analysed && pipeline.IsCutShort(ctx, err) {
		return c.print(o.Format, pipeline.Unopened(err))
	}
	return err
}

func (c *cli) diff(ctx context.Context, o options.Options, paths []string) error {
	write := map[options.Format]func(report.Report) error{
		options.Text:     func(r report.Report) error { return report.DependenciesText(c.Stdout, r, c.style()) },
		options.Markdown: func(r report.Report) error { return report.DependenciesMarkdown(c.Stdout, r) },
		options.JSON:     func(r report.Report) error { return report.DependenciesJSON(c.Stdout, r) },
	}[o.Format]
	return c.inSession(ctx, o, paths, nil, func(session *pipeline.Session) error {
		base, err := session.BaseAt(ctx, cmp.Or(o.Since, "HEAD"))
		if pipeline.IsCutShort(ctx, err) {
			return err
		} else if err != nil {
			return &pipeline.UsageError{Err: fmt.Errorf("diff needs a commit to compare with: %w", err)}
		}
		described, err := session.Diff(ctx, base)
		if err != nil {
			return err
		}
		c.code = described.Code()
		return write(described)
	})
}

func (c *cli) status(ctx context.Context, o options.Options, paths []string, outdated bool) error {
	request := pipeline.Request{Purpose: pipeline.ToShow}
	if outdated {
		request.Purpose = pipeline.ToShowNewest
	}
	return c.analyse(ctx, o, paths, (*pipeline.Session).Run, request, func(checked *pipeline.Result) error {
		if checked.CutShort() {
			c.code = verdict.Unfinished
		}
		if o.Format == options.JSON {
			return report.StatusJSON(c.Stdout, checked.Found())
		}
		return report.Status(c.Stdout, checked.Found(), c.style())
	})
}

func (c *cli) roots(ctx context.Context, o options.Options, paths []string, all bool) error {
	return c.inSession(ctx, o, paths, nil, func(session *pipeline.Session) error {
		base, note := baseOf(ctx, session, o)
		if note != "" {
			c.printError(errors.New(note))
		}
		layout, err := session.Layout(ctx, base)
		switch {
		case err != nil:
			return err
		case o.Format == options.JSON:
			return report.RootsJSON(c.Stdout, layout, all)
		}
		return report.Roots(c.Stdout, layout, all, c.style())
	})
}

func (c *cli) rules(_ context.Context, o options.Options, args []string) error {
	shown, page := rules.All(), ""
	if len(args) > 0 {
		id, err := options.ParseRuleID(args[0])
		if err != nil {
			return &pipeline.UsageError{Err: err}
		}
		shown, page = []rules.Rule{id.Rule()}, docs.Rule(string(id))
	}
	switch {
	case o.Format == options.JSON:
		return report.RulesJSON(c.Stdout, shown, page)
	case page != "":
		_, err := fmt.Fprintf(c.Stdout, "%s\n\n%s\n", shown[0].ID, page)
		return err
	}
	return report.Rules(c.Stdout, shown, c.style())
}

func (c *cli) why(ctx context.Context, o options.Options, args []string) error {
	return c.inSession(ctx, o, args[1:], nil, func(session *pipeline.Session) error {
		answer, code, err := session.Why(ctx, args[0])
		if c.code = code; err != nil {
			return err
		}
		if o.Format == options.JSON {
			return report.WhyJSON(c.Stdout, answer)
		}
		return report.WhyText(c.Stdout, answer, c.style())
	})
}

func (c *cli) inSession(ctx context.Context, o options.Options, paths []string, progress func(registry.Progress), use func(*pipeline.Session) error) error {
	session, err := pipeline.Open(ctx, pipeline.Config{
		Options: o, Env: c.Env, Dir: c.Dir, Paths: paths, Version: c.Version,
		CacheHome: cacheHome(c.Env), TrustMachine: true, Engines: enginesOn(c.Env["PATH"]), Progress: progress,
	})
	if err != nil {
		return err
	}
	// The system resolves ".." from where a link leads. A folder that has gone leaves every path absolute.
	dir, _ := filepath.EvalSymlinks(c.Dir)
	c.location = report.Location{Top: session.Repo().Top(), Dir: dir}
	return errors.Join(use(session), session.Close())
}

// analyser is a method of a session that makes a result.
type analyser func(*pipeline.Session, context.Context, pipeline.Request) (*pipeline.Result, error)

// analyse hands the result for the working tree to use.
func (c *cli) analyse(ctx context.Context, o options.Options, paths []string, run analyser, request pipeline.Request, use func(*pipeline.Result) error) error {
	width, _ := c.terminalWidth(c.Stderr)
	if o.Verbose {
		// A line that is rewritten in place would garble the log.
		width = 0
	}
	downloads := progress.New(c.Stderr, width)
	return c.inSession(ctx, o, paths, downloads.Update, func(session *pipeline.Session) error {
		base, note := baseOf(ctx, session, o)
		request.Head, request.Base, request.Since, request.BaseUnread = session.Working(), base, o.Since, note != ""
		checked, err := run(session, ctx, request)
		downloads.Close()
		if err != nil {
			return err
		}
		if note != "" {
			checked.Note(note)
		}
		return use(checked)
	})
}

func hasBase(o options.Options) bool { return o.Since != "" && o.Since != options.SinceNone }

// baseOf returns the base that --since names or, if it cannot be had, a note that says so.
func baseOf(ctx context.Context, session *pipeline.Session, o options.Options) (base *repo.Snapshot, note string) {
	if !hasBase(o) {
		return nil, ""
	}
	base, err := session.BaseAt(ctx, o.Since)
	if err != nil {
		return nil, fmt.Sprintf("--since %s cannot be read, so everything is checked: %s", o.Since, err)
	}
	return base, ""
}

func (c *cli) print(format options.Format, r report.Report) error {
	c.code = r.Code()
	switch format {
	case options.JSON:
		return report.JSON(c.Stdout, r)
	case options.SARIF:
		return report.SARIF(c.Stdout, r, c.Version)
	case options.GitHub:
		return action.WriteCommands(c.Stdout, r)
	case options.GitLab:
		return report.GitLab(c.Stdout, r)
	case options.Markdown:
		return report.Markdown(c.Stdout, r)
	}
	if r.DryRun && len(r.Changes) > 0 {
		if err := report.InertDiff(c.Stdout, r.Changes, c.style()); err != nil {
			return err
		}
		fmt.Fprintln(c.Stdout)
	}
	return report.Text(c.Stdout, r, c.style())
}
