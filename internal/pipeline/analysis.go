package pipeline

import (
	"io/fs"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Analysis holds the findings and the planned repairs of one snapshot.
type Analysis struct {
	head    view
	facts   survey.Facts
	planner plan.Planner
	plan    plan.Plan
	// advised is the state as found, with what the advised command repairs. An unattended plan may repair less.
	advised plan.State
	repair  bool
	since   string
	request survey.Request
	modules []report.ModuleStatus
	// requested is nil unless only a request's providers were checked.
	requested map[provider.Address]bool
	// base is nil without one, and then baseErr says why, if one was given.
	base         *baseline
	baseErr      error
	baseFindings rules.BaseFindings
	notChecked   []string
	notes        []string
	// sumNotes are the notes that depend on whether the sum file is written.
	sumNotes []string
	// written says that Write was called.
	written, writeFailed bool
	// staging is nil unless the run is a hook, and isMerge says that it judges a commit with several parents.
	staging  *staging
	isMerge  bool
	cutShort error
}

// Outcome is a report, and the exit code that goes with it.
type Outcome struct {
	Report report.Report
	Code   ExitCode
}

// Note adds a remark on the run to the analysis's reports.
func (a *Analysis) Note(text string) { a.notes = append(a.notes, text) }

// baseUnread is the cause of an incomplete run that was meant to have a base.
const baseUnread = "the base could not be read"

// markNotChecked adds a cause for which the analysis is not complete.
func (a *Analysis) markNotChecked(cause string) { a.notChecked = append(a.notChecked, cause) }

// LacksBase reports whether a base was asked for and could not be read. The Changes then repair every root, not just those of a change.
func (a *Analysis) LacksBase() bool { return slices.Contains(a.notChecked, baseUnread) }

// CutShort reports whether the timeout or a signal ended the run.
func (a *Analysis) CutShort() bool { return a.cutShort != nil }

// Changes returns the repairs. There are none unless the request was to repair.
func (a *Analysis) Changes() []plan.Change {
	if !a.repair {
		return nil
	}
	changes := slices.Clone(a.plan.Changes)
	for i := range changes {
		changes[i].Private = a.head.snapshot.IsPrivate(changes[i].Path)
	}
	return changes
}

// Moves returns what the planned repairs do to the dependencies, apart from the change that they follow.
func (a *Analysis) Moves() change.Summary {
	if len(a.plan.Changes) == 0 {
		return change.Summary{}
	}
	unrepaired := change.Base{Inventory: change.InventoryOf(a.facts), Sums: a.facts.Sums, Sources: change.SourcesOf(slices.Concat(a.facts.Locks, a.facts.Unaffected))}
	return change.Compare(unrepaired, change.InventoryOf(a.plan.After.Facts), a.plan.After.Facts)
}

// Found is the outcome if nothing is changed.
func (a *Analysis) Found() Outcome { return a.outcome(a.advised, nil) }

// Repaired is the outcome once the Changes are made.
func (a *Analysis) Repaired() Outcome {
	if !a.repair {
		return a.Found()
	}
	return a.outcome(a.plan.After, a.Changes())
}

func (a *Analysis) outcome(state plan.State, changes []plan.Change) Outcome {
	settings := a.head.settings
	state.Findings = slices.Clone(state.Findings)
	if a.requested != nil {
		state.Findings, state.Coverage = slices.DeleteFunc(state.Findings, a.isBesideRequest), nil
	}
	r := report.Report{
		Roots: a.plan.Roots, State: state, Changes: changes, Held: a.plan.Held, Notes: slices.Concat(a.notes, a.sumNotes), FixCommand: a.head.session.fixCommand(a.since),
		Modules: a.modules, Compared: a.base != nil, NotChecked: a.unknowns(state.Facts),
	}
	if r.Asked = a.request.IsNarrow() && a.request.Accept == nil || a.request.Upgrade; r.Asked || len(changes) > 0 {
		r.Moves = a.Moves()
	}
	if len(changes) > 0 && a.plan.Unmatched > 0 {
		r.Notes = append(r.Notes, "the old hashes of "+english.Plural(a.plan.Unmatched, "replaced entry", "replaced entries")+" were not matched with platforms, so a "+
			"platform that is not wanted, such as windows_amd64, may be lost; add it to platforms to keep it")
	}
	if guessed := guessedEngines(a.plan.Roots, changes); len(guessed) > 0 {
		r.Notes = append(r.Notes, "nothing names the engine of "+safetext.List(guessed, 5)+", so Terraform was guessed; "+
			"for OpenTofu, set engine to opentofu and run fix again")
	}
	baseFailOn := settings.FailOn
	switch {
	case a.base != nil:
		base, head := a.base.Base.Base, change.InventoryOf(state.Facts)
		a.baseFindings.MarkExisting(state.Findings, base, head)
		a.markMergedDebt(state.Findings)
		r.Summary, baseFailOn = change.Compare(base, head, state.Facts), a.base.failOn
	case len(changes) > 0:
		r.Summary = r.Moves
	}
	if unverified := r.AddedHashes - r.VerifiedHashes; unverified > 0 && r.Complete() {
		r.NotChecked = []string{english.Plural(unverified, "added hash", "") + " could not be verified"}
	}
	var files fs.FS = a.head.snapshot
	if len(changes) > 0 {
		files = withChanges(a.head.snapshot, changes)
	}
	addQuotes(state.Findings, files, a.head.snapshot.IsPrivate)
	code := withHeld(exitCodeFor(state.Findings, settings.FailOn, baseFailOn), r.Held)
	if a.cutShort != nil || a.writeFailed {
		code = Unfinished
	}
	r.MinSeverity = settings.MinSeverity
	for _, failOn := range []rules.Severity{settings.FailOn, baseFailOn} {
		if failOn != rules.Off {
			r.MinSeverity = min(r.MinSeverity, failOn)
		}
	}
	return a.withStaging(Outcome{Code: code, Report: r})
}

// unknowns says what keeps the result on some facts from being complete.
func (a *Analysis) unknowns(facts survey.Facts) []string {
	causes := slices.Concat(a.notChecked, facts.NotChecked(), facts.ModulesNotChecked())
	if a.base != nil {
		causes = append(causes, a.base.notChecked(facts)...)
	}
	if a.cutShort != nil {
		causes = append(causes, runCutShort)
	}
	return causes
}
