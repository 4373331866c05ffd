package permit

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// These are the cases in which a true entry would make an init fail that passes without it.

// harmToOtherUser refuses a further entry in a shared lock that is whole and exact for one of its roots.
// A read-only init fails on an entry that its root does not need.
func harmToOtherUser(e Edit) *survey.Hold {
	lock := e.Group.Lock
	isShort := func(entry lockfile.Entry) bool { return entry.CountH1() < len(e.Group.Platforms) }
	isSharedAndWhole := len(e.Group.Roots) > 1 && lock.Exists() && !slices.ContainsFunc(lock.Entries, isShort)
	if !isSharedAndWhole || !lock.VersionOf(e.Provider).IsZero() {
		return nil
	}
	// The lock may still be the other engine's.
	isUnmet := func(need survey.Need) bool {
		version := lock.VersionOf(need.Address)
		return version.IsZero() || !need.Constraints.Allows(version)
	}
	for _, root := range e.Group.Roots {
		needs := root.Needs()
		if len(needs) == len(lock.Entries) && !slices.ContainsFunc(needs, isUnmet) {
			reason := fmt.Sprintf("%s shares this lock and does not need it, so its read-only init would fail; require it there too, or give each root its own lock", root.Path)
			return &survey.Hold{Pos: lock.At(0), Reason: reason}
		}
	}
	return nil
}

// harmToUnit refuses the first hashes of a provider whose package Terragrunt alters, so that it matches none.
func harmToUnit(e Edit) *survey.Hold {
	hasHashes := func(entry lockfile.Entry) bool { return len(entry.Hashes) > 0 }
	for _, root := range e.Group.Roots {
		altered := root.AlteredPackages(e.Provider, e.Group.Platforms)
		if len(altered) > 0 && !slices.ContainsFunc(e.Group.Lock.Find(e.Provider), hasHashes) {
			return &survey.Hold{
				Pos:    syntax.Pos{File: altered[0].Path},
				Reason: "Terragrunt adds a manifest to this unpacked package, so init would fail on any hash; commit the zips instead",
			}
		}
	}
	return nil
}
