package report

import (
	"cmp"
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func (p Page) newFindings(findings []rules.Finding, besideExisting bool) []mdSection {
	if len(findings) == 0 {
		return nil
	}
	section := p.findingsSection(findings)
	section.heading = "Findings"
	if p.Proposal {
		section.heading = "What is left"
	} else if besideExisting {
		section.heading = "New findings"
	}
	return []mdSection{section}
}

func (p Page) existingFindings(findings []rules.Finding) []mdSection {
	if len(findings) == 0 {
		return nil
	}
	section := p.findingsSection(findings)
	section.heading = "Existing findings"
	section.fold = english.Plural(len(findings), "finding", "") + " from before this change, not held against it"
	return []mdSection{section}
}

// findingsSection lists a few findings outright. Many become a count for each
// rule, with the lists folded below it.
func (p Page) findingsSection(findings []rules.Finding) mdSection {
	if len(byCause(findings)) <= rowsAtAGlance {
		return p.findingsTable(findings)
	}
	overview := mdSection{head: mdRow("Level", "Rule", "Findings", "Roots", "Fixable") + "|-|:-|-:|-:|-:|\n", keepRows: true}
	for _, group := range groupByRule(findings) {
		first := group[0]
		rule := first.Rule.Rule()
		roots := map[string]bool{}
		for _, f := range group {
			for _, root := range f.Roots {
				roots[root] = true
			}
		}
		overview.rows = append(overview.rows, mdRow(severityIcon(first.Severity), ruleLink(first.Rule)+" "+mdProse(cmp.Or(first.Urgent, rule.Summary)),
			thousands(len(group)), thousands(len(roots)), thousands(countFixable(group))))
		list := p.findingsTable(group)
		list.fold = fmt.Sprintf("<code>%s</code>: %s", html.EscapeString(string(first.Rule)), english.Plural(len(group), first.Severity.String(), ""))
		overview.inner = append(overview.inner, list)
	}
	return overview
}

func (p Page) findingsTable(findings []rules.Finding) mdSection {
	table := mdSection{head: mdRow("Level", "Finding", "Rule") + "|-|:-|:-|\n"}
	for _, f := range byCause(findings) {
		var lines []string
		if f.Pos.File != "" {
			lines = append(lines, p.place(f.Pos))
		}
		lines = append(lines, mdProse(f.Message))
		var small []string
		for _, detail := range Explanation(f.Finding) {
			small = append(small, mdProse(detail))
		}
		for _, related := range f.places() {
			small = append(small, p.place(related.Pos)+" "+mdProse(related.Message))
		}
		if len(small) > rowsAtAGlance {
			small = append(small[:rowsAtAGlance], "and "+thousands(len(small)-rowsAtAGlance)+" more")
		}
		for _, line := range small {
			lines = append(lines, "<sub>"+line+"</sub>")
		}
		table.rows = append(table.rows, mdRow(severityIcon(f.Severity), strings.Join(lines, "<br>"), ruleLink(f.Rule)))
	}
	return table
}

func ruleLink(id rules.ID) string { return mdLink(mdCode(string(id)), ruleURL(id)) }

func ruleURL(id rules.ID) string { return manualURL + "rules.md#" + string(id) }

const manualURL = projectURL + "/blob/main/docs/"

func (p Page) place(pos syntax.Pos) string {
	if p.BlobURL == "" {
		return mdCode(pos.String())
	}
	address := p.BlobURL + "/" + pathAsURI(pos.File)
	if pos.Line > 0 {
		address += "#L" + strconv.Itoa(pos.Line)
	}
	return mdLink(mdCode(pos.String()), address)
}

func changeSections(r Report) []mdSection {
	if len(r.Changes) == 0 {
		return nil
	}
	section := mdSection{heading: "Changes", head: mdRow("File", "Change") + "|:-|:-|\n"}
	if r.DryRun {
		section.heading = "Changes that fix would make"
	}
	for _, change := range r.Changes {
		file := mdCode(change.Path)
		if change.Before == nil {
			file += " (new)"
		}
		steps := make([]string, len(change.Steps))
		for i, step := range change.Steps {
			steps[i] = mdProse(step)
		}
		section.rows = append(section.rows, mdRow(file, strings.Join(steps, "<br>")))
	}
	return []mdSection{section.foldIfLong(english.Plural(len(r.Changes), "file", ""))}
}
