// Package survey gathers the facts that the rules need: locks, requirements and what the registries
// publish. It also records what could not be read or reached.
package survey

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/initscan"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Facts is everything that the rules may know.
type Facts struct {
	// Locks are sorted by the path of their lock.
	Locks []LockGroup
	// Unaffected are the locks of roots that are not checked, for rules that compare roots.
	Unaffected []LockGroup
	// Followed are the locks of the roots that a checked one follows, and that are not checked.
	Followed []LockGroup
	// Folders are the checked folders that are not roots.
	Folders  []discover.Folder
	Inits    []initscan.Init
	Registry RegistryFacts
	Sums     Sums
	// Offline says that the user has ruled out asking the modules' hosts.
	Offline bool
	// Tags holds the claims that a change makes.
	Tags map[Claim]ClaimedTag
}

// LockGroup is one lock file, present or not, with the folders that use it. Links
// let several folders use one lock; it must then suit them all.
type LockGroup struct {
	Lock Lock
	// Dirs are the folders, sorted. Roots are those of them that are roots.
	Dirs      []string
	Roots     []Root
	Engine    provider.Engine
	Platforms []provider.Platform
	// Needs pools the needs of the roots, sorted by address.
	Needs []Need
	// Selections has one for each provider that is needed or locked, sorted by address.
	Selections []Selection
	// Targets holds where the user asks providers to go.
	Targets map[provider.Address]Target
	// Replaced holds the entries that no selection keeps, but that are judged all the same.
	Replaced []Selection
	// UsedElsewhere says that a folder which is not checked may use the lock too.
	UsedElsewhere bool
	// ReplacesLock says that a wrapper copies the lock over another of the repository.
	ReplacesLock bool
	// Untouched says that the group is checked only because a change widens the check. Fix leaves its files alone.
	Untouched bool
	// seed is the lock elsewhere that a new lock starts from.
	seed Lock
}

// Lock is a lock file as it was found.
type Lock struct {
	// Path is link-free, unless the link cannot be followed.
	Path    string
	Exists  bool
	Content []byte
	// Shipped says that it lies in a remote package. Path is then the file that names the package.
	Shipped bool
	// LeftOut says that a sparse checkout leaves it out. It is then unreadable, but not invalid.
	LeftOut bool
	// File is empty for an absent lock, and has a problem for an unreadable one.
	lockfile.File
}

// At returns the position of a line of the lock.
func (l Lock) At(line int) syntax.Pos { return syntax.Pos{File: l.Path, Line: line} }

// VersionOf returns the highest version that the lock has for a provider, on either public registry. It may be zero.
func (l Lock) VersionOf(address provider.Address) provider.Version {
	for _, entry := range slices.Backward(l.Entries) {
		if entry.Address.HasName(address.AnyPublic()) {
			return entry.Version
		}
	}
	return provider.Version{}
}

// RootPolicy is what the user has decided about one root.
type RootPolicy struct {
	Follows Follows
	// AssumedComplete says that what is unread in the root changes no provider.
	AssumedComplete bool
}

// Root is a root and what its modules require.
type Root struct {
	discover.Root
	RootPolicy
	Tree module.Tree
	// LocalPackages are those in the root's terraform.d/plugins, of the providers that it may need.
	LocalPackages []LocalPackage
	// PluginPaths are the link-free paths through which those were sought.
	PluginPaths []string
	// Installed is nil unless the installed modules are checked.
	Installed *Installation
	// Ignored is the git rule that matches the root's lock, if any.
	Ignored *IgnoreRule
	// UsesSeed says that the root has no lock of its own, and that its wrapper supplies one that fits.
	UsesSeed bool
	// UsesShipped says that the lock in effect lies in a remote package.
	UsesShipped bool
}

// IgnoreRule is a line of an ignore file that matches a lock.
type IgnoreRule struct {
	Pos     syntax.Pos
	Pattern string
	// Personal says that the file is not the repository's but this clone's or this user's.
	Personal bool
	// Tracked says that git tracks the lock all the same.
	Tracked bool
}

// KeptOut reports whether an ignore rule keeps the root's lock out of git.
func (r Root) KeptOut() bool { return r.Ignored != nil && !r.Ignored.Tracked }

// WantsLock reports whether the root needs a lock that it does not have.
func (r Root) WantsLock() bool {
	return !r.HasLock && !r.UsesSeed && !r.UsesShipped && len(r.Tree.Requirements) > 0
}

// Complete reports whether the group has roots, and all that they require is known.
func (g LockGroup) Complete() bool {
	return len(g.Roots) > 0 && !slices.ContainsFunc(g.Roots, func(r Root) bool { return !r.Tree.Complete() })
}

