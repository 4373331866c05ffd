package plan

import (
	"cmp"
	"maps"
	"slices"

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
func (p Planner) held(before, after []survey.LockGroup) (held []Held) {
	roots := map[Stay][]string{}
	for i, group := range before {
		if group.Untouched || p.HashesOnly {
			continue
		}
		for address, hold := range holdsOf(group) {
			was, is := group.LockInEffect().VersionOf(address), after[i].LockInEffect().VersionOf(address)
			target, asked := group.Targets[address]
			if reached := !is.IsZero() && is == target.Version && target.Rival == ""; was == is && !reached && (asked || !p.Narrow) {
				stay := Stay{address, was, target.Version, hold}
				for _, root := range group.Roots {
					roots[stay] = append(roots[stay], root.Path)
				}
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
func holdsOf(group survey.LockGroup) map[provider.Address]survey.Hold {
	holds := map[provider.Address]survey.Hold{}
	for address, target := range group.Targets {
		if target.Narrow || !group.CanChoose() && !group.Lock.Has(address) {
			holds[address] = lockHold(group)
		}
	}
	for _, sel := range group.Selections {
		target := group.Targets[sel.Address]
		switch need, _ := group.Need(sel.Address); {
		case sel.Hold != nil:
			holds[sel.Address] = *sel.Hold
		case sel.Next != nil:
			holds[sel.Address] = lockHold(group)
		case sel.Conflict && target.Narrow:
			holds[sel.Address] = survey.Hold{Pos: need.Requirements[0].Pos, Reason: "no published version fits its constraints"}
		case sel.Forbidden && target.Narrow:
			holds[sel.Address] = survey.Hold{Reason: "the policy forbids it"}
		case sel.HasHashes() && sel.EntryFile == group.LockInEffect().Path && target.Version.IsZero():
			delete(holds, sel.Address)
		}
	}
	return holds
}

// lockHold says why a lock as a whole is not written.
func lockHold(group survey.LockGroup) survey.Hold {
	lock, root := group.Lock, group.Roots[0]
	switch {
	case len(lock.Problems) > 0:
		return survey.Hold{Pos: lock.At(lock.Problems[0].Line), Reason: "its lock is invalid; repair that first"}
	case !group.CanChoose():
		return *group.UnreadHold()
	case lock.Exists:
		return survey.Hold{Pos: lock.At(0), Reason: "its lock was not written"}
	case root.KeptOut():
		return survey.Hold{Pos: root.Ignored.Pos, Reason: "this rule keeps its lock out of git"}
	case root.Probable:
		return survey.Hold{Pos: root.Tree.Anchor, Reason: "it may be no root; name it as a PATH, or set root = true for it"}
	}
	return survey.Hold{Pos: root.Tree.Anchor, Reason: "it has no lock, and not all of its providers were locked; `lock-guard fix` makes one"}
}
