package pipeline

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/report"
)

// Analysis holds the findings and the planned repairs of one snapshot.
type Analysis struct {
	head    view
	facts   survey.Facts
	planner plan.Planner
	plan    plan.Plan
	repair  bool
	// debt is what the base's findings remark; nil without a base.
	debt     rules.KeySet
	notes    []string
	cutShort error
}

// Outcome is a report, and the exit code that goes with it.
type Outcome struct {
	Report report.Report
	Code   ExitCode
}

// Note adds a remark on the run to the analysis's reports.
func (v *Analysis) Note(text string) { v.notes = append(v.notes, text) }

// CutShort reports whether the timeout or a signal ended the run.
func (v *Analysis) CutShort() bool { return v.cutShort != nil }

// Changes returns the repairs. There are none unless the request was to repair.
func (v *Analysis) Changes() []plan.Change {
	if !v.repair {
		return nil
	}
	return v.plan.Changes
}

// Found is the outcome if nothing is changed.
func (v *Analysis) Found() Outcome { return v.outcome(v.plan.Before, nil) }

// Repaired is the outcome once the Changes are made.
func (v *Analysis) Repaired() Outcome {
	if !v.repair {
		return v.Found()
	}
	return v.outcome(v.plan.After, v.plan.Changes)
}

// Write makes the Changes in the working tree. A file that cannot be written
// does not stop the others: it drops out of the Changes, and its findings stay.
func (v *Analysis) Write() error {
	var errs []error
	for _, change := range v.Changes() {
		if err := v.head.session.repo.Write(change.Path, change.Before, change.After); err != nil {
			errs = append(errs, err)
			v.planner.Frozen[change.Path] = true
		}
	}
	if len(errs) > 0 {
		written := slices.DeleteFunc(v.plan.Changes, func(c plan.Change) bool { return v.planner.Frozen[c.Path] })
		v.plan = v.planner.Make(v.facts)
		v.plan.Changes = written
	}
	return errors.Join(errs...)
}

func (v *Analysis) outcome(state plan.State, changes []plan.Change) Outcome {
	state.Findings = slices.Clone(state.Findings)
	if v.debt != nil {
		markExisting(state.Findings, v.debt)
	}
	var files fs.FS = v.head.snapshot
	if len(changes) > 0 {
		files = withChanges(v.head.snapshot, changes)
	}
	addQuotes(state.Findings, files)

	code := exitCodeFor(state.Findings, v.head.settings.FailOn)
	if v.cutShort != nil || code == Pass && len(v.planner.Frozen) > 0 {
		code = Unfinished
	}
	return Outcome{Code: code, Report: report.Report{
		Roots: v.plan.Roots, State: state, Changes: changes, Notes: slices.Clone(v.notes), FixCommand: v.head.session.fixCommand(),
	}}
}
