package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Roots writes a table of the roots and, if all, one of the other folders.
func Roots(w io.Writer, layout discover.Layout, all bool, style Style) error {
	out := bufio.NewWriter(w)
	if len(layout.Roots) > 0 {
		style.writeTable(out, []string{"ROOT", "ENGINE", "KIND", "LOCK", "WHY"}, each(layout.Roots, func(root discover.Root) []textCell {
			lock, reason := textCell{text: "yes"}, root.Reason
			if !root.HasLock {
				lock = textCell{"no", yellow}
			}
			if root.Probable {
				reason = "probably: " + reason
			}
			return append(plainCells(style.Path(root.Path), string(root.Engine), string(root.Kind)), lock, textCell{text: reason})
		}))
	}
	if all && len(layout.Others) > 0 {
		style.writeTable(out, []string{"NOT A ROOT", "WHY"}, each(layout.Others, func(f discover.Folder) []textCell { return plainCells(style.Path(f.Path), f.Reason) }))
	}
	style.writeNotes(out, Report{Notes: layout.Notes})
	fmt.Fprint(out, english.Plural(len(layout.Roots), "root", ""), ".")
	if !all && len(layout.Others) > 0 {
		fmt.Fprintf(out, " --all also lists %s.", english.Plural(len(layout.Others), "other folder", ""))
	}
	fmt.Fprintln(out)
	return out.Flush()
}

// Rules writes a table of the rules.
func Rules(w io.Writer, all []rules.Rule, style Style) error {
	out := bufio.NewWriter(w)
	style.writeTable(out, []string{"RULE", "DEFAULT", "FIX", "FINDS"}, each(all, func(r rules.Rule) []textCell {
		return []textCell{{text: string(r.ID)}, {r.Severity.String(), colourOf(r.Severity)}, {text: string(r.Repair)}, {text: r.Summary}}
	}))
	fmt.Fprintln(out, "`lock-guard rules ID` explains one. The rules key of .lock-guard.hcl changes a severity, and an ignore block silences a finding.")
	return out.Flush()
}

// Status writes a table of root and provider by platform.
func Status(w io.Writer, r Report, style Style) error {
	wanted := map[provider.Platform]audit.Mark{}
	for _, row := range r.Coverage {
		maps.Copy(wanted, row.Marks)
	}
	platforms := slices.SortedFunc(maps.Keys(wanted), provider.Platform.Compare)
	out := bufio.NewWriter(w)
	if len(r.Coverage) > 0 {
		header := []string{"ROOT", "PROVIDER", "VERSION"}
		if r.showsNewest() {
			header = append(header, "ALLOWED", "NEWEST")
		}
		header = append(header, provider.PlatformNames(platforms)...)
		style.writeTable(out, header, each(r.Coverage, func(row audit.Coverage) []textCell {
			marks := each(platforms, func(p provider.Platform) textCell { return markCell(row.Marks[p]) })
			cells := plainCells(style.Path(row.Root), row.Provider.Short(), cmp.Or(row.Version.String(), "not locked"))
			if r.showsNewest() {
				cells = append(cells, newerCell(row.Version, row.NewestAllowed), newerCell(row.Version, row.Newest))
			}
			return append(cells, marks...)
		}))
		fmt.Fprintln(out, style.paint(faint, "✓ locked   ✗ missing   - not published   ? not verified"))
	}
	if len(r.Modules) > 0 {
		style.writeTable(out, []string{"ROOT", "MODULE", "VERSION", "ALLOWED", "NEWEST"}, each(r.Modules, func(m ModuleStatus) []textCell {
			return append(plainCells(style.Path(m.Root), m.Source.Short(), shortRef(m.Version)), m.cell(m.Allowed), m.cell(m.Newest))
		}))
	}
	style.writeTally(out, r)
	return out.Flush()
}

// ModuleStatus is one module that a root calls, and its newest versions. Those are empty where it has none.
type ModuleStatus struct {
	Root                     string
	Source                   change.Source
	Version, Allowed, Newest string
	// Cause is why its host could not be asked, or empty.
	Cause string
}

func (m ModuleStatus) cell(version string) textCell {
	switch {
	case m.Cause != "":
		return textCell{"?", yellow}
	case version == "", version == m.Version, version == m.Allowed && commit.MatchString(m.Version):
		return textCell{cmp.Or(version, "-"), faint}
	}
	return textCell{version, yellow}
}

func (r Report) showsNewest() bool { return r.Facts.Audits.Latest != nil }

func newerCell(locked, newer provider.Version) textCell {
	switch {
	case newer.IsZero():
		return textCell{"?", yellow}
	case newer.Compare(locked) > 0:
		return textCell{newer.String(), yellow}
	}
	return textCell{newer.String(), faint}
}

func markCell(mark audit.Mark) textCell {
	return [...]textCell{audit.Covered: {"✓", green}, audit.Unpublished: {"-", faint}, audit.Unknown: {"?", yellow}, audit.Missing: {"✗", red}}[mark]
}

// textCell is a cell of a table; its colour may be empty.
type textCell struct {
	text   string
	colour colour
}

func plainCells(texts ...string) []textCell {
	return each(texts, func(text string) textCell { return textCell{text: text} })
}

func (s Style) writeTable(out io.Writer, header []string, rows [][]textCell) {
	s.writeRows(out, slices.Insert(rows, 0, each(header, func(text string) textCell { return textCell{text, bold} })))
	fmt.Fprintln(out)
}

// writeRows aligns the columns by what is seen of them, which text/tabwriter cannot do for coloured text.
func (s Style) writeRows(out io.Writer, rows [][]textCell) {
	width := func(c textCell) int { return utf8.RuneCountInString(safetext.Inert(c.text)) }
	widths := map[int]int{}
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], width(c))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, c := range row {
			if widths[i] == 0 {
				continue
			}
			line.WriteString(s.paint(c.colour, c.text) + strings.Repeat(" ", widths[i]-width(c)+2))
		}
		fmt.Fprintln(out, strings.TrimRight(line.String(), " "))
	}
}
