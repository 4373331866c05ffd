package report

import (
	"fmt"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
)

// headline is a run in one line. It holds no text from the repository.
type headline struct {
	worst rules.Severity
	// inDoubt says that nothing worse than a notice was found, but that not everything was checked.
	inDoubt bool
	// The line is lead, which a page stresses, and then rest.
	lead, rest string
}

func (v headline) String() string { return v.lead + v.rest }

// counts words the number of new findings of each severity that has any, and returns the worst.
func (tally Tally) counts() (counts []string, worst rules.Severity) {
	for _, level := range []struct {
		severity rules.Severity
		count    int
	}{{rules.Error, tally.Errors}, {rules.Warning, tally.Warnings}, {rules.Notice, tally.Notices}} {
		if level.count > 0 {
			worst = max(worst, level.severity)
			counts = append(counts, english.Plural(level.count, level.severity.String(), ""))
		}
	}
	return counts, worst
}

func headlineOf(r Report) headline {
	tally := r.Tally()
	counts, worst := tally.counts()
	v := headline{worst: worst}
	roots := english.Plural(len(r.Roots), "root", "")
	switch {
	case len(counts) > 0 && tally.Roots > 0:
		v.lead, v.rest = strings.Join(counts, ", "), fmt.Sprintf(" in %s of %s.", thousands(tally.Roots), roots)
	case len(counts) > 0:
		v.lead, v.rest = strings.Join(counts, ", "), "."
	case len(r.Roots) == 0 && !r.Gaps.Complete():
		v.lead, v.rest = "No root was checked", "."
	case len(r.Roots) == 0:
		v.lead, v.rest = "No root to check", "."
	case tally.Existing > 0:
		v.lead, v.rest = "No new findings", " in "+roots+"."
	case len(r.Changes) > 0:
		v.lead, v.rest = "No findings left", " in "+roots+"."
	default:
		v.lead, v.rest = "No findings", " in "+roots+"."
	}
	if missed := r.missed(); missed > 0 {
		v.lead, v.rest, v.worst = english.Plural(missed, "root", "")+" did not reach the named version", ". "+v.String(), rules.Error
	}
	if len(r.Changes) > 0 && !r.DryRun {
		v.rest += " Changed " + english.Plural(len(r.Changes), "file", "") + "."
	}
	if tally.Existing > 0 {
		v.rest += " The base already had " + english.Plural(tally.Existing, "finding", "") + "."
	}
	v.inDoubt, v.rest = !r.Gaps.Complete() && v.worst < rules.Warning, v.rest+r.caveats()
	return v
}

// caveats ends a verdict with what the report does not show.
func (r Report) caveats() (text string) {
	hidden := 0
	for _, f := range r.Findings {
		if r.hides(f) {
			hidden++
		}
	}
	if hidden > 0 {
		text = fmt.Sprintf(" %s below %s not shown.", english.Plural(hidden, "finding", ""), r.MinSeverity)
	}
	if !r.Gaps.Complete() {
		text += " Not everything was checked."
	}
	return text
}

// rootsNamed bounds a list of roots that is meant for people.
const rootsNamed = 10

// Explanation returns a finding's details and, where its place does not tell them, its roots.
func Explanation(f rules.Finding) []string { return explain(f, rootsNamed) }

func explain(f rules.Finding, named int) []string {
	lines := f.Details[:len(f.Details):len(f.Details)]
	if len(f.Roots) == 0 || len(f.Roots) == 1 && f.Pos.File != "" && path.Dir(f.Pos.File) == f.Roots[0] {
		return lines
	}
	if len(f.Roots) > rootsNamed {
		return append(lines, "concerns "+english.Plural(len(f.Roots), "root", "")+": "+safetext.List(f.Roots, named))
	}
	return append(lines, "concerns "+safetext.List(f.Roots, rootsNamed))
}

func thousands(n int) string { return humanize.Comma(int64(n)) }

// Headline returns the run's result in one line.
func (r Report) Headline() string { return headlineOf(r).String() }

// NewFindings returns the findings that the base does not have, the most important first.
func (r Report) NewFindings() []rules.Finding {
	findings, firstExisting := r.ranked()
	return findings[:firstExisting]
}

// mergeLine says whether a change is safe to merge, and if not, why. It is empty for a run with no base.
func mergeLine(r Report) (lead, reasons string) {
	const reasonsNamed = 3
	if !r.Compared() {
		return "", ""
	}
	review := r.Review()
	if len(review) == 0 {
		return "Safe to merge:", "nothing changes but hashes, or versions by a patch or minor step, and all of it was checked."
	}
	reasons = strings.Join(review[:min(len(review), reasonsNamed)], "; ")
	if more := len(review) - reasonsNamed; more > 0 {
		reasons += "; and " + english.Plural(more, "more reason", "")
	}
	return "Needs a review:", reasons + "."
}
