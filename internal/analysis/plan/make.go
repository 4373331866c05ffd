package plan

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Planner makes plans. Check and fix use the same one, so they cannot disagree.
type Planner struct {
	Prune, HashesOnly bool
	// Narrow says that only what the locks' Targets concern may change.
	Narrow bool
	// New holds the findings that a change brings, and Old says what becomes of the others.
	New rules.KeySet
	Old survey.OldFaults
	// Pinner is needed only for Pin and PinModules.
	Pin, PinModules bool
	Pinner          Pinner
	Sums            SumPolicy
}

// Make plans a repair for each finding that has one. Once ctx ends, the plan has no changes.
func (p Planner) Make(ctx context.Context, facts rules.Facts, list []rules.Finding) Plan {
	var plan Plan
	found := p.toRepair(list)
	lockEdits := make([]*lockEdit, len(facts.Locks))
	for i := range facts.Locks {
		if ctx.Err() != nil {
			return Plan{Facts: facts}
		}
		lockEdits[i] = p.editLock(facts.Locks[i], facts, found)
	}
	if p.Pin {
		plan.Changes, plan.Unpinned = p.pin(ctx, lockEdits, found)
	}
	if p.PinModules {
		var unpinned []string
		plan.Changes, unpinned = p.pinModules(lockEdits, found, plan.Changes)
		plan.Unpinned = append(plan.Unpinned, unpinned...)
	}
	if change, changed := p.editSums(facts.Facts, found); changed {
		plan.Changes = append(plan.Changes, change)
	}
	for i := 0; i < len(lockEdits) && ctx.Err() == nil; i++ {
		if change, changed := lockEdits[i].change(); changed {
			plan.Changes = append(plan.Changes, change)
		}
	}
	slices.SortFunc(plan.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return p.conclude(ctx, facts, plan)
}

// Without returns what is left of a plan if some files stay as they are, and with them those whose Prerequisites they are.
func (p Planner) Without(ctx context.Context, facts rules.Facts, plan Plan, unchanged map[string]bool) Plan {
	stays := func(name string) bool { return unchanged[name] }
	prerequisites := p.Prerequisites(plan)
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

// findings records which rules are broken where. A finding that the policy silences is not repaired.
type findings rules.KeySet

func (p Planner) toRepair(list []rules.Finding) findings {
	found := rules.KeySet{}
	for _, f := range list {
		roots := f.Roots
		if len(roots) == 0 {
			roots = []string{""}
		}
		for _, root := range roots {
			if p.Old != survey.LeaveOld || p.New.Has(f, root) {
				found.Add(f, root)
			}
		}
	}
	return findings(found)
}

// broken reports whether one of the rules is broken in one of the folders, for the provider or as a whole.
func (found findings) broken(dirs []string, address provider.Address, among ...rules.Rule) bool {
	for _, dir := range dirs {
		for _, rule := range among {
			if found[rules.Key{Rule: rule.ID, Root: dir, Provider: address}] || found[rules.Key{Rule: rule.ID, Root: dir}] {
				return true
			}
		}
	}
	return false
}
