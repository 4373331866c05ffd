package survey

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Trees reads the module trees of roots. It is called concurrently.
type Trees interface {
	Tree(ctx context.Context, root module.Root) module.Tree
}

// Reader gathers the facts that lie in a repository.
type Reader struct {
	Files fs.FS
	// LockFiles are those of Files.
	LockFiles *LockFiles
	// LinkedFromAfar are the locks to which a folder outside the sparse checkout links.
	LinkedFromAfar []string
	// Trees is nil if only the locks are to be read.
	Trees     Trees
	Platforms func(dir string) []provider.Platform
	// Policy may be nil.
	Policy func(dir string) RootPolicy
	// HashZip returns the h1 of a zipped package. If it is nil, local packages are listed but not hashed.
	HashZip func(context.Context, io.Reader) (provider.Hash, error)
	// Private reports whether git ignores a file, so that nothing of it may be shown. It may be nil.
	Private func(name string) bool
	// Ignored holds, by its path, the ignore rule of each lock that has one.
	Ignored map[string]IgnoreRule
}

// LockPath returns the path of the lock in a folder. A root may use another: see discover.Root.LockPath.
func LockPath(dir string) string { return path.Join(dir, lockfile.Name) }

// Locks reads the roots of a layout, and every lock in it.
func (r Reader) Locks(ctx context.Context, layout discover.Layout) []LockGroup {
	if len(layout.Roots)+len(layout.Others) == 0 {
		return nil
	}
	// Reading a root may wait for the network, so more are read at once than there are cores.
	roots := iter.Mapper[discover.Root, LockGroup]{MaxGoroutines: max(32, 4*runtime.GOMAXPROCS(0))}
	groups := roots.Map(layout.Roots, func(root *discover.Root) LockGroup { return r.rootGroup(ctx, *root) })

	folders := slices.DeleteFunc(slices.Clone(layout.Others), func(f discover.Folder) bool { return !f.HasLock })
	for _, group := range groups {
		if root := group.Roots[0]; root.UsesSeed {
			folders = append(folders, discover.Folder{Path: path.Dir(root.SeedLock), Engine: root.Engine})
		}
	}
	others := iter.Map(folders, func(f *discover.Folder) LockGroup {
		group := r.group(f.Path, LockPath(f.Path), f.Engine, true)
		group.ReplacesLock = f.ReplacesLock
		return group
	})

	groups = joinByLock(append(groups, others...))
	r.markUsedElsewhere(groups)
	return groups
}

func (r Reader) group(dir, lock string, engine provider.Engine, hasLock bool) LockGroup {
	group := LockGroup{Dirs: []string{dir}, Engine: engine, Platforms: r.Platforms(dir), Lock: Lock{Path: lock}}
	if hasLock {
		group.Lock = r.LockFiles.lock(group.Lock.Path)
	}
	if !group.Lock.Readable() && r.Private != nil && r.Private(group.Lock.Path) {
		group.Lock.Problems = []lockfile.Problem{{Line: group.Lock.Problems[0].Line, Message: module.InvalidNotQuoted}}
	}
	return group
}

func (r Reader) rootGroup(ctx context.Context, found discover.Root) LockGroup {
	group := r.group(found.Path, found.LockPath(), found.Engine, found.HasLock)
	group.ReplacesLock = found.ReplacesLock
	root := Root{Root: found, Tree: module.Tree{Unread: module.UnreadTexts(syntax.Problem{Message: "only its lock was read"})}}
	if r.Policy != nil {
		root.RootPolicy = r.Policy(found.Path)
	}
	switch cause := context.Cause(ctx); {
	case r.Trees == nil:
	case cause != nil:
		root.Tree.Anchor = syntax.Pos{File: found.Path}
		root.Tree.Unread = module.UnreadTexts(syntax.Problem{Pos: root.Tree.Anchor, Message: "this root was not read: " + cause.Error(), Blocker: cause.Error()})
	default:
		root.Tree = withinLimit(r.Trees.Tree(ctx, found.Module))
		r.readLocalPackages(ctx, &root, group.Lock)
	}
	if rule, ignored := r.Ignored[found.LockPath()]; ignored && found.NoNewLock == "" {
		root.Ignored = &rule
	}
	group.Needs = needsOf(root)
	group.useShipped(&root)
	root.reportReplaced()
	if group.Lock.LeftOut {
		root.addUnread(syntax.Problem{Pos: group.Lock.At(0), Message: "this lock is not checked: " + treefs.ErrOutsideSparse.Error()})
	}
	if !found.HasLock && found.SeedLock != "" {
		group.seed = r.LockFiles.lock(found.SeedLock)
		rule, ignored := r.Ignored[found.SeedLock]
		root.UsesSeed = found.SeedServes && (!ignored || rule.Tracked) && serves(group.seed, group.Needs)
	}
	group.Roots = []Root{root}
	return group
}

func serves(lock Lock, needs []Need) bool {
	return len(lock.Problems) == 0 && !slices.ContainsFunc(needs, func(need Need) bool {
		_, fits := fitting(lock.Find(need.Address), need.Constraints)
		return !fits
	})
}

// joinByLock makes one group of those that use one lock.
func joinByLock(groups []LockGroup) []LockGroup {
	byLock := make(map[string]*LockGroup, len(groups))
	for i := range groups {
		group := &groups[i]
		key := group.Lock.Path
		if group.Lock.Shipped {
			key = LockPath(group.Dirs[0])
		}
		first, shared := byLock[key]
		if !shared {
			byLock[key] = group
			continue
		}
		first.Dirs = append(first.Dirs, group.Dirs...)
		first.Platforms = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(first.Platforms, group.Platforms)), provider.Platform.Compare))
		first.ReplacesLock = first.ReplacesLock || group.ReplacesLock
		first.Roots = append(first.Roots, group.Roots...)
	}
	joined := make([]LockGroup, 0, len(byLock))
	for _, name := range slices.Sorted(maps.Keys(byLock)) {
		group := *byLock[name]
		if len(group.Dirs) > 1 {
			group.Dirs, group.Needs = slices.Compact(slices.Sorted(slices.Values(group.Dirs))), needsOf(group.Roots...)
		}
		joined = append(joined, group)
	}
	return joined
}

// markUsedElsewhere finds the locks that folders outside the groups use too.
func (r Reader) markUsedElsewhere(groups []LockGroup) {
	checked := map[string]bool{}
	for _, group := range groups {
		for _, dir := range group.Dirs {
			checked[dir] = true
		}
	}
	usedElsewhere := map[string]bool{}
	for _, name := range r.LinkedFromAfar {
		usedElsewhere[name] = true
	}
	for _, name := range r.LockFiles.listed() {
		if checked[path.Dir(name)] {
			continue
		}
		if target, err := treefs.Resolve(r.Files, name); err == nil {
			usedElsewhere[target] = true
		}
	}
	// The units of one template share their list of users, so it is gone through once.
	byTemplate := map[string]bool{}
	hasOtherUsers := func(root Root) bool {
		if _, known := byTemplate[root.LockDir]; !known && len(root.LockUsers) > 0 {
			byTemplate[root.LockDir] = slices.ContainsFunc(root.LockUsers, func(dir string) bool { return !checked[dir] })
		}
		return root.HasUnknownLockUsers || len(root.LockUsers) > 0 && byTemplate[root.LockDir]
	}
	for i := range groups {
		groups[i].UsedElsewhere = usedElsewhere[groups[i].Lock.Path] || slices.ContainsFunc(groups[i].Roots, hasOtherUsers)
	}
}
