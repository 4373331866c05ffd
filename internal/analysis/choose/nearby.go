package choose

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/provider"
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

// Nearby tells which versions are in use around a root.
type Nearby interface {
	// Installed lists the versions that init has installed in a root.
	Installed(dir string, address provider.Address) []provider.Version
	// AllLocks returns the locks of the whole repository.
	AllLocks(ctx context.Context) []survey.LockGroup
}

// followedVersion returns the version that the followed root has once this run's moves are made, or zero.
func (q question) followedVersion(root survey.Root) provider.Version {
	followed := q.byRoot[root.Follows.Dir]
	if followed == nil || followed.Lock.Path == q.group.Lock.Path {
		return provider.Version{}
	}
	for _, p := range followed.Providers {
		move := q.moves.Of(followed, p.Address)
		// Where old faults stay, so may a root that is not asked to move.
		isMade := followed.IsTarget(p.Address) || q.Old == survey.MendOld || !q.Repair
		isSame := p.Address.HasName(q.Address.AnyPublic())
		if isSame && isMade && !move.To.IsZero() && q.mayMove(followed, p.Address) {
			return move.To
		}
	}
	return followed.Lock.VersionOf(q.Address)
}

// nearVersions lists the versions that are in use nearby, the nearest first. They may not fit.
func (q question) nearVersions() (near []choice) {
	for _, root := range q.group.Roots {
		for _, v := range slices.Backward(slices.SortedFunc(slices.Values(q.Nearby.Installed(root.Path, q.Address)), provider.Version.Compare)) {
			near = append(near, choice{version: v, reason: "as installed in " + path.Join(root.Path, ".terraform")})
		}
	}
	for _, root := range q.group.Roots {
		if v := q.followedVersion(root); !v.IsZero() {
			near = append(near, choice{version: v, reason: "as in " + root.Follows.Dir + ", which it follows"})
		}
	}
	byPlace := q.lockedBelow.Get(func() map[place]map[provider.Version][]string { return versionsByPlace(q.Nearby.AllLocks(q.ctx)) })
	for dir := range treefs.Upwards(q.group.Dirs[0]) {
		locked := byPlace[place{dir, q.Address.AnyPublic()}]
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
func versionsByPlace(groups []survey.LockGroup) map[place]map[provider.Version][]string {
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
