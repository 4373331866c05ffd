package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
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

// held lists the moves that the chooser gave up, and those whose lock is not among the changes after all.
func (p Planner) held(before rules.Facts, after []survey.LockGroup) (held []Held) {
	roots := map[Stay][]string{}
	for i := range before.Locks {
		group := &before.Locks[i]
		for address, move := range before.Moves.In(group) {
			was, target := group.Lock.VersionOf(address), cmp.Or(p.Permit.Targets(group)[address], &permit.Target{})
			holds := move.Holds
			isUnwritten := !move.To.IsZero() && after[i].Lock.VersionOf(address) != move.To
			if isUnwritten && (target.Named || group.Lock.Has(address)) {
				holds = []survey.Hold{{Pos: group.Lock.At(0), Reason: "its lock was not written"}}
			}
			if !was.IsZero() && was == target.Version && target.Rival == "" {
				continue
			}
			for _, hold := range holds {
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
