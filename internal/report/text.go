package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
)

// Style says how text is shown.
type Style struct {
	// Colour is for a terminal.
	Colour bool
	Location
}

// colour is a parameter of the terminal's "select graphic rendition".
type colour string

const (
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "1;31"
	green  colour = "32"
	yellow colour = "1;33"
	blue   colour = "1;34"
)

// paint shows text, which may come from anywhere, as text and in a colour.
func (s Style) paint(c colour, text string) string {
	text = safetext.Inert(text)
	if !s.Colour || c == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

func colourOf(severity rules.Severity) colour {
	return [...]colour{rules.Off: green, rules.Notice: blue, rules.Warning: yellow, rules.Error: red}[severity]
}

// Text writes the report for people: the dependencies that change, the files that changed, the findings, and a tally.
func Text(w io.Writer, r Report, style Style) error {
	out := bufio.NewWriter(w)
	if style.writeDependencies(out, r, true) {
		fmt.Fprintln(out)
	}
	if !r.DryRun {
		for _, change := range r.Changes {
			style.writeChange(out, change)
		}
	}
	findings, firstExisting := r.ranked()
	causes := byCause(findings)
	for _, f := range causes {
		style.writeFinding(out, f)
	}
	const screenful = 10
	if len(causes) > screenful {
		style.writeCountsByRule(out, findings[:firstExisting])
	}
	style.writeMoves(out, r)
	style.writeTally(out, r)
	if lead, reasons := mergeLine(r); lead != "" && len(r.Dependencies) > 0 {
		fmt.Fprintln(out, style.paint(bold, lead), safetext.Inert(reasons))
	}
	return out.Flush()
}

// writeCountsByRule sums up a report whose start has scrolled away.
func (s Style) writeCountsByRule(out io.Writer, fresh []rules.Finding) {
	if len(fresh) > 0 {
		s.writeTable(out, []string{"RULE", "SEVERITY", "FINDINGS"}, each(groupByRule(fresh), func(group []rules.Finding) []textCell {
			f := group[0]
			return []textCell{{text: strings.TrimSuffix(string(f.Rule)+": "+f.Urgent, ": ")}, {f.Severity.String(), colourOf(f.Severity)}, {text: thousands(len(group))}}
		}))
	}
}

func (s Style) writeChange(out io.Writer, change plan.Change) {
	verb := "updated"
	if change.Before == nil {
		verb = "created"
	}
	fmt.Fprintf(out, "%s %s\n", s.paint(green, verb), s.paint(bold, s.Path(change.Path)))
	for _, step := range change.Steps {
		fmt.Fprintf(out, "    %s\n", safetext.Inert(step))
	}
	fmt.Fprintln(out)
}

func (s Style) writeFinding(out io.Writer, f rules.Finding) {
	f.Pos, f.Roots = s.pos(f.Pos), s.paths(f.Roots)
	if !f.Pos.IsZero() {
		fmt.Fprint(out, s.paint(bold, f.Pos.String()+":"), " ")
	}
	label := s.paint(colourOf(f.Severity), f.Severity.String()+":")
	if f.Existing {
		label = s.paint(faint, "existing "+f.Severity.String()+":")
	}
	fmt.Fprintf(out, "%s %s %s\n", label, safetext.Inert(f.Message), s.paint(faint, "["+string(f.Rule)+"]"))
	if f.Quote != "" {
		fmt.Fprintf(out, "  %s %s\n", s.paint(faint, strconv.Itoa(f.Pos.Line)+" |"), safetext.Inert(f.Quote))
	}
	for _, related := range f.Related {
		fmt.Fprintf(out, "    %s\n", safetext.Inert(s.pos(related.Pos).String()+": "+related.Message))
	}
	named := rootsNamed
	if f.Severity == rules.Error {
		named = len(f.Roots)
	}
	for _, line := range explain(f, named) {
		fmt.Fprintf(out, "    %s\n", safetext.Inert(line))
	}
	fmt.Fprintln(out)
}

// writeTally ends a report with its notes, its counts and the next step.
func (s Style) writeTally(out io.Writer, r Report) {
	s.writeNotes(out, r)
	v := headlineOf(r)
	if v.inDoubt {
		v.worst = rules.Warning
	}
	line := []string{s.paint(colourOf(v.worst), v.lead) + v.rest}
	if r.DryRun {
		line = append(line, "Without --dry-run, "+english.Plural(len(r.Changes), "file", "")+" would change.")
	}
	if fixable := r.Tally().Fixable; fixable > 0 {
		line = append(line, fmt.Sprintf("`%s` repairs %s.", safetext.Inert(r.FixCommand), thousands(fixable)))
	}
	if slices.ContainsFunc(r.Findings, func(f rules.Finding) bool { return f.Shortfall > 0 && !f.Existing }) {
		line = append(line, "Where the registry answers, fix also adds the missing platforms.")
	}
	fmt.Fprintln(out, strings.Join(line, " "))
}

func (s Style) writeNotes(out io.Writer, r Report) {
	for _, note := range r.Notes {
		fmt.Fprintf(out, "%s %s\n", s.paint(faint, "note:"), safetext.Inert(note))
	}
	for _, cause := range r.Gaps.Lines() {
		fmt.Fprintf(out, "%s %s\n", s.paint(yellow, "incomplete:"), safetext.Inert(cause))
	}
}
