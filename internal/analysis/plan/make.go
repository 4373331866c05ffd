package plan

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Planner makes plans. Check and fix use the same one, so they cannot disagree.
type Planner struct {
	rules.Checker
	Prune, HashesOnly bool
	// Narrow says that only what the locks' Targets concern may change.
	Narrow bool
	// New, if set, holds the findings that a change brings. No other finding then creates an entry or moves a version.
	New rules.KeySet
	// OnlyNew says that no finding outside New is repaired in any way.
	OnlyNew bool
	// Pinner is needed only for Pin and PinModules.
	Pin, PinModules bool
	Pinner          Pinner
	Sums            SumPolicy
}

// Make plans a repair for each finding that has one. A plan that was stopped has no changes, since none was proved.
func (p Planner) Make(facts survey.Facts) Plan {
	var plan Plan
	for _, group := range facts.Locks {
		for _, root := range group.Roots {
			plan.Roots = append(plan.Roots, root.Root)
		}
	}
	slices.SortFunc(plan.Roots, func(a, b discover.Root) int { return cmp.Compare(a.Path, b.Path) })
	plan.Before = p.state(facts)

	unproved := plan
	unproved.After = plan.Before

	found := p.toRepair(plan.Before.Findings)
	lockEdits := make([]*lockEdit, len(facts.Locks))
	for i, group := range facts.Locks {
		if p.IsStopped() {
			return unproved
		}
		lockEdits[i] = p.editLock(group, facts.Registry, found)
	}
	if p.Pin {
		plan.Changes, plan.Unpinned = p.pin(lockEdits, found)
	}
	if p.PinModules {
		var unpinned []string
		plan.Changes, unpinned = p.pinModules(lockEdits, found, plan.Changes)
		plan.Unpinned = append(plan.Unpinned, unpinned...)
	}
	if change, changed := p.editSums(facts, found); changed {
		plan.Changes = append(plan.Changes, change)
	}
	for _, e := range lockEdits {
		if p.IsStopped() {
			return unproved
		}
		if change, changed := e.change(); changed {
			plan.Changes = append(plan.Changes, change)
			plan.Unmatched += e.unmatched
		}
	}
	slices.SortFunc(plan.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })

	if len(plan.Changes) == 0 {
		plan.After, plan.Held = plan.Before, p.held(facts.Locks, facts.Locks)
		return plan
	}
	plan = p.conclude(plan)
	if p.IsStopped() {
		return unproved
	}
	left := rules.KeysOf(plan.After.Findings)
	for i, f := range plan.Before.Findings {
		held, _ := left.Share(f)
		plan.Before.Findings[i].Fixable = held == 0
	}
	return plan
}

// Without returns what is left of a plan if some files stay as they are, and with them those whose Prerequisites they are.
func (p Planner) Without(plan Plan, unchanged map[string]bool) Plan {
	stays := func(name string) bool { return unchanged[name] }
	prerequisites := p.Prerequisites(plan)
	plan.Changes = slices.DeleteFunc(slices.Clone(plan.Changes), func(c Change) bool {
		return stays(c.Path) || slices.ContainsFunc(prerequisites[c.Path], stays)
	})
	facts, found, contents := plan.Before.Facts, p.toRepair(plan.Before.Findings), ContentsOf(plan.Changes)
	plan.Unmatched = 0
	for _, group := range facts.Locks {
		if contents[group.Lock.Path] != nil {
			plan.Unmatched += p.editLock(group, facts.Registry, found).unmatched
		}
	}
	return p.conclude(plan)
}

// conclude runs the rules on the facts as they are once exactly the plan's changes are made.
func (p Planner) conclude(plan Plan) Plan {
	facts, contents := plan.Before.Facts, ContentsOf(plan.Changes)
	if content := contents[facts.Sums.Path]; content != nil {
		facts.Sums = facts.Sums.With(content)
	}
	edits := configurationChanges(facts, plan.Changes)
	edited, treeOf := indexEdits(edits), sync.OnceValue(func() func(survey.Root) module.Tree { return p.Pinner.Reread(edits) })
	facts.Locks = slices.Clone(facts.Locks)
	for i, group := range facts.Locks {
		if p.IsStopped() {
			return plan
		}
		if len(edited.readBy(group)) > 0 {
			group = group.WithTrees(treeOf())
		}
		if content := contents[group.Lock.Path]; content != nil {
			group = group.WithLock(content)
		}
		seed := group.LockInEffect().Path
		if seed != group.Lock.Path && contents[seed] != nil {
			group = group.WithSeed(contents[seed])
		}
		facts.Locks[i] = group
	}
	plan.After, plan.Held = p.state(facts), p.held(plan.Before.Facts.Locks, facts.Locks)
	return plan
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

func (p Planner) state(facts survey.Facts) State {
	return State{Findings: p.Check(facts), Coverage: coverageOf(facts), Facts: facts}
}

// findings records which rules are broken where. A finding that the policy silences is not repaired.
type findings map[rules.Key]bool

func (p Planner) toRepair(list []rules.Finding) findings {
	found := index(list)
	if p.OnlyNew {
		// A finding without a root is about the sum file, which lies at the top.
		maps.DeleteFunc(found, func(key rules.Key, _ bool) bool {
			key.Root = cmp.Or(key.Root, ".")
			return !p.New[key]
		})
	}
	return found
}

func index(list []rules.Finding) findings {
	found := findings{}
	for _, f := range list {
		if len(f.Roots) == 0 {
			found[rules.Key{Rule: f.Rule, Subject: f.Subject}] = true
		}
		for _, root := range f.Roots {
			found[rules.Key{Rule: f.Rule, Root: root, Provider: f.Provider}] = true
			found[rules.Key{Rule: f.Rule, Root: root, Provider: f.Provider, Subject: f.Subject}] = true
		}
	}
	return found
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
