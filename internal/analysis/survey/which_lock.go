package survey

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// This file decides which lock applies to a folder, who else uses it, and whether it is read-only.

// lockOf returns the lock that the engine is given in a folder whose tree has been read, and the seed if that is absent.
func (r Reader) lockOf(root *Root, own Lock, needs []Need) (lock, seed Lock) {
	shipped := root.Tree.Shipped
	switch {
	case shipped != nil && (shipped.ReplacesOwn || !root.HasLock):
		return root.besideShipped(own, *shipped, needs)
	case root.HasLock || root.SeedLock == "":
		return own, Lock{}
	}
	seed = r.LockFiles.Lock(root.SeedLock)
	rule, ignored := r.Ignored[root.SeedLock]
	isCommitted := !ignored || rule.Tracked
	// One that cannot be seen may serve, and a new lock would then override it.
	// If Terragrunt copies no lock back, the source's is the only one, fit or not.
	mayServe := seed.Kind == LeftOut || seed.serves(needs) || root.Module.KeepsSourceLock
	if root.SeedServes && isCommitted && mayServe {
		root.Ignored = nil
		root.noteIfLeftOut(seed)
		return seed, Lock{}
	}
	return own, seed
}

// besideShipped is lockOf for a root that is built from a remote package with a lock.
func (r *Root) besideShipped(own Lock, shipped module.ShippedLock, needs []Need) (lock, seed Lock) {
	lock = shippedLock(shipped)
	// Terragrunt copies a source's lock back to the unit, where it belongs, unless it is told not to or wipes the unit.
	applies := shipped.ReplacesOwn || r.NoNewLock != "" || shipped.Stays && lock.serves(needs)
	if !applies {
		return own, lock
	}
	if r.HasLock {
		r.ReplacedLock = r.LockPath()
	}
	r.Ignored = nil
	// A sign in the repository outranks this lock.
	other := r.Engine.Other()
	isOwn := func(e lockfile.Entry) bool { return e.Address.Host != other.DefaultHost() }
	if len(lock.Entries) > 0 && !slices.ContainsFunc(lock.Entries, isOwn) {
		r.Unchecked = append(r.Unchecked, syntax.Problem{
			Pos: shipped.Pos, Message: "the lock in this package is for another engine, and was not checked", Hint: `set engine = "` + string(other) + `" for the unit`,
		})
		lock.Kind, lock.File = LeftOut, lockfile.File{Problems: []lockfile.Problem{{Line: shipped.Pos.Line, Message: "it is for another engine"}}}
	}
	return lock, Lock{}
}

// shippedLock parses a lock in a remote package. All its lines are reported on the one that names the package.
func shippedLock(shipped module.ShippedLock) Lock {
	lock := Lock{Path: shipped.Pos.File, Kind: Shipped, Content: append([]byte{}, shipped.Content...), File: lockfile.Parse(shipped.Content)}
	lock.ReadOnly = &Hold{Pos: shipped.Pos, Reason: "its lock lies in this remote package"}
	for i := range lock.Entries {
		lock.Entries[i].Line = shipped.Pos.Line
	}
	for i := range lock.Problems {
		lock.Problems[i].Line = shipped.Pos.Line
	}
	return lock
}

// joinByLock makes one group of those that use one lock of the repository.
func joinByLock(groups []LockGroup) []LockGroup {
	followDanglingLinks(groups)
	byLock := map[string][]*LockGroup{}
	for i, group := range groups {
		key := group.Lock.Path
		if path.Base(key) != lockfile.Name && group.Lock.ReadOnly != nil {
			// One file may name the packages of many units.
			key = LockPath(group.Dirs[0])
		}
		byLock[key] = append(byLock[key], &groups[i])
	}
	joined := make([]LockGroup, 0, len(byLock))
	for _, name := range slices.Sorted(maps.Keys(byLock)) {
		joined = append(joined, join(byLock[name]))
	}
	return joined
}

