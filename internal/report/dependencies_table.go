package report

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/safetext"
)

// writeDependencies reports whether there was anything to write.
func (s Style) writeDependencies(out io.Writer, r Report, verified bool) bool {
	plain := func(text string) string { return text }
	rows := each(dependencyRows(r.Summary), func(row dependencyRow) []textCell {
		step, remark := textCell{text: row.step()}, textCell{text: row.context()}
		if row.isLarge() {
			step.colour = yellow
		}
		if row.alarm() != "" {
			remark = textCell{strings.TrimSuffix(row.alarm()+"; "+row.context(), "; "), red}
		}
		return []textCell{{row.Source.Short(), bold}, {text: row.describe(plain, plain)}, step, s.rootsCell(row.Roots), remark}
	})
	for _, ask := range r.asks() {
		rows = append(rows, []textCell{{ask.Source.Short(), bold}, {text: describeAsk(ask, strconv.Quote)}, {}, s.rootsCell(ask.Roots), {text: askNote(ask)}})
	}
	s.writeRows(out, rows)
	closing := closingLine(r, verified)
	if closing != "" {
		fmt.Fprintln(out, closing)
	}
	return len(rows) > 0 || closing != ""
}

func (s Style) rootsCell(roots []string) textCell {
	text := english.Plural(len(roots), "root", "")
	if len(roots) == 1 {
		text += " (" + s.Path(roots[0]) + ")"
	}
	return textCell{text: text}
}

func mdRoots(roots []string) string {
	if len(roots) == 1 {
		return mdCode(roots[0])
	}
	return english.Plural(len(roots), "root", "") + "<br><sub>" + safetext.List(each(roots, mdCode), 3) + "</sub>"
}

func dependencySection(r Report, verified bool) mdSection {
	section := mdSection{head: mdRow("Dependency", "Change", "Step", "Roots", "Note") + "|:-|:-|:-|:-|:-|\n", legend: mdProse(closingLine(r, verified))}
	for _, row := range dependencyRows(r.Summary) {
		step, remark := row.step(), mdProse(row.context())
		if row.isLarge() {
			step = "**" + step + "**"
		}
		if row.alarm() != "" {
			remark = strings.TrimSuffix("⚠️ **"+mdProse(row.alarm())+"**<br>"+remark, "<br>")
		}
		linked := func(version string) string { return mdLink(mdCode(version), row.releaseURL()) }
		section.rows = append(section.rows, mdRow(mdCode(row.Source.Short()), row.describe(mdCode, linked), step, mdRoots(row.Roots), remark))
	}
	for _, ask := range r.asks() {
		section.rows = append(section.rows, mdRow(mdCode(ask.Source.Short()), describeAsk(ask, mdCode), "", mdRoots(ask.Roots), mdProse(askNote(ask))))
	}
	return section
}

// DependenciesText writes only the table of dependencies, and what is missing from it.
func DependenciesText(w io.Writer, r Report, style Style) error {
	out := bufio.NewWriter(w)
	style.writeDependencies(out, r, false)
	style.writeNotes(out, r)
	return out.Flush()
}

// DependenciesMarkdown is DependenciesText in Markdown.
func DependenciesMarkdown(w io.Writer, r Report) error {
	_, err := io.WriteString(w, joinBlocks(dependencySection(r, false).render(math.MaxInt), strings.Join(mdNotes(r), ""))+"\n")
	return err
}
