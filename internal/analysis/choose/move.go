package choose

import (
	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Move is what fix does with one provider of one lock. It is zero if the provider stays without cause for remark.
type Move struct {
	// To is the version of a new entry. It is zero unless that entry is permitted, and its release is verified.
	To provider.Version
	// Reason says why it is that one, as in "the newest release". It is empty for a version that another registry's entry gives.
	Reason string
	// Kept are the platforms that the new entry covers besides the wanted ones, because the old one did.
	Kept []provider.Platform
	// Adopts says that an entry which is at hand is written: a seed's, or a side of a merge conflict.
	Adopts bool
	// Holds are all the reasons why the provider gets no other version, though it needs one or is asked to move.
	Holds []survey.Hold
	// Withheld says that a version was found, and is given up only because the lock cannot be made whole.
	Withheld bool
	// Failed are the lookups of the new release that failed, and Undated that of a date which ended the search.
	Failed  []audit.LookupError
	Undated *audit.LookupError
}

// Proposal returns the question about the entry that a move makes.
func (m Move) Proposal(group *survey.LockGroup, p survey.Provider) audit.Question {
	p.Fit, p.Entry, p.Version = survey.Unlocked, lockfile.Entry{}, m.To
	return audit.Question{Group: group, Provider: p, Depth: audit.Proposed, Kept: m.Kept}
}

// Moves holds the moves of a run. It names a lock by its first folder, since the path of a shipped one is not its own.
type Moves struct {
	byLock map[string]map[provider.Address]Move
	// stay holds the locks that can be written only whole, and cannot be made whole.
	stay map[string]bool
}

// Of returns the move of a provider of a lock.
func (m Moves) Of(group *survey.LockGroup, address provider.Address) Move {
	return m.In(group)[address]
}

// In returns the moves of a lock.
func (m Moves) In(group *survey.LockGroup) map[provider.Address]Move { return m.byLock[group.Dirs[0]] }

// Stays reports whether nothing at all may be written in a lock.
func (m Moves) Stays(group *survey.LockGroup) bool { return m.stay[group.Dirs[0]] }

// IsZero reports whether no provider needed a choice, so that nothing was learnt for one.
func (m Moves) IsZero() bool { return len(m.byLock) == 0 }

func (m Moves) set(group *survey.LockGroup, address provider.Address, move Move) {
	if m.In(group) == nil {
		m.byLock[group.Dirs[0]] = map[provider.Address]Move{}
	}
	m.In(group)[address] = move
}

func heldBy(hold *survey.Hold) Move {
	if hold == nil {
		return Move{}
	}
	return Move{Holds: []survey.Hold{*hold}}
}