// CanChoose reports whether enough is known of what the roots require to choose a version for them.
func (g LockGroup) CanChoose() bool {
	return len(g.Roots) > 0 && !slices.ContainsFunc(g.Roots, Root.HidesNeeds)
}

// HidesNeeds reports whether the root may need more than is known.
func (r Root) HidesNeeds() bool {
	if r.AssumedComplete {
		r.Tree.Unread = nil
	}
	return !r.Tree.Complete()
}

// MetOutage reports whether a module of the root is missing something because of its host or the run.
func (r Root) MetOutage() bool {
	return slices.ContainsFunc(r.Tree.Remotes, func(remote module.Remote) bool { return remote.Outage }) ||
		slices.ContainsFunc(r.Tree.Unread, func(problem module.Unread) bool { return problem.Blocker != "" })
}

// Audited returns the selections and the replaced entries.
func (g LockGroup) Audited() []Selection {
	if len(g.Replaced) == 0 {
		return g.Selections
	}
	return slices.Concat(g.Selections, g.Replaced)
}

func (g LockGroup) usesSeed() bool {
	return slices.ContainsFunc(g.Roots, func(r Root) bool { return r.UsesSeed })
}

// WithSeed returns the group as it would be with other content in the lock that its wrapper supplies.
func (g LockGroup) WithSeed(content []byte) LockGroup {
	g.seed.Content, g.seed.File = content, lockfile.Parse(content)
	g.Selections = slices.Clone(g.Selections)
	for i, sel := range g.Selections {
		if entries := g.seed.Find(sel.Address); sel.Origin == Seeded && len(entries) > 0 {
			g.Selections[i].keep(Seeded, entries[0], g.seed.Path)
		}
	}
	return g
}

// LockInEffect returns the lock that the engine is given: the group's own, or else its wrapper's.
func (g LockGroup) LockInEffect() Lock {
	if g.usesSeed() {
		return g.seed
	}
	return g.Lock
}

// KnowsAllNeeds reports whether a provider that is not among Needs is certainly not needed.
func (g LockGroup) KnowsAllNeeds() bool { return g.Complete() && !g.UsedElsewhere }

// WithLock returns the group as it would be with other content in its lock.
func (g LockGroup) WithLock(content []byte) LockGroup {
	g.Lock = Lock{Path: g.Lock.Path, Exists: true, Content: content, File: lockfile.Parse(content)}
	g.Roots = slices.Clone(g.Roots)
	for i := range g.Roots {
		g.Roots[i].HasLock = true
	}
	var selections []Selection
	for _, selection := range g.Selections {
		entries := g.Lock.Find(selection.Address)
		if len(entries) > 0 && entries[0].Version == selection.Outcome().Version {
			selection = *selection.Outcome()
			selection.made = !selection.HasHashes()
			selection.Replaces, selection.Kept = lockfile.Entry{}, nil
		}
		if len(entries) > 0 && entries[0].Version == selection.Version {
			selection.keep(Locked, entries[0], g.Lock.Path)
		}
		if len(entries) > 0 || selection.Needed {
			selections = append(selections, selection)
		}
	}
	g.Selections = selections
	g.Replaced = slices.DeleteFunc(slices.Clone(g.Replaced), func(old Selection) bool {
		return !slices.ContainsFunc(g.Lock.Entries, func(e lockfile.Entry) bool { return e.Release() == old.Release() })
	})
	return g
}

// WithTrees returns the group as it would be if its roots' trees were those that treeOf gives.
func (g LockGroup) WithTrees(treeOf func(Root) module.Tree) LockGroup {
	g.Roots = slices.Clone(g.Roots)
	for i, root := range g.Roots {
		g.Roots[i].Tree = treeOf(root)
	}
	g.Needs = needsOf(g.Roots...)
	return g
}

// CanCreateLock reports whether a lock may be made for the group where it has none.
func (g LockGroup) CanCreateLock() bool {
	return g.CanChoose() && !slices.ContainsFunc(g.Roots, func(r Root) bool { return r.Probable || r.KeptOut() || r.NoNewLock != "" || !r.WantsLock() })
}

// CanWriteLock reports whether fix may write the group's lock: it is the repository's, and is copied over no other.
func (g LockGroup) CanWriteLock() bool {
	isShipped := slices.ContainsFunc(g.Roots, func(r Root) bool { return r.UsesShipped })
	return !isShipped && !g.ReplacesLock && (g.Lock.Exists || g.CanCreateLock())
}
