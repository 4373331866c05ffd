package rules

import (
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// claim is one thing that a finding says about one root.
type claim struct {
	Key
	severity Severity
	// pos and unverified are those of the finding, before it was joined with others.
	pos        syntax.Pos
	unverified bool
}

func claimsOf(f Finding) (claims []claim) {
	if len(f.Roots) == 0 {
		f.Roots = []string{path.Dir(f.Pos.File)}
	}
	if f.about == nil {
		f.about = []string{f.Subject}
	}
	for _, f.Subject = range f.about {
		for _, key := range f.Keys() {
			claims = append(claims, claim{key, f.Severity, f.Pos, f.unverified})
		}
	}
	return claims
}

// BaseFindings holds all that the rules find at the base of a change, hidden findings too, each at its severity.
type BaseFindings map[Key]Severity

// CheckBase runs the rules on the base. headPath gives the path that a folder has after the change.
func (c Checker) CheckBase(facts survey.Facts, headPath func(dir string) string) BaseFindings {
	everyLock := survey.Facts{Locks: slices.Concat(facts.Locks, facts.Unaffected), Followed: facts.Followed, Registry: facts.Registry}
	comparingLocks := slices.DeleteFunc(All(), func(r Rule) bool { return !r.ComparesLocks })
	c.Base, c.Whole = nil, false
	found := BaseFindings{}
	for _, f := range slices.Concat(c.run(list, facts), c.run(comparingLocks, everyLock)) {
		for _, claim := range f.claims {
			claim.Root = headPath(claim.Root)
			found[claim.Key] = max(found[claim.Key], claim.severity)
		}
	}
	return found
}

// MarkExisting marks the findings of which every claim is as old as the base.
func (found BaseFindings) MarkExisting(findings []Finding, base change.Base, head change.Inventory) {
	for i, f := range findings {
		rule := f.Rule.Rule()
		findings[i].Existing = !rule.NeverExisting && !f.alwaysNew && !rule.OnChange && !slices.ContainsFunc(f.claims, func(c claim) bool { return found.isNew(c, base, head) })
	}
}

// New returns the key of each claim that the base does not have, in full and as just its rule, root and provider. A finding may be new in some of its roots only.
func (found BaseFindings) New(findings []Finding, base change.Base, head change.Inventory) KeySet {
	keys := KeySet{}
	for _, f := range findings {
		for _, c := range f.claims {
			if found.isNew(c, base, head) {
				keys[Key{Rule: c.Rule, Root: c.Root, Provider: c.Provider}], keys[c.Key] = true, true
			}
		}
	}
	return keys
}

func (found BaseFindings) isNew(c claim, base change.Base, head change.Inventory) bool {
	was, is := base.Inventory[c.Root], head[c.Root]
	// Both sides are looked up at the head's host, so the base says nothing of a provider that moves to another.
	moves := provider.IsGeneric(c.Provider.Host) && was.Providers[c.Provider].Alias != is.Providers[c.Provider].Alias
	if moves || c.unverified && touches(c, base.Files, was, is) {
		return true
	}
	return found[c.Key] < c.severity && (!c.Rule.Rule().NeedsReadableRoot || !wasHidden(c, base.Files, was, is))
}

// touches reports whether the change bears on what a finding could not verify or read.
// It may then have broken something unseen, although the base has the same finding.
func touches(c claim, changed map[string]bool, was, is change.Folder) bool {
	if !c.Provider.IsZero() {
		before, now := was.Providers[c.Provider], is.Providers[c.Provider]
		return !before.SameEntry(now) || !before.SameVersion(now)
	}
	// A remote module is told by its source and version. Any other unread thing is told only by its file.
	remote := slices.ContainsFunc(is.Modules, func(r module.Remote) bool { return r.Unread && r.Pos == c.pos })
	// A folder is among the changed paths only if it is a submodule or a link.
	isReplaced := func(dir string) bool {
		return slices.ContainsFunc(slices.Collect(treefs.Upwards(dir)), func(above string) bool { return changed[above] })
	}
	return !maps.EqualFunc(was.Providers, is.Providers, change.Provider.SameVersion) || !remote && (changed[c.pos.File] || slices.ContainsFunc(is.Reads, isReplaced))
}

// wasHidden reports whether an invalid lock or file, which the change repairs, kept the rules from a finding.
// What a host failed to deliver never counts, and neither does anything that the change edits besides.
func wasHidden(c claim, changed map[string]bool, was, is change.Folder) bool {
	if was.LockUnclear && !is.LockUnclear {
		return c.pos.File == is.Lock || !changed[c.pos.File]
	}
	repaired := len(was.InvalidFiles) > 0 && len(is.InvalidFiles) == 0
	sameLock := !changed[is.Lock] && was.Providers[c.Provider].SameEntry(is.Providers[c.Provider])
	return repaired && sameLock && (!changed[c.pos.File] || slices.Contains(was.InvalidFiles, c.pos.File))
}
