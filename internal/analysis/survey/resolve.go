package survey

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// Registry answers for providers. It is called concurrently, and bounds its own work.
type Registry interface {
	Versions(ctx context.Context, address provider.Address) ([]provider.Listing, error)
	// KnownVersions may give a list that is out of date.
	KnownVersions(ctx context.Context, address provider.Address) ([]provider.Listing, error)
	// Release may answer from a cache, and FreshRelease may not.
	Release(ctx context.Context, id provider.ReleaseID) (provider.Release, error)
	FreshRelease(ctx context.Context, id provider.ReleaseID) (provider.Release, error)
	Package(ctx context.Context, id provider.ReleaseID, platform provider.Platform) (provider.Package, error)
}

// Resolver selects a release for each provider, and asks the registries about it.
type Resolver struct {
	Registry Registry
	Verify   Verify
	Mirrored bool
	// Upgrade chooses the newest version that fits, also where the locked one does.
	Upgrade bool
	// SkipNewHashes spares the downloads for entries that would be new: a check needs
	// to know that they can be made, but not their hashes.
	SkipNewHashes bool
	// Skip reports whether nothing depends on a provider of a lock, so that it need not be looked up. It may be
	// nil.
	Skip func(group LockGroup, address provider.Address) bool
}

// Resolve fills in the Selections of each group, and looks up what is needed to audit them.
func (r Resolver) Resolve(ctx context.Context, groups []LockGroup) RegistryFacts {
	facts := RegistryFacts{Releases: map[provider.ReleaseID]Release{}, Verify: r.Verify, Mirrored: r.Mirrored}
	end := verbose.Start(ctx, "ask the registries")
	for i := range groups {
		groups[i].selectLocked()
	}
	eachSelection(groups, func(group LockGroup, sel *Selection) { sel.Skipped = r.Skip != nil && r.Skip(group, sel.Address) })
	facts.VersionLists = r.selectFromVersionLists(ctx, groups)
	r.inspectAll(ctx, groups, facts)
	if r.Upgrade && abandonFailedUpgrades(groups, facts) {
		r.inspectAll(ctx, groups, facts)
	}
	r.listWhereUnpublished(ctx, groups, facts)
	end(slog.Int("releases", len(facts.Releases)))
	return facts
}

func eachSelection(groups []LockGroup, visit func(LockGroup, *Selection)) {
	for _, group := range groups {
		for i := range group.Selections {
			if !group.Selections[i].Skipped {
				visit(group, &group.Selections[i])
			}
		}
	}
}

// gather calls lookUp for all keys at once.
func gather[K comparable, V any](keys []K, lookUp func(K) V) map[K]V {
	values := iter.Mapper[K, V]{MaxGoroutines: len(keys)}.Map(keys, func(key *K) V { return lookUp(*key) })
	gathered := make(map[K]V, len(keys))
	for i, key := range keys {
		gathered[key] = values[i]
	}
	return gathered
}

type lister func(context.Context, provider.Address) ([]provider.Listing, error)

// versionLists lists the versions of the providers of the selections that want it.
func versionLists(ctx context.Context, groups []LockGroup, list lister, wants func(LockGroup, Selection) bool) map[provider.Address]VersionList {
	addresses := map[provider.Address]bool{}
	eachSelection(groups, func(group LockGroup, sel *Selection) {
		if !addresses[sel.Address] && wants(group, *sel) {
			addresses[sel.Address] = true
		}
	})
	return gather(slices.Collect(maps.Keys(addresses)), func(address provider.Address) VersionList {
		listings, err := list(ctx, address)
		return VersionList{Listings: listings, Err: asProviderError(ctx, address, err)}
	})
}

func (r Resolver) selectFromVersionLists(ctx context.Context, groups []LockGroup) map[provider.Address]VersionList {
	open := func(group LockGroup, sel Selection) bool {
		return sel.Needed && (!group.fits(sel) || r.Upgrade && group.Complete())
	}
	listed := versionLists(ctx, groups, r.Registry.Versions, open)
	eachSelection(groups, func(group LockGroup, sel *Selection) {
		if open(group, *sel) {
			*sel = group.selectNewest(*sel, listed[sel.Address])
		}
	})
	return listed
}

// listWhereUnpublished lets findings name a version that has the platform which the locked one lacks.
func (r Resolver) listWhereUnpublished(ctx context.Context, groups []LockGroup, facts RegistryFacts) {
	maps.Copy(facts.VersionLists, versionLists(ctx, groups, r.Registry.KnownVersions, func(group LockGroup, sel Selection) bool {
		_, listed := facts.VersionLists[sel.Address]
		release := facts.Releases[sel.Release()]
		return !listed && release.Known() && slices.ContainsFunc(group.Platforms, func(platform provider.Platform) bool {
			_, published := release.Packages[platform]
			return !published
		})
	}))
}

// abandonFailedUpgrades goes back to the locked version where it fits and the
// newest cannot be had. It reports whether there was such a selection.
func abandonFailedUpgrades(groups []LockGroup, facts RegistryFacts) (abandoned bool) {
	eachSelection(groups, func(group LockGroup, sel *Selection) {
		need, _ := group.Need(sel.Address)
		errs := facts.releaseErrors(group, *sel)
		if sel.Origin != Newest || sel.Replaces.Address != sel.Address || len(errs) == 0 || !need.Constraints.Allows(sel.Replaces.Version) {
			return
		}
		kept := Selection{Address: sel.Address, Needed: true, NewestError: &errs[0]}
		kept.keep(Locked, sel.Replaces, group.Lock.Path)
		*sel, abandoned = kept, true
	})
	return abandoned
}

// asProviderError returns err as a *provider.Error, or nil if err is nil.
func asProviderError(ctx context.Context, address provider.Address, err error) *provider.Error {
	var hostErr *provider.Error
	if err == nil || errors.As(err, &hostErr) {
		return hostErr
	}
	hostErr = &provider.Error{Kind: provider.Unreachable, Host: address.Host.ForDisplay(), Cause: err.Error()}
	if ctx.Err() != nil {
		hostErr.Cause = context.Cause(ctx).Error()
	}
	return hostErr
}
