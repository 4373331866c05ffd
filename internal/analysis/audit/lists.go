package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// VersionList is a provider's list of versions, or why there is none.
type VersionList struct {
	// Listings are sorted by version.
	Listings []provider.Listing
	Err      *provider.Error
}

// Find returns the listing of a version.
func (l VersionList) Find(v provider.Version) (provider.Listing, bool) {
	i, found := slices.BinarySearchFunc(l.Listings, v, func(listing provider.Listing, v provider.Version) int { return listing.Version.Compare(v) })
	if !found || v.IsZero() {
		return provider.Listing{}, false
	}
	return l.Listings[i], true
}

// Versions returns the published versions.
func (l VersionList) Versions() []provider.Version {
	versions := make([]provider.Version, len(l.Listings))
	for i, listing := range l.Listings {
		versions[i] = listing.Version
	}
	return versions
}

// ListFor returns the versions among which init selects in a group: those of its local packages, if it has any.
func (r Result) ListFor(group *survey.LockGroup, address provider.Address) (list VersionList) {
	local := group.LocalPackages(address)
	if len(local) == 0 {
		return r.Lists[address]
	}
	for _, pkg := range local {
		list.Listings = append(list.Listings, provider.Listing{Version: pkg.Version})
	}
	slices.SortFunc(list.Listings, func(a, b provider.Listing) int { return a.Version.Compare(b.Version) })
	list.Listings = slices.CompactFunc(list.Listings, func(a, b provider.Listing) bool { return a.Version == b.Version })
	return list
}

// IsOpen reports whether a version is to be chosen: the provider has none that fits, or is asked to go elsewhere.
func (q Question) IsOpen() bool {
	isAskedAway := q.Target != nil && (q.Target.Version != q.Version || q.Target.Rival != "")
	mayAsk := q.Depth.asksHost()
	switch q.Depth {
	case Proposed:
		mayAsk = false
	case Denied:
		mayAsk = !q.IsLeftAlone()
	case Skipped:
		mayAsk = q.Target != nil
	}
	return q.Needed() && mayAsk && (q.LacksVersion() || isAskedAway)
}

func (a Auditor) listVersions(ctx context.Context, questions []Question) map[provider.Address]VersionList {
	addresses := map[provider.Address]bool{}
	for _, q := range questions {
		if q.IsOpen() && len(q.Group.LocalPackages(q.Address)) == 0 {
			addresses[q.Address] = true
		}
	}
	return listEach(ctx, addresses, a.Registry.Versions)
}

// listWhereUnpublished lets findings name a version that has the platform which the locked one lacks.
func (a Auditor) listWhereUnpublished(ctx context.Context, result Result, questions []Question) map[provider.Address]VersionList {
	addresses := map[provider.Address]bool{}
	for _, q := range questions {
		release := result.Releases[q.Release()]
		lacks := func(platform provider.Platform) bool {
			_, published := release.Packages[platform]
			return !published
		}
		_, listed := result.Lists[q.Address]
		if !listed && !q.ofBase && release.Known() && slices.ContainsFunc(result.withWindows(q).wanted(), lacks) {
			addresses[q.Address] = true
		}
	}
	return listEach(ctx, addresses, a.Registry.KnownVersions)
}

// WithLatest returns the result with the versions of every provider that is needed or locked, and that the policy lets us ask for.
func (a Auditor) WithLatest(ctx context.Context, result Result, groups []survey.LockGroup) Result {
	addresses := map[provider.Address]bool{}
	for i := range groups {
		group := &groups[i]
		var questions []Question
		for _, root := range group.Roots {
			for _, address := range root.MayNeed(group.Lock) {
				questions = append(questions, Question{Group: group, Provider: survey.Provider{Address: address}})
			}
		}
		for _, p := range group.Providers {
			if p.Fit != survey.Misplaced {
				questions = append(questions, Question{Group: group, Provider: survey.Provider{Address: p.Address}})
			}
		}
		a.announce(questions)
		for _, q := range questions {
			if !a.forbids(group, q.Release()) {
				addresses[q.Address] = true
			}
		}
	}
	result.Latest = listEach(ctx, addresses, a.Registry.Versions)
	return result
}

// WhyNoNewest says why Latest gives no newest version of a provider. It is empty if it gives one.
func (r Result) WhyNoNewest(address provider.Address) string {
	list, asked := r.Latest[address]
	isRelease := func(listing provider.Listing) bool { return !listing.Version.IsPrerelease() }
	switch {
	case !asked:
		return "the policy forbids " + address.Short() + ", so its registry was not asked"
	case list.Err != nil:
		return list.Err.Error()
	case !slices.ContainsFunc(list.Listings, isRelease):
		return address.Short() + " has no version that is not a prerelease"
	}
	return ""
}

type lister func(context.Context, provider.Address) ([]provider.Listing, error)

func listEach(ctx context.Context, addresses map[provider.Address]bool, list lister) map[provider.Address]VersionList {
	return gather(slices.Collect(maps.Keys(addresses)), func(address provider.Address) VersionList {
		listings, err := list(ctx, address)
		return VersionList{Listings: listings, Err: asProviderError(ctx, address, err)}
	})
}
