package report

import (
	"bufio"
	"fmt"
	"io"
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
	// Whole lifts the limit on a report's length.
	Whole bool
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
	style.writeFindings(out, r)
	style.writeMoves(out, r)
	style.writeTally(out, r)
	if lead, reasons := mergeLine(r); lead != "" && len(r.Dependencies) > 0 {
		fmt.Fprintln(out, style.paint(bold, lead), safetext.Inert(reasons))
	}
	return out.Flush()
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
	proved, further := r.nextSteps()
	steps := safetext.Inert(strings.TrimSpace(proved + " " + strings.Join(further, " ")))
	hint := r.platformsHint()
	if hint == "" && len(further) == 0 {
		fmt.Fprintln(out, strings.TrimSpace(strings.Join(append(line, steps), " ")))
		return
	}
	for _, text := range []string{strings.Join(line, " "), hint, steps} {
		if text != "" {
			fmt.Fprintln(out, text)
		}
	}
}

func (s Style) writeNotes(out io.Writer, r Report) {
	for _, note := range r.Notes {
		fmt.Fprintf(out, "%s %s\n", s.paint(faint, "note:"), safetext.Inert(note))
	}
	for _, cause := range r.Gaps.Lines() {
		fmt.Fprintf(out, "%s %s\n", s.paint(yellow, "incomplete:"), safetext.Inert(cause))
	}
}
