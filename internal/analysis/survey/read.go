package survey

import (
	"context"
	"io"
	"io/fs"
	"runtime"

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

// Locks reads some folders, and groups them by the lock that applies to each.
func (r Reader) Locks(ctx context.Context, folders []discover.Root) []LockGroup {
	if len(folders) == 0 {
		return nil
	}
	groups, usedElsewhere := joinByLock(r.Each(ctx, folders)), r.usedElsewhere(folders)
	for i := range groups {
		group := &groups[i]
		group.Lock.UsedElsewhere = usedElsewhere[group.Lock.Path]
		switch {
		case group.Lock.Kind == Absent:
			group.Lock.ReadOnly = group.whyNoNewLock()
		case group.Lock.Kind == Stray && group.Lock.UsedElsewhere:
			group.Lock.Kind = Committed
		}
		if r.Trees != nil {
			*group = group.withProviders()
		}
	}
	return groups
}

// ReadAtOnce is how many roots are read at a time. One may wait for the network, so they are more than the cores.
func ReadAtOnce() int { return max(32, 4*runtime.GOMAXPROCS(0)) }

// Each reads each folder as if no other used its lock.
func (r Reader) Each(ctx context.Context, folders []discover.Root) []LockGroup {
	mapper := iter.Mapper[discover.Root, LockGroup]{MaxGoroutines: ReadAtOnce()}
	return mapper.Map(folders, func(folder *discover.Root) LockGroup { return r.group(ctx, *folder) })
}

func (r Reader) group(ctx context.Context, folder discover.Root) LockGroup {
	group := LockGroup{Dirs: []string{folder.Path}, Engine: folder.Engine, Platforms: r.Platforms(folder.Path), Lock: r.ownLock(folder)}
	if !folder.HasTree() {
		return group
	}
	root := r.root(ctx, folder, group.Lock)
	group.Engine, group.Needs = root.Engine, needsOf(root)
	group.Lock, group.Seed = r.lockOf(&root, group.Lock, group.Needs)
	if root.ReplacedLock != "" {
		root.Unchecked = append(root.Unchecked, syntax.Problem{
			Pos:     syntax.Pos{File: root.ReplacedLock, Line: 1},
			Message: "this lock has no effect and is not checked: `terragrunt stack generate` copies the template's over it",
			Hint:    "delete one of the two; until then fix changes neither",
		})
	}
	group.Roots = []Root{root}
	return group
}

// ownLock returns the lock that discovery has found for a folder.
func (r Reader) ownLock(folder discover.Root) Lock {
	if !folder.HasLock {
		return Lock{Path: folder.LockPath()}
	}
	lock := r.LockFiles.Lock(folder.LockPath())
	if !lock.Readable() && r.Private != nil && r.Private(lock.Path) {
		lock.Problems = []lockfile.Problem{{Line: lock.Problems[0].Line, Message: module.InvalidNotQuoted}}
	}
	if folder.ReplacesLock {
		lock.ReadOnly = &Hold{Pos: lock.At(0), Reason: "a stack copies this lock over another; delete one of the two"}
	}
	if folder.Role == discover.Unconfigured && lock.Kind == Committed {
		lock.Kind = Stray
	}
	return lock
}

func (r Reader) root(ctx context.Context, folder discover.Root, own Lock) Root {
	root := Root{Root: folder}
	if r.Policy != nil {
		root.RootPolicy = r.Policy(folder.Path)
	}
	rule, ignored := r.Ignored[folder.LockPath()]
	if ignored && folder.NoNewLock == "" {
		root.Ignored = &rule
	}
	switch cause := context.Cause(ctx); {
	case r.Trees == nil:
		root.Unchecked = []syntax.Problem{{Message: "only its lock was read"}}
	case cause != nil:
		root.Tree.Anchor = syntax.Pos{File: folder.Path}
		root.Unchecked = []syntax.Problem{{Pos: root.Tree.Anchor, Message: "this root was not read: " + cause.Error(), Blocker: cause.Error()}}
	default:
		root.Tree = r.Trees.Tree(ctx, folder.Module)
		root.Root = folder.Reconsidered(root.Tree)
		if root.Engine != folder.Engine {
			root.Tree = r.Trees.Tree(ctx, root.Module)
		}
		root.holdToLimit()
		r.readLocalPackages(ctx, &root, own)
	}
	root.noteIfLeftOut(own)
	return root
}

func (r *Root) noteIfLeftOut(lock Lock) {
	if lock.Kind == LeftOut {
		r.Unchecked = append(r.Unchecked, syntax.Problem{Pos: lock.At(0), Message: "this lock is not checked: " + treefs.ErrOutsideSparse.Error()})
	}
}
