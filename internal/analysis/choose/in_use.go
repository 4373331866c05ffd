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

// Nearby tells which versions are in use around a root.
type Nearby interface {
	// Installed lists the versions that init has installed in a root.
	Installed(dir string, address provider.Address) []provider.Version
	// AllLocks returns the locks of the whole repository.
	AllLocks(ctx context.Context) []survey.LockGroup
}

// use is a version that is or was in use, and the limits that it is held to. It may not fit.
type use struct {
	version provider.Version
	reason  string
	limits  []Limit
}

// earlier lists the versions that the lock had at the base and in the last commit. The repository has run those already.
func (q question) earlier() (uses []use) {
	for _, entry := range q.Base {
		uses = append(uses, use{entry.Version, "as at the base", []Limit{LossLimit}})
	}
	return append(uses, use{q.Committed.Version, "as it was committed", []Limit{LossLimit}})
}

// deleted is earlier, for a provider that has lost its entry.
func (q question) deleted() []use {
	if q.Fit == survey.Mismatched {
		return nil
	}
	return q.earlier()
}

func (q question) installed() (uses []use) {
	for _, root := range q.Group.Roots {
		versions := slices.SortedFunc(slices.Values(q.Nearby.Installed(root.Path, q.Address)), provider.Version.Compare)
		for _, v := range slices.Backward(versions) {
			uses = append(uses, use{v, "as installed in " + path.Join(root.Path, ".terraform"), allLimits})
		}
	}
	return uses
}

func (q question) followed() (uses []use) {
	for _, root := range q.Group.Roots {
		uses = append(uses, use{q.followedVersion(root), "as in " + root.Follows.Dir + ", which it follows", allLimits})
	}
	return uses
}

// followedVersion returns the version that the followed root has once this run's moves are made, or zero.
func (q question) followedVersion(root survey.Root) provider.Version {
	followed := q.byRoot[root.Follows.Dir]
	if followed == nil || followed.Lock.Path == q.Group.Lock.Path {
		return provider.Version{}
	}
	for _, p := range followed.Providers {
		to := q.moves.Of(followed, p.Address).To
		if p.Address.HasName(q.Address.AnyPublic()) && !to.IsZero() {
			return to
		}
	}
	return followed.Lock.VersionOf(q.Address)
}

// nearby lists the versions that are in use around the roots, the nearest first.
func (q question) nearby() []use {
	uses := slices.Concat(q.installed(), q.followed())
	byPlace := q.lockedBelow.Get(func() map[place]map[provider.Version][]string { return versionsByPlace(q.Nearby.AllLocks(q.ctx)) })
	for dir := range treefs.Upwards(q.Group.Dirs[0]) {
		locked := byPlace[place{dir, q.Address.AnyPublic()}]
		byUse := func(a, b provider.Version) int {
			return cmp.Or(cmp.Compare(len(locked[b]), len(locked[a])), b.Compare(a))
		}
		for _, v := range slices.SortedFunc(maps.Keys(locked), byUse) {
			uses = append(uses, use{v, "as in " + locked[v][0] + " nearby", allLimits})
		}
	}
	return uses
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
