package plan

import (
	"context"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// Planner makes plans. Check and fix use the same one, so they cannot disagree.
type Planner struct {
	// Permit has the grounds of the verdict that is to be repaired.
	Permit permit.Permit
	// Pinner is needed only if pins are permitted.
	Pinner Pinner
	// BaseSums is the sum file before the change. It is zero for a full run.
	BaseSums survey.Sums
}

func (p Planner) may(edit permit.Edit) bool { return p.Permit.Ask(edit).Granted }

// Make plans each repair that is permitted. Once ctx ends, the plan has no changes.
func (p Planner) Make(ctx context.Context, facts rules.Facts) Plan {
	var plan Plan
	lockEdits := make([]*lockEdit, len(facts.Locks))
	for i := range facts.Locks {
		if ctx.Err() != nil {
			return Plan{Facts: facts}
		}
		lockEdits[i] = p.editLock(facts.Locks[i], facts)
	}
	plan.Changes, plan.Notes = p.pin(ctx, lockEdits)
	var notes []string
	plan.Changes, notes = p.pinModules(facts, plan.Changes)
	plan.Notes = append(plan.Notes, notes...)
	change, changed := p.editSums(facts.Facts)
	if changed {
		plan.Changes = append(plan.Changes, change)
	}
	for i := 0; i < len(lockEdits) && ctx.Err() == nil; i++ {
		change, changed := lockEdits[i].change()
		if changed {
			plan.Changes = append(plan.Changes, change)
		}
	}
	slices.SortFunc(plan.Changes, byPath)
	return p.conclude(ctx, facts, plan)
}

// Without returns what is left of a plan if some files stay as they are, and with them those whose Prerequisites they are.
func (p Planner) Without(ctx context.Context, facts rules.Facts, plan Plan, unchanged map[string]bool) Plan {
	stays := func(name string) bool { return unchanged[name] }
	prerequisites := plan.Prerequisites()
	plan.Changes = slices.DeleteFunc(slices.Clone(plan.Changes), func(c Change) bool {
		return stays(c.Path) || slices.ContainsFunc(prerequisites[c.Path], stays)
	})
	return p.conclude(ctx, facts, plan)
}

// conclude works out the facts as they are once exactly the plan's changes are made.
func (p Planner) conclude(ctx context.Context, before rules.Facts, plan Plan) Plan {
	facts, contents := before, ContentsOf(plan.Changes)
	if content := contents[facts.Sums.Path]; content != nil {
		facts.Sums = facts.Sums.With(content)
	}
	edits := configurationChanges(facts.Facts, plan.Changes)
	edited := indexEdits(edits)
	treeOf := sync.OnceValue(func() func(survey.Root) module.Tree { return p.Pinner.Reread(ctx, edits) })
	if len(plan.Changes) > 0 {
		facts.Locks = slices.Clone(facts.Locks)
	}
	for i := 0; i < len(facts.Locks) && len(plan.Changes) > 0 && ctx.Err() == nil; i++ {
		if len(edited.readBy(facts.Locks[i])) > 0 {
			facts.Locks[i] = facts.Locks[i].WithTrees(treeOf())
		}
		if content := contents[facts.Locks[i].Lock.Path]; content != nil && facts.Locks[i].Lock.ReadOnly == nil {
			facts.Locks[i] = facts.Locks[i].WithLock(content)
		}
	}
	if ctx.Err() != nil {
		return Plan{Facts: before}
	}
	plan.Facts, plan.Held = facts, p.held(before, facts.Locks)
	return plan
}

// MarkFixable marks the findings of which nothing is left once a plan is carried out.
func MarkFixable(before, after []rules.Finding) {
	left := rules.KeysOf(after)
	for i, f := range before {
		held, _ := left.Share(f)
		before[i].Fixable = held == 0
	}
}

// ContentsOf returns the new content of each changed file, by its path.
func ContentsOf(changes []Change) map[string][]byte {
	contents := make(map[string][]byte, len(changes))
	for _, change := range changes {
		contents[change.Path] = change.After
	}
	return contents
}

// configurationChanges leaves out the changes to locks and the sum file.
func configurationChanges(facts survey.Facts, changes []Change) []Change {
	isLock := map[string]bool{facts.Sums.Path: true}
	for _, group := range facts.Locks {
		isLock[group.Lock.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return isLock[c.Path] })
}
