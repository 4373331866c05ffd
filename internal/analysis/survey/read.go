package survey

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/memo"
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
	// Listed are the repository's files, among which links to locks are sought.
	Listed []string
	// Trees is nil if only the locks are to be read.
	Trees     Trees
	Platforms func(dir string) []provider.Platform
	// Ignored holds, by its path, the ignore rule of each lock that has one.
	Ignored map[string]IgnoreRule

	// parsed holds a Lock for each distinct content, by its SHA-256: many roots have the same.
	parsed *memo.Map[[sha256.Size]byte, Lock]
}

// LockPath returns where the lock of a folder lies, or would lie.
func LockPath(dir string) string { return path.Join(dir, lockfile.Name) }

// Sites reads the roots of a layout, and every lock in it.
func (r Reader) Sites(ctx context.Context, layout discover.Layout) []Site {
	r.parsed = new(memo.Map[[sha256.Size]byte, Lock])
	// Reading a root may wait for the network, so more are read at once than there are cores.
	roots := iter.Mapper[discover.Root, Site]{MaxGoroutines: max(32, 4*runtime.GOMAXPROCS(0))}
	sites := roots.Map(layout.Roots, func(root *discover.Root) Site { return r.rootSite(ctx, *root) })

	folders := slices.DeleteFunc(slices.Clone(layout.Others), func(f discover.Folder) bool { return !f.HasLock })
	for _, site := range sites {
		if root := site.Roots[0]; root.Borrows {
			folders = append(folders, discover.Folder{Path: path.Dir(root.SeedLock), Engine: root.Engine})
		}
	}
	others := iter.Map(folders, func(f *discover.Folder) Site { return r.site(f.Path, f.Engine, true) })

	sites = joinByLock(append(sites, others...))
	r.markUsedElsewhere(sites)
	return sites
}

func (r Reader) site(dir string, engine provider.Engine, hasLock bool) Site {
	site := Site{Dirs: []string{dir}, Engine: engine, Platforms: r.Platforms(dir), Lock: Lock{Path: LockPath(dir)}}
	if hasLock {
		site.Lock = r.lock(site.Lock.Path)
	}
	return site
}

func (r Reader) rootSite(ctx context.Context, found discover.Root) Site {
	site := r.site(found.Path, found.Engine, found.HasLock)
	root := Root{Root: found, Tree: module.Tree{Unread: []syntax.Problem{{Message: "only its lock was read"}}}}
	if r.Trees != nil {
		root.Tree = withinLimit(r.Trees.Tree(ctx, found.Module))
	}
	if rule, ignored := r.Ignored[LockPath(found.Path)]; ignored {
		root.Ignored = &rule
	}
	site.Needs = needsOf(root)
	if !found.HasLock && found.SeedLock != "" {
		site.seed = r.lock(found.SeedLock)
		rule, ignored := r.Ignored[found.SeedLock]
		root.Borrows = found.SeedServes && (!ignored || rule.Tracked) && serves(site.seed, site.Needs)
	}
	site.Roots = []Root{root}
	return site
}

func serves(lock Lock, needs []Need) bool {
	return len(lock.Problems) == 0 && !slices.ContainsFunc(needs, func(need Need) bool {
		_, fits := fitting(lock.Find(need.Address), need.Constraints)
		return !fits
	})
}

func (r Reader) lock(name string) Lock {
	lock := Lock{Path: name, Exists: true}
	target, err := treefs.Resolve(r.Files, name)
	if err != nil {
		cause := errors.Unwrap(err).Error()
		if errors.Is(err, fs.ErrNotExist) {
			cause = "its target does not exist"
		}
		lock.Problems = []lockfile.Problem{{Message: "it is a link that cannot be followed: " + cause}}
		return lock
	}
	lock.Path = target
	content, err := syntax.ReadFile(r.Files, target)
	if err != nil {
		lock.Problems = []lockfile.Problem{{Message: "it cannot be read: " + errors.Unwrap(err).Error()}}
		return lock
	}
	lock = r.parsed.Get(sha256.Sum256(content), func() Lock {
		// An empty lock exists, which a nil Content would deny.
		return Lock{Exists: true, Content: append([]byte{}, content...), File: lockfile.Parse(content)}
	})
	lock.Path = target
	return lock
}

// joinByLock makes one site of those that use one lock.
func joinByLock(sites []Site) []Site {
	byLock := make(map[string]*Site, len(sites))
	for i := range sites {
		site := &sites[i]
		first, shared := byLock[site.Lock.Path]
		if !shared {
			byLock[site.Lock.Path] = site
			continue
		}
		first.Dirs = slices.Compact(slices.Sorted(slices.Values(append(first.Dirs, site.Dirs...))))
		first.Platforms = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(first.Platforms, site.Platforms)), provider.Platform.Compare))
		first.Roots = append(first.Roots, site.Roots...)
		first.Needs = needsOf(first.Roots...)
	}
	joined := make([]Site, 0, len(byLock))
	for _, name := range slices.Sorted(maps.Keys(byLock)) {
		joined = append(joined, *byLock[name])
	}
	return joined
}

// markUsedElsewhere finds the locks that folders outside the sites use too.
func (r Reader) markUsedElsewhere(sites []Site) {
	checked := map[string]bool{}
	for _, site := range sites {
		for _, dir := range site.Dirs {
			checked[dir] = true
		}
	}
	usedElsewhere := map[string]bool{}
	for _, name := range r.Listed {
		if path.Base(name) != lockfile.Name || checked[path.Dir(name)] {
			continue
		}
		if target, err := treefs.Resolve(r.Files, name); err == nil {
			usedElsewhere[target] = true
		}
	}
	for i := range sites {
		sites[i].UsedElsewhere = usedElsewhere[sites[i].Lock.Path]
	}
}
