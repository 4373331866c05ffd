package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// MoveLines words each row of the table of dependencies as one plain line.
func MoveLines(moves change.Summary) []string { return Location{}.moveLines(moves) }

func (l Location) moveLines(moves change.Summary) []string {
	plain := func(text string) string { return text }
	return each(dependencyRows(moves), func(row dependencyRow) string {
		row.Roots = l.paths(row.Roots)
		step := ""
		if row.step() != "" {
			step = " (" + row.step() + ")"
		}
		return fmt.Sprintf("%s %s%s in %s", row.Source.Short(), row.describe(plain, plain), step, row.where())
	})
}

func (row dependencyRow) where() string {
	if len(row.Roots) == 1 {
		return row.Roots[0]
	}
	return english.Plural(len(row.Roots), "root", "")
}

// MovesTitle names the riskiest moves in a few words that start with a verb. It is empty if no version changes.
func MovesTitle(moves change.Summary) string {
	const room = 60
	var title, lastVerb string
	rows := dependencyRows(moves)
	for i, row := range rows {
		verb, what := "move", row.Source.Short()+" to "+row.To
		switch {
		case row.Type == change.Added:
			verb, what = "lock", row.Source.Short()+" "+row.To
		case row.Type == change.Removed:
			verb, what = "drop", row.Source.Short()
		case row.isLarge():
			what += " (" + row.step() + ")"
		}
		if verb != lastVerb {
			what, lastVerb = verb+" "+what, verb
		}
		if i > 0 && len(title)+len(what) > room {
			return fmt.Sprintf("%s and %d more", title, len(rows)-i)
		}
		title = strings.TrimPrefix(title+", "+what, ", ")
	}
	if len(rows) == 1 {
		title += " in " + rows[0].where()
	}
	return title
}

// HeldCause is one line that holds a dependency back, whatever versions its roots are at.
type HeldCause struct {
	Pos     syntax.Pos
	Message string
	Roots   []string
	// Fails says that the roots did not reach a version which the user named.
	Fails bool
}

// HeldCauses joins what is held back for one cause.
func (r Report) HeldCauses() (causes []HeldCause) {
	var versions, roots []string
	for i, h := range r.Held {
		versions, roots = append(versions, h.Version), append(roots, h.Roots...)
		next := r.Held[min(i+1, len(r.Held)-1)]
		next.Version = h.Version
		if i+1 < len(r.Held) && next.Stay == h.Stay && next.Command == h.Command {
			continue
		}
		slices.Sort(roots)
		causes = append(causes, HeldCause{h.Pos, heldMessage(h, versions), slices.Compact(roots), h.Asked != ""})
		versions, roots = nil, nil
	}
	return causes
}

func heldMessage(h plan.Held, versions []string) string {
	versions = slices.DeleteFunc(versions, func(version string) bool { return version == "" })
	stays := "stays at " + safetext.List(each(versions, shortRef), 3)
	switch {
	case len(versions) == 0 && h.Asked == "":
		stays = "gets no version"
	case len(versions) == 0:
		stays = "does not get " + shortRef(h.Asked)
	case h.Asked != "" && !slices.Equal(versions, []string{h.Asked}):
		stays += ", not " + shortRef(h.Asked)
	}
	message := fmt.Sprintf("%s %s: %s", h.Source.Short(), stays, h.Reason)
	if h.Command != "" {
		message += "; `" + h.Command + "` moves that too"
	}
	return message
}

// missed counts the roots that did not reach a version which the user named.
func (r Report) missed() int {
	roots := map[string]bool{}
	for _, h := range r.Held {
		for _, root := range h.Roots {
			if h.Asked != "" {
				roots[root] = true
			}
		}
	}
	return len(roots)
}

// movesHeading introduces the moves that the user asked for.
func (r Report) movesHeading() string {
	switch {
	case len(dependencyRows(r.Moves)) == 0:
		return "No version moves."
	case len(r.Changes) == 0:
		return "`" + r.FixCommand + "` would move:"
	case r.DryRun:
		return "Would move:"
	}
	return "Moved:"
}

// writeMoves ends a report with what moved, and each root that did not.
func (s Style) writeMoves(out io.Writer, r Report) {
	if r.Asked {
		fmt.Fprintln(out, s.paint(bold, r.movesHeading()))
		for _, line := range s.moveLines(r.Moves) {
			fmt.Fprintf(out, "  %s\n", safetext.Inert(line))
		}
		fmt.Fprintln(out)
	}
	if len(r.Held) == 0 {
		return
	}
	fmt.Fprintln(out, s.paint(bold, "Held back:"))
	for _, h := range r.HeldCauses() {
		place := ""
		if !h.Pos.IsZero() {
			place = s.paint(bold, s.pos(h.Pos).String()+":") + " "
		}
		fmt.Fprintf(out, "  %s%s\n    in %s\n", place, safetext.Inert(h.Message), safetext.Inert(strings.Join(s.paths(h.Roots), ", ")))
	}
	fmt.Fprintln(out)
}

func (p Page) moveSections(r Report) (sections []mdSection) {
	if lines := MoveLines(r.Moves); r.Asked && len(r.Changes) == 0 && len(lines) > 0 {
		section := mdSection{heading: "Moves that fix would make", legend: mdBlock("sh", r.FixCommand)}
		section.rows = each(lines, func(line string) string { return "- " + mdProse(line) + "\n" })
		sections = append(sections, section)
	}
	if len(r.Held) == 0 {
		return sections
	}
	section := mdSection{heading: "Held back", head: mdRow("Cause", "Roots") + "|:-|:-|\n"}
	causes := r.HeldCauses()
	for _, h := range causes {
		cause := mdProse(h.Message)
		if h.Pos.File != "" {
			cause = p.place(h.Pos) + "<br>" + cause
		}
		for roots := range slices.Chunk(h.Roots, rootsNamed) {
			section.rows = append(section.rows, mdRow(cause, strings.Join(each(roots, mdCode), ", ")))
			cause = ""
		}
	}
	return append(sections, section.foldIfLong(english.Plural(len(causes), "cause", "")))
}

type jsonHeld struct {
	Kind     change.Kind `json:"kind"`
	Provider string      `json:"provider"`
	Version  string      `json:"version"`
	Asked    string      `json:"asked"`
	Roots    []string    `json:"roots"`
	File     string      `json:"file"`
	Line     int         `json:"line"`
	Reason   string      `json:"reason"`
	Command  string      `json:"command"`
}

func heldJSON(h plan.Held) jsonHeld {
	return jsonHeld{h.Source.Kind, h.Source.String(), h.Version, h.Asked, h.Roots, h.Pos.File, h.Pos.Line, h.Reason, h.Command}
}
