package survey

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// Request is what the user asks to move. With the zero value, a version that fits stays.
type Request struct {
	// Upgrade asks for the newest version of every provider.
	Upgrade bool
	// Providers have names as provider.ParseName gives them. One with no version is to go to the newest.
	Providers []provider.ReleaseID
	// From holds, by the path of a root, the lock whose versions the root is to take.
	From map[string]Lock
	// Accept holds the lines of the sum file that are to be replaced.
	Accept map[sumfile.Key]bool
}

// OldFaults says what fix does about the faults that the base of a change has too.
type OldFaults int

// The ways to treat old faults, from the most repair to the least.
const (
	// MendOld repairs them as any other.
	MendOld OldFaults = iota
	// MendOldHashes adds the hashes that they lack, but creates no entry and moves no version.
	MendOldHashes
	// LeaveOld repairs none.
	LeaveOld
)

// IsNarrow reports whether the request names what is to change, so that nothing else may.
func (r Request) IsNarrow() bool { return len(r.Providers) > 0 || r.From != nil || r.Accept != nil }

// Target is where one provider of one lock is asked to go.
type Target struct {
	// Version is zero for the newest that fits.
	Version provider.Version
	// Narrow is the request's IsNarrow.
	Narrow bool
	// From is the path of the lock that Version is taken from, if any, and Checksums are its zh for the release.
	From      string
	Checksums []provider.Hash
	// Rival is a lock with another version, which a second root of the same lock is to take.
	Rival string
}

// TargetsIn returns the target of each provider of a lock that the request concerns.
func (r Request) TargetsIn(group LockGroup) (targets map[provider.Address]Target) {
	// An example that has no lock has nothing to move.
	isExample := group.IsDoubtful() && r.From == nil
	asksNothing := !r.Upgrade && !r.IsNarrow()
	if asksNothing || isExample || group.Untouched {
		return nil
	}
	for _, root := range group.Roots {
		for _, address := range root.MayNeed(group.Lock) {
			if target, asked := r.targetOf(root.Path, address); asked {
				if targets == nil {
					targets = map[provider.Address]Target{}
				}
				if first, seen := targets[address]; !seen {
					targets[address] = target
				} else if first.Version != target.Version {
					first.Rival = target.From
					targets[address] = first
				}
			}
		}
	}
	return targets
}

func (r Request) targetOf(dir string, address provider.Address) (Target, bool) {
	for _, named := range r.Providers {
		if address.HasName(named.Address) {
			return Target{Version: named.Version, Narrow: true}, true
		}
	}
	from := r.From[dir]
	if entries := from.Find(address); len(entries) > 0 {
		checksums := slices.DeleteFunc(slices.Clone(entries[0].Hashes), func(hash provider.Hash) bool { return !hash.IsZH() })
		return Target{Version: entries[0].Version, Narrow: true, From: from.Path, Checksums: checksums}, true
	}
	if version := from.VersionOf(address); !version.IsZero() {
		return Target{Version: version, Narrow: true, From: from.Path}, true
	}
	return Target{}, r.Upgrade
}

// IsTarget reports whether the user asks a provider of the lock to move.
func (g LockGroup) IsTarget(address provider.Address) bool {
	_, asked := g.Targets[address]
	return asked
}

// Concerns reports whether a narrow request lets fix write a provider's entry. A lock that is
// adopted from another needs all of its entries.
func (g LockGroup) Concerns(address provider.Address) bool {
	if g.IsTarget(address) {
		return true
	}
	for _, target := range g.Targets {
		return target.From != "" && !g.Lock.Exists()
	}
	return false
}
