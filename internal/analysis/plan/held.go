package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// Held is one cause for which a dependency stays at one version in some roots.
type Held struct {
	Stay
	// Roots are sorted.
	Roots []string
	// Command is one that would move it all the same, if there is any.
	Command string
}

// Stay is a dependency that does not move, and why.
type Stay struct {
	Source change.Source
	// Version is empty if it has none. Asked is empty unless the user named a version, or used set.
	Version, Asked string
	survey.Hold
}

// HeldOf lists the roots of each stay.
func HeldOf(roots map[Stay][]string) (held []Held) {
	for _, stay := range slices.SortedFunc(maps.Keys(roots), Stay.compare) {
		held = append(held, Held{Stay: stay, Roots: slices.Compact(slices.Sorted(slices.Values(roots[stay])))})
	}
	return held
}

// held lists the moves that the chooser gave up, and those whose lock is not among the changes after all.
func (p Planner) held(before rules.Facts, after []survey.LockGroup) []Held {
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
				stay := Stay{change.ProviderSource(address), was.String(), target.Version.String(), hold}
				for _, root := range group.Roots {
					roots[stay] = append(roots[stay], root.Path)
				}
			}
		}
	}
	return HeldOf(roots)
}

func (s Stay) compare(other Stay) int {
	return cmp.Or(s.Source.Compare(other.Source), s.Pos.Compare(other.Pos), cmp.Compare(s.Reason, other.Reason),
		change.CompareVersions(s.Asked, other.Asked), change.CompareVersions(s.Version, other.Version), s.Refuses.Compare(other.Refuses))
}
