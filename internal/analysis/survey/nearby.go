package survey

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Select says how a version is chosen where a lock has none that fits.
type Select string

// The ways to select.
const (
	// SelectNewest takes the newest version that fits, as the engines do.
	SelectNewest Select = "newest"
	// SelectNearest prefers a version that is in use nearby.
	SelectNearest Select = "nearest"
)

// Follows names the root whose versions another may not pass, and the line that says so.
type Follows struct {
	Dir string
	Pos syntax.Pos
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

// followedVersion returns the version that the followed root has once this run's moves are made, or zero.
func (q question) followedVersion(root Root) provider.Version {
	followed := q.byRoot[root.Follows.Dir]
	if followed == nil || followed.Lock.Path == q.group.Lock.Path {
		return provider.Version{}
	}
	if owner := q.byRoot[path.Dir(followed.LockInEffect().Path)]; followed.usesSeed() && owner != nil {
		followed = owner
	}
	for _, sel := range followed.Selections {
		// Unattended, a root that is not asked to move may stay as it is.
		_, asked := followed.Targets[sel.Address]
		moves := sel.Outcome().Origin == Chosen && sel.Hold == nil && q.mayMove(*followed, sel.Address) && (asked || !q.Unattended)
		if moves && sel.Address.HasName(q.need.Address.AnyPublic()) {
			return sel.Outcome().Version
		}
	}
	return followed.LockInEffect().VersionOf(q.need.Address)
}

// nearVersions lists the versions that are in use nearby, the nearest first. They may not fit.
func (q question) nearVersions() (near []choice) {
	for _, root := range q.group.Roots {
		for _, v := range slices.Backward(slices.SortedFunc(slices.Values(q.Installed(root.Path, q.need.Address)), provider.Version.Compare)) {
			near = append(near, choice{version: v, reason: "as installed in " + path.Join(root.Path, ".terraform")})
		}
	}
	for _, root := range q.group.Roots {
		if v := q.followedVersion(root); !v.IsZero() {
			near = append(near, choice{version: v, reason: "as in " + root.Follows.Dir + ", which it follows"})
		}
	}
	for dir := range treefs.Upwards(q.group.Dirs[0]) {
		locked := q.lockedBelow()[place{dir, q.need.Address.AnyPublic()}]
		byUse := func(a, b provider.Version) int {
			return cmp.Or(cmp.Compare(len(locked[b]), len(locked[a])), b.Compare(a))
		}
		for _, v := range slices.SortedFunc(maps.Keys(locked), byUse) {
			near = append(near, choice{version: v, reason: "as in " + locked[v][0] + " nearby"})
		}
	}
	return near
}

// place is one provider in a folder and all below it.
type place struct {
	dir     string
	address provider.Address
}

// versionsByPlace lists, for each place, the roots that lock each version.
func versionsByPlace(groups []LockGroup) map[place]map[provider.Version][]string {
	index := map[place]map[provider.Version][]string{}
	for _, group := range groups {
		for _, root := range group.Roots {
			for dir := range treefs.Upwards(root.Path) {
				for _, entry := range group.Lock.Entries {
					key := place{dir, entry.Address.AnyPublic()}
					if index[key] == nil {
						index[key] = map[provider.Version][]string{}
					}
					index[key][entry.Version] = append(index[key][entry.Version], root.Path)
				}
			}
		}
	}
	return index
}
