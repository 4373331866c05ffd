package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/set"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Result holds the verdict on one snapshot, and its planned repair.
type Result struct {
	reading
	wish    wish
	judge   verdict.Judge
	planner plan.Planner
	plan    plan.Plan
	// found is the verdict if nothing is changed, and proof the one once the plan is carried out.
	found, proof verdict.Verdict
	// modules is set only if the user asks what is outdated.
	modules []report.ModuleStatus
	// job is nil unless the run is one of set.
	job *set.Job
	// staging is nil unless the run is a hook.
	staging *staging
}

func (s *Session) emptyResult(snapshot *repo.Snapshot) *Result {
	return &Result{reading: reading{head: s.view(snapshot, settings{Options: s.config.Options}, nil)}}
}

// proving returns the result with a plan, and with the verdict on its changes. If ctx ends first, the plan is dropped.
func (r Result) proving(ctx context.Context, planned plan.Plan) *Result {
	r.found.Edits = r.editsOf(r.found, nil)
	r.plan, r.proof = planned, r.found
	if len(planned.Changes) > 0 {
		r.proof = r.judge.Of(ctx, planned.Facts)
	}
	switch {
	case ctx.Err() != nil:
		r.plan, r.proof = plan.Plan{Facts: r.found.Facts}, r.found
	case len(planned.Changes) > 0:
		r.found.Findings = slices.Clone(r.found.Findings)
		plan.MarkFixable(r.found.Findings, r.proof.Findings)
		if r.repairs() {
			r.proof.Edits = r.editsOf(r.proof, planned.Changes)
		}
	}
	r.plan.Held = r.advise(r.plan.Held)
	r.found.Held, r.proof.Held = r.plan.Held, r.plan.Held
	return &r
}

// continuedBy returns the result whose plan makes some changes, and then those of a run on the changed files.
func (r Result) continuedBy(ctx context.Context, changes []plan.Change, next *Result) *Result {
	planned := next.plan
	planned.Changes = plan.Then(changes, planned.Changes)
	r.judge, r.planner = next.judge, next.planner
	grace, cancel := withGrace(ctx)
	defer cancel()
	return r.proving(grace, planned)
}

// without returns the result as it is if some files of its plan stay as they are.
func (r Result) without(ctx context.Context, unchanged map[string]bool) *Result {
	// The run's own context has ended. The modules that a plan reads have been fetched.
	ctx, cancel := r.head.session.withTimeout(ctx)
	defer cancel()
	before := r.found.Facts
	before.Audits = r.plan.Facts.Audits
	if r.job != nil {
		r.plan = r.job.Without(before.Facts, r.plan, unchanged)
	} else {
		r.plan = r.planner.Without(ctx, before, r.plan, unchanged)
	}
	r.proof = r.judge.Of(ctx, r.plan.Facts)
	r.proof.Held, r.proof.Edits = r.plan.Held, r.editsOf(r.proof, r.plan.Changes)
	return &r
}

// editsOf tells what the change, with some repairs, does to each file. That matters only if a dependency changes.
func (r Result) editsOf(v verdict.Verdict, changes []plan.Change) []change.Edit {
	if r.base == nil || len(v.Dependencies) == 0 {
		return nil
	}
	names := maps.Clone(r.base.Files)
	for _, c := range changes {
		names[c.Path] = true
	}
	return change.EditsOf(r.request.Base, r.head.snapshot.With(plan.ContentsOf(changes)), slices.Sorted(maps.Keys(names)))
}

// cutShort returns the result of a run that the timeout or a signal has ended.
func (r Result) cutShort(cause error) *Result {
	r.judge.Gaps = append(slices.Clip(r.judge.Gaps), runCutShort)
	r.found.Gaps, r.proof.Gaps = append(slices.Clip(r.found.Gaps), runCutShort), append(slices.Clip(r.proof.Gaps), runCutShort)
	r.notes = append(slices.Clip(r.notes), cause.Error()+"; this is the report on what was finished")
	return &r
}

// Note adds a remark on the run to the result's reports.
func (r *Result) Note(text string) { r.notes = append(r.notes, text) }

