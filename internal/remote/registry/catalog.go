package registry

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// catalog answers for the providers of one source. It does each piece of work once, and caches what is verified.
type catalog struct {
	source source
	cache  *cache.Store
	// remote is false for a source on this machine, whose lists and releases are never cached.
	remote, offline bool

	versions   memo.Calls[provider.Address, []provider.Listing]
	dailyLists memo.Calls[provider.Address, knownList]
	unlisted   *unlisted
	// listedWarnings holds the []string of each provider whose versions this run has listed.
	listedWarnings sync.Map
	cachedReleases memo.Calls[provider.ReleaseID, *releaseRecord]
	freshReleases  memo.Calls[provider.ReleaseID, *releaseRecord]
	// renewed holds the releases for which FreshRelease has replaced the cache's answer.
	renewed  sync.Map
	packages memo.Calls[packageKey, provider.Package]
}

// source is where providers come from: their origin or a mirror.
type source interface {
	// scope tells apart the places that could answer for address, so that their cache entries never mix.
	scope(address provider.Address) string
	// name is the Host of errors.
	name(address provider.Address) string
	versions(ctx context.Context, address provider.Address) ([]provider.Listing, error)
	release(ctx context.Context, id provider.ReleaseID) (*releaseRecord, error)
	// present turns a record into a release, with the hashes that are known without a download.
	present(ctx context.Context, id provider.ReleaseID, record *releaseRecord) (provider.Release, error)
	hash(ctx context.Context, key packageKey) (provider.Package, error)
}

// packageKey names a package as one record of its release describes it.
type packageKey struct {
	id       provider.ReleaseID
	platform provider.Platform
	record   *releaseRecord
}

func (c *catalog) Versions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	return c.versions.Do(ctx, address, func() ([]provider.Listing, error) {
		if c.offline {
			if known := c.cachedList(address); !known.at.IsZero() {
				return known.listings, nil
			}
		}
		listings, err := c.source.versions(ctx, address)
		if err == nil && c.remote {
			cache.Put(c.cache, versionsKind, c.cacheKey(address, ""), recordListings(listings))
		}
		return listings, err
	})
}

func (c *catalog) Release(ctx context.Context, id provider.ReleaseID) (provider.Release, error) {
	record, err := c.currentRelease(ctx, id)
	if err != nil {
		return provider.Release{}, err
	}
	return c.present(ctx, id, record)
}

func (c *catalog) FreshRelease(ctx context.Context, id provider.ReleaseID) (provider.Release, error) {
	record, err := c.fetchRelease(ctx, id)
	if err != nil {
		return provider.Release{}, err
	}
	c.renewed.Store(id, true)
	return c.present(ctx, id, record)
}

func (c *catalog) Package(ctx context.Context, id provider.ReleaseID, platform provider.Platform) (provider.Package, error) {
	record, err := c.currentRelease(ctx, id)
	if err != nil {
		return provider.Package{}, err
	}
	key := packageKey{id, platform, record}
	return c.packages.Do(ctx, key, func() (provider.Package, error) {
		if _, published := record.Packages[platform.String()]; !published {
			return provider.Package{}, unpublished(c.source.name(id.Address), key)
		}
		return c.source.hash(ctx, key)
	})
}

func (c *catalog) currentRelease(ctx context.Context, id provider.ReleaseID) (*releaseRecord, error) {
	if _, renewed := c.renewed.Load(id); renewed {
		return c.fetchRelease(ctx, id)
	}
	return c.cachedReleases.Do(ctx, id, func() (*releaseRecord, error) {
		cached, cachedAt, found := cache.GetDated[releaseRecord](c.cache, releaseKind, c.cacheKey(id.Address, id.Version.String()))
		if found {
			verbose.Log(ctx, "found in the cache", slog.String("release", id.String()))
			return &cached, c.confirmListed(ctx, id, cachedAt)
		}
		record, err := c.fetchUncached(ctx, id)
		if err != nil || record.Trust != provider.FromMirror {
			return record, err
		}
		// Only the record was missing, so the cached hashes of the mirror's packages still serve.
		refilled := *record
		refilled.fresh = false
		return &refilled, nil
	})
}

func (c *catalog) fetchRelease(ctx context.Context, id provider.ReleaseID) (*releaseRecord, error) {
	return c.freshReleases.Do(ctx, id, func() (*releaseRecord, error) {
		record, err := c.source.release(ctx, id)
		if err != nil {
			return nil, err
		}
		record.fresh = true
		// A signature that is out of date may be renewed, or the clock set right.
		if c.remote && record.Trust != provider.SignedOutOfDate {
			cache.Put(c.cache, releaseKind, c.cacheKey(id.Address, id.Version.String()), record)
		}
		return record, nil
	})
}

func (c *catalog) cacheKey(address provider.Address, version string) string {
	return fmt.Sprintf("%q %s %s", c.source.scope(address), address, version)
}

// ReportHolds is false for a mirror, which reports nothing.
func (c *catalog) ReportHolds(ctx context.Context, id provider.ReleaseID, platform provider.Platform) bool {
	o, isOrigin := c.source.(*origin)
	record, err := c.currentRelease(ctx, id)
	return isOrigin && err == nil && o.reportHolds(ctx, packageKey{id, platform, record})
}
