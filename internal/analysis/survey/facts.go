// Package survey reads what lies in a repository: its folders, what their modules require, and their locks.
// It asks no registry about providers.
package survey

import (
	"cmp"
	"slices"

	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/initscan"
)

// Facts is what was read of one side of a change.
type Facts struct {
	// Locks are those of the checked folders, sorted by path.
	Locks []LockGroup
	// Libraries are the checked modules that nothing calls and that have no lock. Only their sources count.
	Libraries []LockGroup
	// Unaffected are the locks of roots that are not checked, for rules that compare roots.
	Unaffected []LockGroup
	// Followed are the roots that a checked one follows, and that are not checked.
	Followed []LockGroup
	// Folders are the checked folders that are not roots.
	Folders []discover.Folder
	Inits   []initscan.Init
	Sums    Sums
	// Offline says that the user has ruled out asking the modules' hosts.
	Offline bool
	// Sparse says that the checkout leaves out some of the tracked files.
	Sparse bool
	// Tags holds the claims that a change makes or ends.
	Tags map[Claim]ClaimedTag
}

// Roots returns the checked roots, sorted by path.
func (f Facts) Roots() (roots []discover.Root) {
	for _, group := range f.Locks {
		for root := range group.CountedRoots() {
			roots = append(roots, root.Root)
		}
	}
	slices.SortFunc(roots, func(a, b discover.Root) int { return cmp.Compare(a.Path, b.Path) })
	return roots
}

// Renamed returns the facts with each folder under the path that a change gives it. Files keep their paths.
func (f Facts) Renamed(paths map[string]string) Facts {
	if len(paths) == 0 {
		return f
	}
	rename := func(dir string) string { return cmp.Or(paths[dir], dir) }
	for _, groups := range []*[]LockGroup{&f.Locks, &f.Libraries, &f.Unaffected, &f.Followed} {
		*groups = slices.Clone(*groups)
		for i, group := range *groups {
			(*groups)[i] = group.renamed(rename)
		}
	}
	f.Folders = slices.Clone(f.Folders)
	for i := range f.Folders {
		f.Folders[i].Path = rename(f.Folders[i].Path)
	}
	return f
}

// LocksByRoot indexes groups by their roots. An earlier group wins.
func LocksByRoot(lists ...[]LockGroup) map[string]*LockGroup {
	byRoot := map[string]*LockGroup{}
	for _, groups := range slices.Backward(lists) {
		for i := range groups {
			for _, root := range groups[i].Roots {
				byRoot[root.Path] = &groups[i]
			}
		}
	}
	return byRoot
}
