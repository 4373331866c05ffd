package action

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/safetext"
)

// WriteCommands is the format github. It writes the new findings as workflow commands, then the notes and the
// tally as lines of the log.
func WriteCommands(w io.Writer, r report.Report) error {
	var out bytes.Buffer
	for _, annotation := range annotationsOf(r) {
		if err := runner.Annotate(&out, annotation); err != nil {
			return err
		}
	}
	for _, line := range slices.Concat(r.Notes, r.Gaps.Lines(), []string{r.Headline()}) {
		fmt.Fprintln(&out, safetext.Inert(line))
	}
	_, err := out.WriteTo(w)
	return err
}

// annotationsOf returns one annotation for each new finding. The most important
// come first, because GitHub shows only the first few of each level.
func annotationsOf(r report.Report) []runner.Annotation {
	fresh := r.NewFindings()
	annotations := make([]runner.Annotation, len(fresh))
	for i, f := range fresh {
		lines := append([]string{f.Message}, report.Explanation(f)...)
		for _, related := range f.Related {
			lines = append(lines, related.Pos.String()+": "+related.Message)
		}
		if f.Fixable && r.FixCommand != "" {
			lines = append(lines, "To repair it, run: "+r.FixCommand)
		}
		annotations[i] = runner.Annotation{
			Level: runner.Level(f.Severity.String()),
			Title: "lock-guard: " + string(f.Rule),
			File:  f.Pos.File,
			Line:  f.Pos.Line,
			Lines: lines,
		}
	}
	var missed []runner.Annotation
	for _, h := range r.HeldCauses() {
		if h.Fails {
			lines := append([]string{h.Message}, report.Explanation(rules.Finding{Roots: h.Roots})...)
			missed = append(missed, runner.Annotation{Level: runner.Error, Title: "lock-guard: held back", File: h.Pos.File, Line: h.Pos.Line, Lines: lines})
		}
	}
	return append(missed, annotations...)
}
