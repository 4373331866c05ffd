package survey

import (
	"iter"
	"slices"

	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// LockGroup is one lock, present or not, with the folders that use it. It must suit them all.
type LockGroup struct {
	Lock Lock
	// Seed is a lock elsewhere that an absent one starts from.
	Seed Lock
	// Dirs are the folders, sorted. Roots are those of them in which init is run.
	Dirs      []string
	Roots     []Root
	Engine    provider.Engine
	Platforms []provider.Platform
	// Needs pools the needs of the roots, sorted by address.
	Needs []Need
	// Providers has one for each provider that is needed or locked, sorted by address. An unreadable lock has none.
	Providers []Provider
	// Untouched says that the group is checked only because a change widens the check.
	Untouched bool
}

// CountedRoots yields those of Roots that count as roots.
func (g LockGroup) CountedRoots() iter.Seq[Root] {
	return func(yield func(Root) bool) {
		for _, root := range g.Roots {
			if root.Role == discover.IsRoot && !yield(root) {
				return
			}
		}
	}
}

// WantsLock reports whether the folders need a lock that they do not have.
func (g LockGroup) WantsLock() bool {
	return !g.Lock.Exists() && slices.ContainsFunc(g.Roots, func(r Root) bool { return len(r.Tree.Requirements) > 0 })
}

// KeepsWindows reports whether an entry that had Windows is to keep it: the user has not said which platforms are wanted.
func (g LockGroup) KeepsWindows() bool {
	isDefault := func(r Root) bool { return r.DefaultPlatforms }
	return slices.ContainsFunc(g.Roots, isDefault) && !slices.Contains(g.Platforms, provider.Windows)
}

// LacksEntry reports whether a needed provider has no entry in the lock itself.
func (g LockGroup) LacksEntry() bool {
	return slices.ContainsFunc(g.Providers, func(p Provider) bool { return p.Fit == Unlocked || p.Fit == Seeded })
}

// IsDoubtful reports whether nothing shows that an engine is ever run for the group.
func (g LockGroup) IsDoubtful() bool {
	isLockless := !g.Lock.Exists() && !slices.ContainsFunc(g.Roots, Root.IsCertain)
	return isLockless || g.Lock.Kind == Stray
}

// Complete reports whether the group has roots, and all that they require is known.
func (g LockGroup) Complete() bool {
	return len(g.Roots) > 0 && !slices.ContainsFunc(g.Roots, func(r Root) bool { return !r.Complete() })
}

// CanChoose reports whether enough is known of what the roots require to choose a version for them.
func (g LockGroup) CanChoose() bool {
	return len(g.Roots) > 0 && !slices.ContainsFunc(g.Roots, Root.HidesNeeds)
}

// KnowsAllNeeds reports whether a provider that is not among Needs is certainly not needed.
func (g LockGroup) KnowsAllNeeds() bool { return g.Complete() && !g.Lock.UsedElsewhere }

// UnreadHold says why a provider does not move in a group that is not Complete.
func (g LockGroup) UnreadHold() *Hold {
	hold := &Hold{Reason: "a module is forbidden, so its constraints were not read"}
	for _, root := range g.Roots {
		switch tree := root.Tree; {
		case len(tree.Problems) > 0:
			return &Hold{Pos: tree.Problems[0].Pos, Reason: "the configuration is invalid here"}
		case len(root.Unchecked) > 0:
			return &Hold{Pos: root.Unchecked[0].Pos, Reason: "this was not checked"}
		case len(tree.Unread) > 0 && !root.AssumedComplete:
			return &Hold{Pos: tree.Unread[0].Pos, Reason: "this was not read, and may hold a constraint; " + AssumeCompleteHint}
		case len(tree.Unread) > 0:
			hold = &Hold{Pos: tree.Unread[0].Pos, Reason: "this was not read, and nothing else needs the provider, so its constraints are unknown"}
		}
	}
	return hold
}

// WithLock returns the group as it would be with other content in its lock.
func (g LockGroup) WithLock(content []byte) LockGroup {
	g.Lock.Kind, g.Lock.Content, g.Lock.File = max(g.Lock.Kind, Committed), content, lockfile.Parse(content)
	g.Seed = Lock{}
	return g.withProviders()
}

// WithCommitted returns the group with the entries that a committed lock has and its own has lost. One that is known already stays.
func (g LockGroup) WithCommitted(committed Lock) LockGroup {
	g.Providers = slices.Clone(g.Providers)
	for i, p := range g.Providers {
		entries := slices.Concat(g.misplacedIn(committed, p.Need), committed.Find(p.Address))
		isLost := !g.Lock.Has(p.Address) && !g.Migrates(p) && p.Committed.Version.IsZero()
		if len(entries) == 0 || !isLost {
			continue
		}
		entry := entries[len(entries)-1]
		if !slices.ContainsFunc(p.Base, func(was lockfile.Entry) bool { return was.Version == entry.Version }) {
			g.Providers[i].Committed = entry
		}
	}
	return g
}

// WithTrees returns the group as it would be if its roots' trees were those that treeOf gives.
func (g LockGroup) WithTrees(treeOf func(Root) module.Tree) LockGroup {
	g.Roots = slices.Clone(g.Roots)
	for i, root := range g.Roots {
		g.Roots[i].Tree = treeOf(root)
	}
	g.Needs = needsOf(g.Roots...)
	return g.withProviders()
}

func (g LockGroup) renamed(rename func(dir string) string) LockGroup {
	g.Dirs, g.Roots = slices.Clone(g.Dirs), slices.Clone(g.Roots)
	for i, dir := range g.Dirs {
		g.Dirs[i] = rename(dir)
	}
	slices.Sort(g.Dirs)
	for i, root := range g.Roots {
		g.Roots[i].Path, g.Roots[i].Follows.Dir = rename(root.Path), rename(root.Follows.Dir)
	}
	g.Needs = needsOf(g.Roots...)
	return g.withProviders()
}
