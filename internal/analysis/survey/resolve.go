package survey

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/tf/lockfile"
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
	// Forbids reports whether the policy forbids a release in a lock; with no version, whether it forbids them all. It may be nil.
	Forbids func(group LockGroup, id provider.ReleaseID) bool

	// Comparing says that the findings are compared with those of the other side of a change.
	// An unknown hash then does not end the audit of an entry, because it may be old.
	Comparing bool
	// Base returns a folder's entry at the base of the change, or a zero one. It is nil without a base.
	Base func(dir string, address provider.Address) lockfile.Entry
	// Learnt holds releases that this run has looked up already, so that both sides are audited on the same facts.
	Learnt map[provider.ReleaseID]Release
}

// Resolve fills in the Selections of each group, and looks up what is needed to audit them.
func (r Resolver) Resolve(ctx context.Context, groups []LockGroup) RegistryFacts {
	facts := RegistryFacts{Releases: map[provider.ReleaseID]Release{}, Verify: r.Verify, Mirrored: r.Mirrored, Comparing: r.Comparing}
	end := verbose.Start(ctx, "ask the registries")
	for i := range groups {
		groups[i].selectLocked(r.Comparing)
	}
	eachSelection(groups, func(group LockGroup, sel *Selection) {
		sel.Forbidden = r.forbids(group, provider.ReleaseID{Address: sel.Address})
		sel.Skipped = sel.Forbidden || r.Skip != nil && r.Skip(group, sel.Address)
	})
	facts.VersionLists = r.selectFromVersionLists(ctx, groups)
	eachSelection(groups, r.describe)
	r.findLocalReleases(ctx, groups)
	for i := range groups {
		groups[i].Replaced = r.replacedEntries(groups[i])
	}
	r.inspectAll(ctx, groups, facts)
	if r.Upgrade && abandonFailedUpgrades(groups, facts) {
		eachSelection(groups, r.describe)
		r.inspectAll(ctx, groups, facts)
	}
	r.listWhereUnpublished(ctx, groups, facts)
	facts.Previous = r.previousReleases(ctx, groups, facts)
	end(slog.Int("releases", len(facts.Releases)))
	return facts
}

func (r Resolver) forbids(group LockGroup, id provider.ReleaseID) bool {
	return r.Forbids != nil && r.Forbids(group, id)
}

// describe adds to a selection what the policy and the base say of it.
func (r Resolver) describe(group LockGroup, sel *Selection) {
	sel.Forbidden = !sel.Version.IsZero() && r.forbids(group, sel.Release())
	sel.Skipped, sel.Base = sel.Forbidden, nil
	if r.Base != nil {
		for _, dir := range group.Dirs {
			sel.Base = append(sel.Base, r.Base(dir, sel.Address))
		}
	}
}

func (r Resolver) replacedEntries(group LockGroup) (replaced []Selection) {
	for _, sel := range group.Selections {
		if r.Base == nil || sel.Replaces.Address.IsZero() {
			continue
		}
		old := Selection{Address: sel.Replaces.Address}
		old.keep(Locked, sel.Replaces, group.Lock.Path)
		if r.describe(group, &old); !old.Skipped && len(old.addedHashes()) > 0 {
			replaced = append(replaced, old)
		}
	}
	return replaced
}

// previousReleases looks up who signed the releases that the change replaces. It downloads no package.
func (r Resolver) previousReleases(ctx context.Context, groups []LockGroup, facts RegistryFacts) map[provider.ReleaseID]Release {
	ids := map[provider.ReleaseID]bool{}
	eachSelection(groups, func(_ LockGroup, sel *Selection) {
		if release := facts.ReleaseOf(*sel); release.Known() && release.Trust != provider.FromMirror {
			for _, id := range sel.Previous() {
				ids[id] = true
			}
		}
	})
	return gather(slices.Collect(maps.Keys(ids)), func(id provider.ReleaseID) Release {
		found, err := r.Registry.Release(ctx, id)
		if err == nil && found.Trust.IsSigned() && len(found.Signers) == 0 {
			found, err = r.Registry.FreshRelease(ctx, id)
		}
		return newRelease(found, asProviderError(ctx, id.Address, err))
	})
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
	listed := versionLists(ctx, groups, r.Registry.Versions, func(group LockGroup, sel Selection) bool {
		return open(group, sel) && len(group.LocalPackages(sel.Address)) == 0
	})
	eachSelection(groups, func(group LockGroup, sel *Selection) {
		if !open(group, *sel) {
			return
		}
		list := listed[sel.Address]
		if local := group.LocalPackages(sel.Address); len(local) > 0 {
			list = versionsOf(local)
		}
		*sel = group.selectNewest(*sel, list, func(v provider.Version) bool {
			return r.forbids(group, provider.ReleaseID{Address: sel.Address, Version: v})
		})
	})
	return listed
}

// listWhereUnpublished lets findings name a version that has the platform which the locked one lacks.
func (r Resolver) listWhereUnpublished(ctx context.Context, groups []LockGroup, facts RegistryFacts) {
	maps.Copy(facts.VersionLists, versionLists(ctx, groups, r.Registry.KnownVersions, func(group LockGroup, sel Selection) bool {
		_, listed := facts.VersionLists[sel.Address]
		release := facts.ReleaseOf(sel)
		return !listed && sel.Local == nil && release.Known() && slices.ContainsFunc(group.Platforms, func(platform provider.Platform) bool {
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
