package report

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/safetext"
)

// writeDependencies reports whether there was anything to write.
func (s Style) writeDependencies(out io.Writer, r Report, verified bool) bool {
	plain := func(text string) string { return text }
	rows := each(dependencyRows(r.Summary), func(row dependencyRow) []textCell {
		roots := english.Plural(len(row.Roots), "root", "")
		if len(row.Roots) == 1 {
			roots += " (" + s.Path(row.Roots[0]) + ")"
		}
		step, remark := textCell{text: row.step()}, textCell{text: row.context()}
		if row.isLarge() {
			step.colour = yellow
		}
		if row.alarm() != "" {
			remark = textCell{strings.TrimSuffix(row.alarm()+"; "+row.context(), "; "), red}
		}
		return []textCell{{row.Source.Short(), bold}, {text: row.describe(plain, plain)}, step, {text: roots}, remark}
	})
	s.writeRows(out, rows)
	closing := closingLine(r, verified)
	if closing != "" {
		fmt.Fprintln(out, closing)
	}
	return len(rows) > 0 || closing != ""
}

func dependencySection(r Report, verified bool) mdSection {
	section := mdSection{head: mdRow("Dependency", "Change", "", "Roots", "") + "|:-|:-|:-|:-|:-|\n", legend: mdProse(closingLine(r, verified))}
	for _, row := range dependencyRows(r.Summary) {
		step, remark := row.step(), mdProse(row.context())
		if row.isLarge() {
			step = "**" + step + "**"
		}
		if row.alarm() != "" {
			remark = strings.TrimSuffix("⚠️ **"+mdProse(row.alarm())+"**<br>"+remark, "<br>")
		}
		roots := mdCode(row.Roots[0])
		if len(row.Roots) > 1 {
			roots = english.Plural(len(row.Roots), "root", "") + "<br><sub>" + safetext.List(each(row.Roots, mdCode), 3) + "</sub>"
		}
		linked := func(version string) string { return mdLink(mdCode(version), row.releaseURL()) }
		section.rows = append(section.rows, mdRow(mdCode(row.Source.Short()), row.describe(mdCode, linked), step, roots, remark))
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
