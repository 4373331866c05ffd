package verdict

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// standing is how a finding relates to the base. A higher one is graver.
type standing int

const (
	// existing: the base has it too, and it is no worse.
	existing standing = iota
	// brought: the base lacks it.
	brought
	// unproved: it is about something unread, on which the safety of the change depends.
	unproved
	// worse: it makes the state of a folder worse.
	worse
)

// judged is a finding with its standing.
type judged struct {
	rules.Finding
	standing standing
}

// standAlone gives findings the standing that they have without a base.
func standAlone(findings []rules.Finding) []judged {
	all := make([]judged, len(findings))
	for i, f := range findings {
		all[i] = judged{f, brought}
	}
	return all
}

// comparison holds the findings of the head against the base.
type comparison struct {
	base   *Base
	head   change.Inventory
	states map[string]State
	// claims holds all that the rules say of the base, each at its severity.
	claims map[claim]rules.Severity
}

// claim is one thing that a finding says of one folder.
type claim struct {
	rules.Key
	// alias tells apart the providers that one generic address stands for.
	alias provider.Alias
}

func claimsOf(f rules.Finding, dir string, folder change.Folder) (claims []claim) {
	for _, key := range f.Claims(dir) {
		claims = append(claims, claim{key, folder.Providers[f.Provider].Alias})
	}
	return claims
}

// usualSeverity is that of a finding before the user's policy.
func usualSeverity(f rules.Finding) rules.Severity { return cmp.Or(f.Severity, f.Rule.Rule().Severity) }

func newComparison(base *Base, atBase []rules.Finding, head change.Inventory) comparison {
	c := comparison{base: base, head: head, states: statesOf(atBase, base.Inventory), claims: map[claim]rules.Severity{}}
	for _, f := range atBase {
		for _, dir := range f.Folders() {
			for _, said := range claimsOf(f, dir, base.Inventory[dir]) {
				c.claims[said] = max(c.claims[said], usualSeverity(f))
			}
		}
	}
	return c
}

// compareWithBase gives each finding its standing, and returns all that is new.
func (j Judge) compareWithBase(ctx context.Context, findings []judged, head change.Inventory) rules.KeySet {
	isNew := rules.KeySet{}
	if len(findings) == 0 {
		return isNew
	}
	// The base is judged under the head's policy, so that a stricter one finds only what exists.
	facts := j.Base.Facts
	atBase := rules.Check(ctx, rules.Input{Facts: facts, Gaps: facts.Gaps(), Policy: j.Settings.Policy})
	c := newComparison(j.Base, slices.Concat(atBase, rules.AcrossLocks(facts.Facts)), head)
	for i, f := range findings {
		findings[i].standing = existing
		for _, dir := range f.Folders() {
			own := c.standingOf(f.Finding, dir)
			findings[i].standing = max(findings[i].standing, own)
			if own != existing {
				isNew.Add(f.Finding, dir)
			}
		}
	}
	return isNew
}

// standingOf decides whether a finding is an existing one in a folder, and if not, how grave it is that the change brings it.
func (c comparison) standingOf(f rules.Finding, dir string) standing {
	was, is, g := c.base.Inventory[c.origin(dir)], c.head[dir], f.Effect.Gap
	isSaid := func(said claim) bool { return c.claims[said] >= usualSeverity(f) }
	atBase := !slices.ContainsFunc(claimsOf(f, dir, is), func(said claim) bool { return !isSaid(said) })
	switch {
	case f.Effect.Lasting:
		return brought
	case slices.ContainsFunc(c.base.OtherParents, func(isNew rules.KeySet) bool { return !isNew.Has(f, dir) }):
		return existing
	case len(f.Platforms)+f.Shortfall > 0 && is.LeavesAlone(f.Provider):
		// The two sides may have been looked up to different depths.
		return existing
	case c.isWorse(f, dir):
		return worse
	case g != nil && g.IsUnread():
		return c.standingOfUnread(*g, was, is, atBase)
	case atBase && f.Rule == rules.InvalidConfig.ID && slices.Contains(is.InvalidFiles(), f.Pos.File) && deletesEntry(was, is):
		// An invalid file is unread too, and may need the entry.
		return unproved
	case g != nil && !g.Release.Address.IsZero():
		// The base's packages are not asked for, so only the change itself tells.
		atBase = g.LeftAlone
	}
	if atBase || f.Rule.Rule().Kind == rules.Lack && c.wasHidden(f, was, is) {
		return existing
	}
	return brought
}

// origin returns the base's folder that stands for one of the head's. A stack that does not parse stands for all its units.
func (c comparison) origin(dir string) string {
	is := c.head[dir].Root
	if is == nil || c.base.Inventory[dir].Root != nil {
		return dir
	}
	for above := range treefs.Upwards(dir) {
		isRead := func(name string) bool { return slices.Contains(is.Reads, name) }
		if c.head[above].Root == nil && slices.ContainsFunc(c.base.Inventory[above].InvalidFiles(), isRead) {
			return above
		}
	}
	return dir
}

