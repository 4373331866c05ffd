// Package report renders the outcome of a run, in a file per format. A
// renderer decides nothing; each owns its escaping and size limits.
package report

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/tf/discover"
)

// Report is the outcome of one run.
type Report struct {
	// Verdict holds the findings to show: after a fix, those that are left. Its Summary includes what the fix does.
	verdict.Verdict
	Roots []discover.Root
	// Coverage is sorted by root, then provider.
	Coverage []audit.Coverage
	// MinSeverity hides lesser findings. They still count.
	MinSeverity rules.Severity
	// Changes are the changes that were made or, if DryRun, would be made.
	Changes []plan.Change
	DryRun  bool
	// Moves is what the Changes alone do to the dependencies or, with none, what FixCommand would do if Asked.
	Moves change.Summary
	// Asked says that the user asked for versions to move.
	Asked bool
	// Modules is set only if the user asks what is outdated.
	Modules []ModuleStatus
	// Notes are remarks on the run as a whole, one line each.
	Notes []string
	// FixCommand is the local command that repairs the fixable findings.
	FixCommand string
	// OnlineFix is FixCommand with the network.
	OnlineFix string
	// OnlineCheck is set for an offline run. It is the command that checks the same with the network.
	OnlineCheck string
	// DefaultPlatforms names the wanted platforms, if the user has set none.
	DefaultPlatforms string
}

// WithSetback returns the report on a run that something besides its findings has failed.
func (r Report) WithSetback(setback verdict.Setback) Report {
	r.Setbacks = append(slices.Clip(r.Setbacks), setback)
	return r
}

func (r Report) hides(f rules.Finding) bool { return f.Severity < r.MinSeverity }

// shown returns the findings that MinSeverity does not hide.
func (r Report) shown() []rules.Finding { return slices.DeleteFunc(slices.Clone(r.Findings), r.hides) }

// Tally counts findings. Those that the base has too count only as Existing.
type Tally struct {
	Errors, Warnings, Notices int
	Fixable, Existing         int
	// Roots is the number of checked roots that have a new finding.
	Roots int
}

func (t *Tally) add(severity rules.Severity) {
	switch severity {
	case rules.Error:
		t.Errors++
	case rules.Warning:
		t.Warnings++
	default:
		t.Notices++
	}
}

// Tally counts the report's findings.
func (r Report) Tally() Tally {
	var tally Tally
	concerned := map[string]bool{}
	for _, f := range r.Findings {
		if f.Existing {
			tally.Existing++
			continue
		}
		tally.add(f.Severity)
		if f.Fixable {
			tally.Fixable++
		}
		for _, root := range f.Roots {
			concerned[root] = true
		}
	}
	for _, root := range r.Roots {
		if concerned[root.Path] {
			tally.Roots++
		}
	}
	return tally
}

// ranked returns the findings that are shown: the new ones, then the existing ones, and the most important of each first.
// It sorts their indexes, since a finding is large and a monorepo can have a hundred thousand.
func (r Report) ranked() (findings []rules.Finding, firstExisting int) {
	var fresh, existing []int
	for i, f := range r.Findings {
		switch {
		case r.hides(f):
		case f.Existing:
			existing = append(existing, i)
		default:
			fresh = append(fresh, i)
		}
	}
	for _, part := range [][]int{fresh, existing} {
		slices.SortStableFunc(part, func(a, b int) int { return rules.ByImportance(r.Findings[a], r.Findings[b]) })
	}
	return each(slices.Concat(fresh, existing), func(i int) rules.Finding { return r.Findings[i] }), len(fresh)
}
