package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Held is one cause for which a provider stays at one version in some roots.
type Held struct {
	Stay
	// Roots are sorted.
	Roots []string
}

// Stay is a provider that does not move, and why.
type Stay struct {
	Provider provider.Address
	// Version is zero if the provider is not locked. Asked is zero unless the user named a version.
	Version, Asked provider.Version
	survey.Hold
}

// held compares each lock before and after the plan, and lists what should have moved and did not.
func (p Planner) held(before rules.Facts, after []survey.LockGroup) (held []Held) {
	roots := map[Stay][]string{}
	for i := range before.Locks {
		group := &before.Locks[i]
		if group.Untouched || p.HashesOnly {
			continue
		}
		for address, hold := range holdsOf(group, before) {
			was, is := group.Lock.VersionOf(address), after[i].Lock.VersionOf(address)
			target, asked := group.Targets[address]
			reached := !is.IsZero() && is == target.Version && target.Rival == ""
			if was != is || reached || p.Narrow && !asked {
				continue
			}
			stay := Stay{address, was, target.Version, hold}
			for _, root := range group.Roots {
				roots[stay] = append(roots[stay], root.Path)
			}
		}
	}
	for _, stay := range slices.SortedFunc(maps.Keys(roots), Stay.compare) {
		held = append(held, Held{stay, slices.Sorted(slices.Values(roots[stay]))})
	}
	return held
}

func (s Stay) compare(other Stay) int {
	return cmp.Or(s.Provider.Compare(other.Provider), s.Pos.Compare(other.Pos), cmp.Compare(s.Reason, other.Reason),
		s.Asked.Compare(other.Asked), s.Version.Compare(other.Version))
}

// holdsOf gives a hold for each provider that has a reason to change. It counts only if the plan does not change it.
func holdsOf(group *survey.LockGroup, facts rules.Facts) (holds map[provider.Address]survey.Hold) {
	hold := func(address provider.Address, why survey.Hold) {
		if holds == nil {
			holds = map[provider.Address]survey.Hold{}
		}
		holds[address] = why
	}
	for address, target := range group.Targets {
		if target.Narrow || !group.CanChoose() && !group.Lock.Has(address) {
			hold(address, lockHold(group))
		}
	}
	for _, p := range group.Providers {
		target, move := group.Targets[p.Address], facts.Moves.Of(group, p.Address)
		switch {
		case move.Hold != nil:
			hold(p.Address, *move.Hold)
		case p.Fit == survey.Fits && !move.To.IsZero():
			hold(p.Address, lockHold(group))
		case target.Narrow && facts.Audits.Of(group, p).Conflict:
			hold(p.Address, survey.Hold{Pos: p.Need.Requirements[0].Pos, Reason: "no published version fits its constraints"})
		case target.Narrow && facts.Audits.DepthOf(group, p) == audit.Forbidden:
			hold(p.Address, survey.Hold{Reason: "the policy forbids it"})
		case group.Keeps(p) && target.Version.IsZero():
			delete(holds, p.Address)
		}
	}
	return holds
}

// lockHold says why a lock as a whole is not written.
func lockHold(group *survey.LockGroup) survey.Hold {
	switch lock := group.Lock; {
	case len(lock.Problems) > 0:
		return survey.Hold{Pos: lock.At(lock.Problems[0].Line), Reason: "its lock is invalid; repair that first"}
	case !group.CanChoose():
		return *group.UnreadHold()
	case lock.ReadOnly != nil:
		return *lock.ReadOnly
	case lock.Exists():
		return survey.Hold{Pos: lock.At(0), Reason: "its lock was not written"}
	}
	return survey.Hold{Pos: group.Roots[0].Tree.Anchor, Reason: "it has no lock, and not all of its providers were locked; `lock-guard fix` makes one"}
}
