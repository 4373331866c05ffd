package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/rules"
)

// byCause joins the findings that say the same of different roots, and keeps their order. The
// joined finding stands on the first one's line. Text and Markdown show these; JSON and SARIF keep each.
func byCause(findings []rules.Finding) (causes []rules.Finding) {
	type cause struct {
		rule              rules.ID
		severity          rules.Severity
		existing, fixable bool
		message, details  string
	}
	places := map[cause]int{}
	for _, f := range findings {
		key := cause{rule: f.Rule, severity: f.Severity, existing: f.Existing, fixable: f.Fixable, message: cmp.Or(f.Common, f.Message)}
		if f.Severity == rules.Error || len(f.Platforms) > 0 {
			// Advice differs in little more than the calls that lead to it. An error's details are its evidence.
			key.details = strings.Join(f.Details, "\n")
		}
		i, seen := places[key]
		if !seen {
			places[key], f.Roots, f.Related = len(causes), slices.Clip(f.Roots), slices.Clip(f.Related)
			causes = append(causes, f)
			continue
		}
		joined := &causes[i]
		joined.Message, joined.Roots = key.message, append(joined.Roots, f.Roots...)
		if len(f.Roots) == 0 || f.Severity == rules.Error && !f.Fixable {
			// Someone has to edit each of these lines.
			joined.Related = append(joined.Related, rules.Related{Pos: f.Pos, Message: "the same here"})
		}
	}
	for i := range causes {
		causes[i].Roots = slices.Compact(slices.Sorted(slices.Values(causes[i].Roots)))
	}
	return causes
}

// groupByRule splits findings that are in order of importance. Urgent ones are a group of their own.
func groupByRule(findings []rules.Finding) (groups [][]rules.Finding) {
	start := 0
	for i, f := range findings {
		if i+1 == len(findings) || findings[i+1].Rule != f.Rule || findings[i+1].Severity != f.Severity || findings[i+1].Urgent != f.Urgent {
			groups = append(groups, findings[start:i+1])
			start = i + 1
		}
	}
	return groups
}
