package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/rules"
)

// cause is the findings that one remedy repairs, told as one. It stands on the first one's line.
// Text and Markdown show these; JSON and SARIF keep each finding.
type cause struct {
	rules.Finding
	// count is how many findings it stands for.
	count int
	// variants are their messages, where those differ. The commonest comes first.
	variants []variant
}

// variant is one message, with its first place.
type variant struct {
	rules.Related
	count int
}

// text says the message, and how often it stands for others.
func (v variant) text() string {
	if v.count == 1 {
		return v.Message
	}
	return fmt.Sprintf("%s (and in %s)", v.Message, english.Plural(v.count-1, "more place", ""))
}

// byCause joins findings, and keeps their order.
func byCause(findings []rules.Finding) []cause {
	type key struct {
		rule              rules.ID
		severity          rules.Severity
		existing, fixable bool
		urgent, message   string
		common            rules.Common
	}
	var groups [][]rules.Finding
	places := map[key]int{}
	for _, f := range findings {
		own := key{rule: f.Rule, severity: f.Severity, existing: f.Existing, fixable: f.Fixable, urgent: f.Urgent, common: f.Common}
		switch {
		case f.Common.Many != "" && (f.Fixable || f.Advised != ""):
			own.common.Remedy = f.Advised
		case f.Common.Many != "":
		case f.Severity == rules.Error:
			// An error's details are its evidence. Advice differs in little more than the calls that lead to it.
			own.message = f.Message + "\n" + strings.Join(f.Details, "\n")
		default:
			own.message = f.Message
		}
		i, seen := places[own]
		if !seen {
			i, places[own], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return each(groups, joinCause)
}

func joinCause(findings []rules.Finding) cause {
	joined := cause{Finding: findings[0], count: len(findings), variants: variantsOf(findings)}
	joined.Roots, joined.Related = slices.Clone(joined.Roots), slices.Clip(joined.Related)
	isAlike := len(joined.variants) == 1
	for _, f := range findings[1:] {
		joined.Roots = append(joined.Roots, f.Roots...)
		if isAlike && (len(f.Roots) == 0 || f.Severity == rules.Error && !f.Fixable && f.Advised == "") {
			// Someone has to edit each of these lines.
			joined.Related = append(joined.Related, rules.Related{Pos: f.Pos, Message: "the same here"})
		}
	}
	slices.Sort(joined.Roots)
	joined.Roots = slices.Compact(joined.Roots)
	if isAlike {
		joined.variants = nil
		return joined
	}
	joined.Message, joined.Related = thousands(len(findings))+" "+joined.Common.Many, nil
	isOfItsRoot := func(f rules.Finding) bool { return len(f.Roots) == 1 && strings.HasPrefix(f.Message, f.Roots[0]+" ") }
	if !slices.ContainsFunc(findings, func(f rules.Finding) bool { return !isOfItsRoot(f) }) {
		// The list of roots says as much.
		joined.variants = nil
	}
	joined.Details = slices.DeleteFunc(slices.Clone(joined.Details), func(detail string) bool {
		return slices.ContainsFunc(findings, func(f rules.Finding) bool { return !slices.Contains(f.Details, detail) })
	})
	return joined
}

func variantsOf(findings []rules.Finding) (variants []variant) {
	places := map[string]int{}
	for _, f := range findings {
		i, seen := places[f.Message]
		if !seen {
			i, places[f.Message] = len(variants), len(variants)
			variants = append(variants, variant{Related: rules.Related{Pos: f.Pos, Message: f.Message}})
		}
		variants[i].count++
	}
	slices.SortStableFunc(variants, func(a, b variant) int { return b.count - a.count })
	return variants
}

// places returns the lines that a cause cites: each variant's, or else the related ones.
func (c cause) places() []rules.Related {
	return append(each(c.variants, func(v variant) rules.Related { return rules.Related{Pos: v.Pos, Message: v.text()} }), c.Related...)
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