// LacksBase reports whether a base was asked for and could not be read. The Changes then repair every root, not just those of a change.
func (r *Result) LacksBase() bool { return r.found.Gaps.Has(gap.NoBase) }

// CutShort reports whether the timeout or a signal ended the run.
func (r *Result) CutShort() bool { return r.found.Gaps.Has(gap.CutShort) }

// Changes returns the repairs. There are none unless the request was to repair.
func (r *Result) Changes() []plan.Change {
	if !r.repairs() {
		return nil
	}
	changes := slices.Clone(r.plan.Changes)
	for i := range changes {
		changes[i].Private = r.head.snapshot.IsPrivate(changes[i].Path)
	}
	return changes
}

// Found is the report if nothing is changed.
func (r *Result) Found() report.Report { return r.withStaging(r.report(r.found, nil), false) }

// Repaired is the report once the Changes are made.
func (r *Result) Repaired() report.Report {
	if !r.repairs() {
		return r.Found()
	}
	return r.withStaging(r.report(r.proof, r.Changes()), false)
}

// moves returns what the planned repairs do to the dependencies, apart from the change that they follow.
func (r *Result) moves() change.Summary {
	if len(r.plan.Changes) == 0 {
		return change.Summary{}
	}
	before, after := r.found.Facts, r.plan.Facts
	sources := change.SourcesOf(slices.Concat(before.Locks, before.Libraries, before.Unaffected))
	unrepaired := change.Base{Inventory: change.InventoryOf(before.Facts), Sums: before.Sums, Sources: sources}
	return change.Compare(unrepaired, change.InventoryOf(after.Facts), after.Facts, after.Audits)
}

func (r *Result) report(v verdict.Verdict, changes []plan.Change) report.Report {
	v.Findings = slices.DeleteFunc(slices.Clone(v.Findings), r.wish.isBeside)
	since := r.request.Since
	if r.base == nil {
		since = ""
	}
	shown := report.Report{
		Verdict: v, Roots: v.Facts.Roots(), Changes: changes, Modules: r.modules, Asked: r.wish.permit.Intent.Goal.Moves(),
		MinSeverity: r.head.settings.MinSeverity, FixCommand: r.head.session.fixCommand(since),
	}
	shown.OnlineFix, shown.OnlineCheck = r.head.session.onlineFix(since), r.head.session.onlineCheck(since)
	if r.head.settings.RootPolicy(".").DefaultPlatforms {
		shown.DefaultPlatforms = provider.JoinPlatforms(r.head.settings.Platforms)
	}
	r.adviseOn(shown.Findings, v.Facts.Facts, since)
	if r.wish.only == nil {
		shown.Coverage = v.Facts.Audits.CoverageOf(v.Facts.Locks)
	}
	if shown.Asked || len(changes) > 0 {
		shown.Moves = r.moves()
	}
	if r.base == nil && len(changes) > 0 {
		shown.Summary = shown.Moves
	}
	// What fails the run is always shown.
	if v.AlarmsFailOn != rules.Off {
		shown.MinSeverity = min(shown.MinSeverity, v.AlarmsFailOn)
	}
	shown.Notes = r.notesOn(shown)
	keepRoots(shown.Findings, v.Facts.Facts)
	addQuotes(shown.Findings, r.head.snapshot.With(plan.ContentsOf(changes)), r.head.snapshot.IsPrivate)
	return shown
}

// keepRoots takes out of the findings' roots each folder that has a lock or modules, and is no root.
func keepRoots(findings []rules.Finding, facts survey.Facts) {
	others := map[string]bool{}
	for _, group := range slices.Concat(facts.Locks, facts.Libraries) {
		for _, dir := range group.Dirs {
			others[dir] = true
		}
		for root := range group.CountedRoots() {
			delete(others, root.Path)
		}
	}
	for i := 0; len(others) > 0 && i < len(findings); i++ {
		findings[i].Roots = slices.DeleteFunc(slices.Clone(findings[i].Roots), func(dir string) bool { return others[dir] })
	}
}
