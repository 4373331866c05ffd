package survey

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/tf/provider"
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

// Asker gathers the facts that lie in registries.
type Asker struct {
	Registry Registry
	Verify   Verify
	Mirrored bool
	// Upgrade chooses the newest version that fits, also where the locked one does.
	Upgrade bool
	// Draft spares the downloads for entries that would be new: a check needs
	// to know that they can be made, but not their hashes.
	Draft bool
	// Skip tells the providers of a site that no verdict needs. It may be nil.
	Skip func(site Site, address provider.Address) bool
}

// Ask makes the choices of each site, and looks up all that it takes to judge them.
func (a Asker) Ask(ctx context.Context, sites []Site) Knowledge {
	k := Knowledge{Releases: map[provider.ReleaseID]Release{}, Verify: a.Verify, Mirrored: a.Mirrored}
	for i := range sites {
		sites[i].choose()
	}
	eachChoice(sites, func(site Site, c *Choice) { c.Skipped = a.Skip != nil && a.Skip(site, c.Address) })
	k.Catalogues = a.chooseFromCatalogues(ctx, sites)
	a.inspectAll(ctx, sites, k)
	if a.Upgrade && abandonFailedUpgrades(sites, k) {
		a.inspectAll(ctx, sites, k)
	}
	a.listWhereUnpublished(ctx, sites, k)
	return k
}

func eachChoice(sites []Site, visit func(Site, *Choice)) {
	for _, site := range sites {
		for i := range site.Choices {
			if !site.Choices[i].Skipped {
				visit(site, &site.Choices[i])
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

// catalogues lists the versions of the providers of the choices that want it.
func catalogues(ctx context.Context, sites []Site, list lister, wants func(Site, Choice) bool) map[provider.Address]Catalogue {
	addresses := map[provider.Address]bool{}
	eachChoice(sites, func(site Site, c *Choice) {
		if !addresses[c.Address] && wants(site, *c) {
			addresses[c.Address] = true
		}
	})
	return gather(slices.Collect(maps.Keys(addresses)), func(address provider.Address) Catalogue {
		listings, err := list(ctx, address)
		return Catalogue{Listings: listings, Fault: faultOf(ctx, address, err)}
	})
}

func (a Asker) chooseFromCatalogues(ctx context.Context, sites []Site) map[provider.Address]Catalogue {
	open := func(site Site, c Choice) bool { return c.Needed && (!site.fits(c) || a.Upgrade && site.Complete()) }
	listed := catalogues(ctx, sites, a.Registry.Versions, open)
	eachChoice(sites, func(site Site, c *Choice) {
		if open(site, *c) {
			*c = site.chooseNewest(*c, listed[c.Address])
		}
	})
	return listed
}

// listWhereUnpublished lets findings name a version that has the platform which the locked one lacks.
func (a Asker) listWhereUnpublished(ctx context.Context, sites []Site, k Knowledge) {
	maps.Copy(k.Catalogues, catalogues(ctx, sites, a.Registry.KnownVersions, func(site Site, c Choice) bool {
		_, listed := k.Catalogues[c.Address]
		release := k.Releases[c.Release()]
		return !listed && release.Known() && slices.ContainsFunc(site.Platforms, func(platform provider.Platform) bool {
			_, published := release.Packages[platform]
			return !published
		})
	}))
}

// abandonFailedUpgrades goes back to the locked version where it fits and the
// newest cannot be had. It reports whether there was such a choice.
func abandonFailedUpgrades(sites []Site, k Knowledge) (abandoned bool) {
	eachChoice(sites, func(site Site, c *Choice) {
		need, _ := site.Need(c.Address)
		failures := k.releaseFailures(site, *c)
		if c.Origin != Newest || c.Replaces.Address != c.Address || len(failures) == 0 || !need.Constraints.Allows(c.Replaces.Version) {
			return
		}
		kept := Choice{Address: c.Address, Needed: true, Setback: &failures[0]}
		kept.hold(Locked, c.Replaces, site.Lock.Path)
		*c, abandoned = kept, true
	})
	return abandoned
}

// faultOf returns err as a fault; nil for nil.
func faultOf(ctx context.Context, address provider.Address, err error) *provider.Error {
	var fault *provider.Error
	if err == nil || errors.As(err, &fault) {
		return fault
	}
	fault = &provider.Error{Kind: provider.Unreachable, Host: address.Host.ForDisplay(), Cause: err.Error()}
	if ctx.Err() != nil {
		fault.Cause = context.Cause(ctx).Error()
	}
	return fault
}
