package permit

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// Aim is what an Intent names, as it was found in the repository. With the zero value, a version that fits stays.
type Aim struct {
	// All asks for the newest version of every provider.
	All bool
	// Named are to go to their version or, with none, to the newest.
	Named []provider.ReleaseID
	// Sources holds, by the path of a root, the lock whose versions the root is to take.
	Sources map[string]survey.Lock
	// Accepted holds the masked keys of the sum file's lines that are to be replaced.
	Accepted map[sumfile.Key]bool
	// Orders holds what set does to each root that it is about, and Retired the lines of the sum file that no root then uses.
	Orders  map[string]Order
	Retired map[sumfile.Key]bool
}

// Order is what set does to one root, besides editing its files. It is zero for a root that is held.
type Order struct {
	Targets Targets
	// Repairs are the other providers whose entries the edits bear on.
	Repairs      []provider.Address
	MovesModules bool
}

// Target is where one provider of one lock is asked to go.
type Target struct {
	// Version is zero for the newest that fits.
	Version provider.Version
	// Named says that the user has singled the provider out, and so expects to hear why it stays.
	Named bool
	// From is the path of the lock that Version is taken from, if any, and Checksums are its zh for the release.
	From      string
	Checksums []provider.Hash
	// Rival is a lock with another version, which a second root of the same lock is to take.
	Rival string
}

// Targets holds the targets of one lock.
type Targets map[provider.Address]*Target

// TargetsIn returns the target of each provider of a lock that the aim concerns.
func (a Aim) TargetsIn(group *survey.LockGroup) (targets Targets) {
	// An example that has no lock has nothing to move.
	isExample := group.IsDoubtful() && a.Sources == nil
	asksNothing := !a.All && a.Named == nil && a.Sources == nil
	if asksNothing || isExample || group.Untouched {
		return a.Orders[group.Dirs[0]].Targets
	}
	targets = Targets{}
	for _, root := range group.Roots {
		for _, address := range root.MayNeed(group.Lock) {
			target, first := a.targetOf(root.Path, address), targets[address]
			switch {
			case target == nil:
			case first == nil:
				targets[address] = target
			case first.Version != target.Version:
				first.Rival = target.From
			}
		}
	}
	return targets
}

func (a Aim) targetOf(dir string, address provider.Address) *Target {
	for _, named := range a.Named {
		if address.HasName(named.Address) {
			return &Target{Version: named.Version, Named: true}
		}
	}
	from := a.Sources[dir]
	entries, version := from.Find(address), from.VersionOf(address)
	switch {
	case len(entries) > 0:
		checksums := slices.DeleteFunc(slices.Clone(entries[0].Hashes), func(hash provider.Hash) bool { return !hash.IsZH() })
		return &Target{Version: entries[0].Version, Named: true, From: from.Path, Checksums: checksums}
	case !version.IsZero():
		return &Target{Version: version, Named: true, From: from.Path}
	case a.All:
		return &Target{}
	}
	return nil
}

// Aimed returns the permit with an aim, and with its targets in some locks.
func (p Permit) Aimed(aim Aim, groups []survey.LockGroup) Permit {
	p.aim, p.targets = aim, map[string]Targets{}
	for i := range groups {
		targets := aim.TargetsIn(&groups[i])
		if len(targets) > 0 {
			p.targets[groups[i].Dirs[0]] = targets
		}
	}
	return p
}

// Targets returns where the providers of a lock are asked to go.
func (p Permit) Targets(group *survey.LockGroup) Targets { return p.targets[group.Dirs[0]] }

// Concerns reports whether a provider is among what the user has named. A lock that is adopted from another needs all of its entries.
func (p Permit) Concerns(group *survey.LockGroup, address provider.Address) bool {
	targets := p.Targets(group)
	if targets[address] != nil || slices.Contains(p.aim.Orders[group.Dirs[0]].Repairs, address) {
		return true
	}
	for _, target := range targets {
		return target.From != "" && !group.Lock.Exists()
	}
	return false
}
