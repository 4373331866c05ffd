package plan

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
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
	// Pinner is needed only for Pin and PinModules.
	Pin, PinModules bool
	Pinner          Pinner
	Sums            SumPolicy
	// Frozen holds the paths of files that must stay as they are.
	Frozen map[string]bool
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

	found := index(plan.Before.Findings)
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
		plan.Changes, facts.Sums = append(plan.Changes, change), facts.Sums.With(change.After)
	}
	facts.Locks = make([]survey.LockGroup, len(lockEdits))
	for i, e := range lockEdits {
		if p.IsStopped() {
			return unproved
		}
		facts.Locks[i] = e.group
		if change, changed := e.change(); changed && !p.Frozen[change.Path] && !e.group.Untouched && !bytes.Equal(change.Before, change.After) {
			plan.Changes = append(plan.Changes, change)
			facts.Locks[i] = e.group.WithLock(change.After)
			plan.Unmatched += e.unmatched
		}
	}
	slices.SortFunc(plan.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	for i, group := range facts.Locks {
		if seed := group.LockInEffect(); seed.Path != group.Lock.Path {
			if j, changed := slices.BinarySearchFunc(plan.Changes, seed.Path, func(c Change, name string) int { return cmp.Compare(c.Path, name) }); changed {
				facts.Locks[i] = group.WithSeed(plan.Changes[j].After)
			}
		}
	}

	plan.Held = p.held(plan.Before.Facts.Locks, facts.Locks)

	if len(plan.Changes) == 0 {
		plan.After = plan.Before
		return plan
	}
	if plan.After = p.state(facts); p.IsStopped() {
		return unproved
	}
	left := rules.KeysOf(plan.After.Findings)
	for i, f := range plan.Before.Findings {
		held, _ := left.Share(f)
		plan.Before.Findings[i].Fixable = held == 0
	}
	return plan
}

func (p Planner) state(facts survey.Facts) State {
	return State{Findings: p.Check(facts), Coverage: coverageOf(facts), Facts: facts}
}

// findings records which rules are broken where. A finding that the policy silences is not repaired.
type findings map[rules.Key]bool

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