// followDanglingLinks gives a root the absent lock of another that it links to. Once that is made, it must suit both.
func followDanglingLinks(groups []LockGroup) {
	for i, group := range groups {
		isTarget := func(other LockGroup) bool {
			return other.Lock.Path == group.Lock.linksTo && other.WantsLock() && !other.IsDoubtful()
		}
		if group.Lock.linksTo != "" && slices.ContainsFunc(group.Roots, Root.IsCertain) && slices.ContainsFunc(groups, isTarget) {
			groups[i].Lock = Lock{Path: group.Lock.linksTo}
		}
	}
}

// join makes one group of the users of one lock.
func join(users []*LockGroup) LockGroup {
	group := *users[0]
	if len(users) == 1 {
		return group
	}
	group.Roots = slices.Grow(group.Roots, len(users)-1)
	for _, user := range users[1:] {
		group.Dirs, group.Roots = append(group.Dirs, user.Dirs...), append(group.Roots, user.Roots...)
		if !slices.Equal(group.Platforms, user.Platforms) {
			group.Platforms = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(group.Platforms, user.Platforms)), provider.Platform.Compare))
		}
		group.Lock.ReadOnly = cmp.Or(group.Lock.ReadOnly, user.Lock.ReadOnly)
		group.Lock.Kind = min(group.Lock.Kind, user.Lock.Kind)
	}
	group.Dirs, group.Needs = slices.Compact(slices.Sorted(slices.Values(group.Dirs))), needsOf(group.Roots...)
	return group
}

// usedElsewhere returns the paths of the locks that folders outside the checked ones use too.
func (r Reader) usedElsewhere(checked []discover.Root) map[string]bool {
	isChecked := make(map[string]bool, len(checked))
	for _, folder := range checked {
		isChecked[folder.Path] = true
	}
	used := map[string]bool{}
	for _, name := range r.LinkedFromAfar {
		used[name] = true
	}
	markUsed := func(name string) {
		if target, err := treefs.Resolve(r.Files, name); err == nil {
			used[target] = true
		}
	}
	for _, name := range r.LockFiles.listed() {
		if !isChecked[path.Dir(name)] {
			markUsed(name)
		}
	}
	// The users of one lock share their list, so it is gone through once.
	seen := map[string]bool{}
	for _, folder := range checked {
		name := folder.LockPath()
		if len(folder.LockUsers) == 0 || seen[name] {
			continue
		}
		seen[name] = true
		if folder.HasUnknownLockUsers || slices.ContainsFunc(folder.LockUsers, func(dir string) bool { return !isChecked[dir] }) {
			markUsed(name)
		}
	}
	return used
}

// whyNoNewLock says why no lock may be made for a group, or is nil if one may.
func (g LockGroup) whyNoNewLock() *Hold {
	if !g.CanChoose() {
		return g.UnreadHold()
	}
	for _, root := range g.Roots {
		if hold := root.WhyNoNewLock(); hold != nil {
			return hold
		}
	}
	return nil
}

// WhyNoNewLock says why no lock may be made for the root even once all its modules are read, or is nil.
func (r Root) WhyNoNewLock() *Hold {
	switch {
	case r.KeptOut():
		return &Hold{Pos: r.Ignored.Pos, Reason: "this rule keeps its lock out of git"}
	case !r.IsCertain():
		return &Hold{Pos: r.Tree.Anchor, Reason: "it may be no root; name it as a PATH, or set root = true for it"}
	case r.NoNewLock != "":
		return &Hold{Pos: r.Tree.Anchor, Reason: "it has no lock; " + r.NoNewLock}
	case len(r.Tree.Requirements) == 0:
		return &Hold{Pos: r.Tree.Anchor, Reason: "it needs no provider"}
	case r.Basis == discover.Undecided:
		return &Hold{Pos: r.Tree.Anchor, Reason: "it has no lock; " + EngineHint}
	}
	return nil
}
