package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
)

// GitHub writes the new findings as workflow commands, then the notes and the
// tally as lines of the log.
func GitHub(w io.Writer, r Report) error {
	var out bytes.Buffer
	for _, annotation := range Annotations(r) {
		if err := runner.Annotate(&out, annotation); err != nil {
			return err
		}
	}
	for _, line := range append(slices.Clone(r.Notes), verdictOf(r).String()) {
		fmt.Fprintln(&out, safetext.Inert(line))
	}
	_, err := out.WriteTo(w)
	return err
}

// Annotations returns one annotation for each new finding. The most important
// come first, because GitHub shows only the first few of each level.
func Annotations(r Report) []runner.Annotation {
	fresh, _ := newAndExisting(r.Findings)
	annotations := make([]runner.Annotation, len(fresh))
	for i, f := range fresh {
		lines := append([]string{f.Message}, explanationOf(f)...)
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
	return annotations
}

// newAndExisting splits findings, and puts the most important of each part first.
func newAndExisting(findings []rules.Finding) (fresh, existing []rules.Finding) {
	for _, f := range slices.SortedStableFunc(slices.Values(findings), rules.ByImportance) {
		if f.Existing {
			existing = append(existing, f)
		} else {
			fresh = append(fresh, f)
		}
	}
	return fresh, existing
}
