package registry

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

const (
	// listLifetime is how long a cached list of versions counts, so that a withdrawn version is found.
	listLifetime = 24 * time.Hour
	// failureLifetime spares the runs behind a firewall from each waiting for the host.
	failureLifetime = time.Hour
)

// knownList is a provider's versions as last listed.
type knownList struct {
	listings []provider.Listing
	// at is when the source gave them. It is zero if it never has.
	at time.Time
}

// isRecent is false for a time far ahead, which would otherwise count for too long.
func isRecent(then time.Time, lifetime time.Duration) bool {
	age := time.Since(then)
	return -time.Hour < age && age < lifetime
}

func (c *catalog) cachedList(address provider.Address) knownList {
	records, at, _ := cache.GetDated[[]listingRecord](c.cache, versionsKind, c.cacheKey(address, ""))
	return knownList{listings: parseListings(records), at: at}
}

// dailyList returns the cached list, and renews it first if it is a day old. If the source gives
// no answer, the old list serves, and the run says so.
func (c *catalog) dailyList(ctx context.Context, address provider.Address) (knownList, error) {
	return c.dailyLists.Do(ctx, address, func() (knownList, error) {
		key, known := c.cacheKey(address, ""), c.cachedList(address)
		if c.offline || isRecent(known.at, listLifetime) {
			return known, nil
		}
		_, failedAt, _ := cache.GetDated[bool](c.cache, unlistedKind, key)
		if isRecent(failedAt, failureLifetime) {
			c.unlisted.add(address)
			return known, nil
		}
		listings, err := c.Versions(ctx, address)
		// A private registry answers 404 to whoever may not see a provider.
		_, isPublic := provider.EngineOfHost(address.Host)
		switch {
		case ctx.Err() != nil:
			return knownList{}, ctx.Err()
		case err == nil:
			known = knownList{listings: listings, at: time.Now()}
		case isPublic && isKind(err, provider.NotFound):
			known = knownList{at: time.Now()}
			cache.Put(c.cache, versionsKind, key, []listingRecord{})
		default:
			cache.Put(c.cache, unlistedKind, key, true)
			c.unlisted.add(address)
		}
		return known, nil
	})
}

// confirmListed fails if a release that was cached at some time has since left its provider's list.
func (c *catalog) confirmListed(ctx context.Context, id provider.ReleaseID, cachedAt time.Time) error {
	// A mirror gives a release without its list.
	if isRecent(cachedAt, listLifetime) && !cache.Has(c.cache, versionsKind, c.cacheKey(id.Address, "")) {
		return nil
	}
	known, err := c.dailyList(ctx, id.Address)
	if err != nil {
		return err
	}
	isListed := slices.ContainsFunc(known.listings, func(listing provider.Listing) bool { return listing.Version == id.Version })
	if isListed || known.at.Before(cachedAt) {
		return nil
	}
	return noSuchVersion(c.source.name(id.Address), id)
}

func (c *catalog) KnownVersions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	if cache.Has(c.cache, versionsKind, c.cacheKey(address, "")) {
		known, err := c.dailyList(ctx, address)
		if err != nil || len(known.listings) > 0 {
			return known.listings, err
		}
	}
	return c.Versions(ctx, address)
}

// unlisted holds the providers whose old list a run could not renew. It is safe for concurrent use.
type unlisted struct {
	mu    sync.Mutex
	names []string
}

func (u *unlisted) add(address provider.Address) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.names = append(u.names, address.Short())
}

func (u *unlisted) warnings() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.names) == 0 {
		return nil
	}
	names := safetext.List(slices.Compact(slices.Sorted(slices.Values(u.names))), 3)
	return []string{"the versions of " + names + " could not be listed, so the cache answered, and a withdrawn version would not show"}
}