// isWorse reports whether a finding makes a folder's state worse than it was.
func (c comparison) isWorse(f rules.Finding, dir string) bool {
	origin := c.origin(dir)
	was, is := c.base.Inventory[origin], c.head[dir]
	if !is.IsJudged() {
		return false
	}
	before, old, isNew := c.states[origin], was.Providers[f.Provider], was.Root == nil
	wasInUse := !old.Entry.Version.IsZero() && (old.Needed || !was.Complete)
	switch {
	case isNew, was.Root.Probable && is.IsCertain():
		// The state of no folder has no fault, and nobody was held to the faults of what might have been an example.
		before = State{}
	case len(f.Platforms) > 0 && wasInUse && !old.SameEntry(is.Providers[f.Provider]), f.Rule == rules.InvalidConfig.ID && f.Provider.IsZero():
		// No fault elsewhere in the folder excuses what a change does to an entry's platforms, or to the configuration.
		before = before.ofPart(f.Provider)
	}
	// A folder that may be no root is judged by plain init, unless someone keeps a lock there.
	least := rules.Init
	if is.IsCertain() || was.HasLock() && is.HasLock() {
		least = rules.Validate
	}
	// Nothing shows that any step is ever run in a new folder that may be an example or a snippet.
	isRun := !isNew || is.IsCertain() && !is.Root.Presumed
	return before.losesTrustBy(f) || isRun && before.isBrokenBy(f, is.Platforms, least)
}

// standingOfUnread weighs what a change does to a part that could not be read, and beside it.
func (c comparison) standingOfUnread(g gap.Gap, was, is change.Folder, atBase bool) standing {
	// A remote module is told by its source and version. Any other part is told only by where it lies.
	isRemote := len(is.Root.Tree.UnreadAt(g.Pos)) > 0
	readsAny := func(changed map[string]bool) bool {
		return !isRemote && slices.ContainsFunc(is.Root.Tree.Reads, func(name string) bool {
			return slices.ContainsFunc(slices.Collect(treefs.Upwards(name)), func(above string) bool { return changed[above] })
		})
	}
	isDependency := g.Kind == gap.UnreadSource || g.Kind == gap.UncheckedFile
	bringsIn := isDependency && (!atBase || readsAny(c.base.Submodules))
	movesProvider := !maps.EqualFunc(was.Providers, is.Providers, change.Provider.SameVersion) || mayNeedMore(was, is)
	hidesLock := g.Kind == gap.UncheckedFile && is.LockUnclear
	isEdited := !isRemote && c.base.Files[g.Pos.File] || readsAny(c.base.Files)
	switch {
	case hidesLock && changesDemand(was, is):
		return unproved
	case g.Remedy != gap.NoHost && (bringsIn || deletesEntry(was, is)):
		return unproved
	case !atBase || movesProvider || isEdited:
		return brought
	}
	return existing
}

// changesDemand reports whether the head asks anything of its lock that the base did not.
func changesDemand(was, is change.Folder) bool {
	for address, now := range is.Providers {
		before := was.Providers[address]
		before.Entry = now.Entry
		if !before.SameVersion(now) {
			return true
		}
	}
	return false
}

// mayNeedMore reports whether the head names a further provider, even if the unread part may make that another.
func mayNeedMore(was, is change.Folder) bool {
	return was.Root != nil && slices.ContainsFunc(is.Root.Tree.Requirements, func(now module.Requirement) bool {
		return !slices.ContainsFunc(was.Root.Tree.Requirements, func(before module.Requirement) bool { return before.Address == now.Address })
	})
}

func deletesEntry(was, is change.Folder) bool {
	for address, before := range was.Providers {
		if !before.Entry.Version.IsZero() && is.Providers[address].Entry.Version.IsZero() && !is.LockUnclear {
			return true
		}
	}
	return false
}

// wasHidden reports whether an invalid lock or file, which the change repairs, kept the rules from a finding.
// What a host failed to deliver never counts, and neither does anything that the change edits besides.
func (c comparison) wasHidden(f rules.Finding, was, is change.Folder) bool {
	changed := c.base.Files
	if was.LockUnclear && !is.LockUnclear {
		return f.Pos.File == is.Lock || !changed[f.Pos.File]
	}
	repaired := len(was.InvalidFiles()) > 0 && len(is.InvalidFiles()) == 0
	// The invalid file may have hidden which lock applies.
	sameLock := !changed[is.Lock] && (!was.HasLock() || was.Providers[f.Provider].SameEntry(is.Providers[f.Provider]))
	return repaired && sameLock && (!changed[f.Pos.File] || slices.Contains(was.InvalidFiles(), f.Pos.File))
}
