package permit

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// These are the cases in which a true entry would make an init fail that passes without it.

// harmToOtherUser refuses a further entry in a shared lock that suits one of its roots exactly.
// A read-only init fails on an entry that its root does not need.
func harmToOtherUser(e Edit) *survey.Hold {
	lock := e.Group.Lock
	if len(e.Group.Roots) < 2 || !lock.Exists() || lock.Has(e.Provider) {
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
			cause, remedy := "does not need it", "require it there too, or give each root its own lock"
			if !lock.VersionOf(e.Provider).IsZero() {
				cause, remedy = "takes it from the other registry", "give both roots one engine, or each its own lock"
			}
			return &survey.Hold{Pos: lock.At(0), Reason: fmt.Sprintf("%s shares this lock and %s, so its read-only init would fail; %s", root.Path, cause, remedy)}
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
