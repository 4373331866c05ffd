package registry

import (
	"context"
	"slices"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// discoveriesBegan is just after the one date, in April 2026, that OpenTofu's registry gave all the versions it already had.
var discoveriesBegan = time.Date(2026, time.April, 23, 0, 0, 0, 0, time.UTC)

// Date gives the moment from which a release's age counts. It is zero for a mirror, and for a private
// registry that dates nothing. Where a registry dates other releases but not this one, the error is Undated.
func (c *Client) Date(ctx context.Context, query provider.DateQuery) (time.Time, error) {
	return c.dates.Do(ctx, query, func() (time.Time, error) {
		date, err := c.findDate(ctx, query)
		if err != nil && c.config.Offline {
			return time.Time{}, notCached(query.Release.Address.Host.ForDisplay())
		}
		return date, err
	})
}

func (c *Client) findDate(ctx context.Context, query provider.DateQuery) (time.Time, error) {
	id := query.Release
	from, err := c.route(id.Address).originOf(ctx, id)
	switch {
	case from == nil:
		return time.Time{}, err
	case id.Address.Host == provider.TerraformHost:
		return c.publicDates.published(ctx, query)
	}
	discovered, err := from.discovered(ctx, id)
	if err != nil || id.Address.Host != provider.OpenTofuHost {
		return discovered, err
	}
	// A publisher can backdate a tag, so its date counts only where the registry's own does not tell.
	isUpperBound := discovered.Before(discoveriesBegan) && discovered.After(query.OldEnough)
	if discovered.IsZero() || isUpperBound {
		return c.publicDates.listed(ctx, id)
	}
	return discovered, nil
}

// originOf returns the provider's own registry, or nil if only mirrors can have the release.
func (r route) originOf(ctx context.Context, id provider.ReleaseID) (*catalog, error) {
	i := slices.IndexFunc(r.catalogs, func(from *catalog) bool {
		_, isOrigin := from.source.(*origin)
		return isOrigin
	})
	if i < 0 {
		return nil, nil
	}
	from := r.catalogs[i]
	if len(r.catalogs) == 1 {
		return from, nil
	}
	listings, err := from.versionsUntil(ctx, id.Address, func(listings []provider.Listing) bool { return hasVersion(listings, id.Version) })
	switch {
	case err != nil && !isKind(err, provider.NotFound):
		return nil, err
	case !hasVersion(listings, id.Version):
		return nil, nil
	}
	return from, nil
}

// discovered gives a release's date in the list of versions. It is zero if that list has no dates.
func (c *catalog) discovered(ctx context.Context, id provider.ReleaseID) (time.Time, error) {
	listings, err := c.versionsUntil(ctx, id.Address, func(listings []provider.Listing) bool {
		// OpenTofu's list is asked until it has the date, so that no cached date of a tag stands in for it.
		expectsDate := hasDates(listings) || id.Address.Host == provider.OpenTofuHost
		return !discoveredIn(listings, id.Version).IsZero() || hasVersion(listings, id.Version) && !expectsDate
	})
	if err != nil {
		return time.Time{}, ifNotFound(err, undated(c.source.name(id.Address)))
	}
	date := discoveredIn(listings, id.Version)
	if date.IsZero() && hasDates(listings) {
		return time.Time{}, undated(c.source.name(id.Address))
	}
	return date, nil
}

// versionsUntil gives the cached list of versions if that suffices, and else the present one.
func (c *catalog) versionsUntil(ctx context.Context, address provider.Address, suffices func([]provider.Listing) bool) ([]provider.Listing, error) {
	listings, err := c.KnownVersions(ctx, address)
	if err != nil || suffices(listings) {
		return listings, err
	}
	return c.Versions(ctx, address)
}

func hasVersion(listings []provider.Listing, version provider.Version) bool {
	return slices.ContainsFunc(listings, func(listing provider.Listing) bool { return listing.Version == version })
}

func hasDates(listings []provider.Listing) bool {
	return slices.ContainsFunc(listings, func(listing provider.Listing) bool { return listing.Discovered != nil })
}

func discoveredIn(listings []provider.Listing, version provider.Version) time.Time {
	for _, listing := range listings {
		if listing.Version == version && listing.Discovered != nil {
			return *listing.Discovered
		}
	}
	return time.Time{}
}

func undated(host string) error {
	hostErr := errorf(provider.Undated, host, "it gives no date for the version")
	hostErr.Hint = "a new release may take some hours to get one"
	return hostErr
}

// lenientDate is a date in a reply. What is no date reads as zero, and does not spoil the rest of the reply.
type lenientDate struct{ time.Time }

func (d *lenientDate) UnmarshalJSON(text []byte) error {
	if d.Time.UnmarshalJSON(text) != nil || d.Unix() <= 0 {
		d.Time = time.Time{}
	}
	return nil
}
