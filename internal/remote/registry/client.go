// Package registry speaks the provider, module and mirror protocols. It verifies
// what it is told, hashes packages, and caches what it has verified.
package registry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// Config sets up a Client.
type Config struct {
	Web *httpclient.Client
	// Cache may be nil.
	Cache *cache.Store
	// Env locates the CLI configuration, and holds the TF_TOKEN_ variables.
	Env map[string]string
	// AllowHelper lets the CLI configuration's credentials helper be run.
	AllowHelper bool
	// Mirror is a network mirror's URL or a filesystem mirror's folder, to ask for providers in place of their origin.
	Mirror string
	// Offline forbids every request. A filesystem mirror still serves.
	Offline bool
	// TempDir takes the rare zip that cannot be hashed as it arrives.
	TempDir string
	// Progress, if set, is told of downloads, by one goroutine at a time.
	Progress func(Progress)
}

// Client serves one run, and does each piece of work once in it. It is safe for
// concurrent use. Its methods fail with a *provider.Error or the context's error.
// Callers share the slices that it returns, and must not change them.
type Client struct {
	hosts  *hosts
	cache  *cache.Store
	source source
	// remote is false for a source on this machine, whose lists and releases are never cached.
	remote            bool
	offline, mirrored bool

	versions      memo.Calls[provider.Address, []provider.Listing]
	knownVersions memo.Calls[provider.Address, []provider.Listing]
	// listedWarnings holds the []string of each provider whose versions this run has listed.
	listedWarnings sync.Map
	cachedReleases memo.Calls[provider.ReleaseID, *releaseRecord]
	freshReleases  memo.Calls[provider.ReleaseID, *releaseRecord]
	// renewed holds the releases for which FreshRelease has replaced the cache's answer.
	renewed  sync.Map
	packages memo.Calls[packageKey, provider.Package]
	dates    memo.Calls[provider.Address, datesRecord]

	moduleVersions  memo.Calls[moduleKey, []string]
	moduleLocations memo.Calls[moduleKey, string]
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
	present(id provider.ReleaseID, record *releaseRecord) (provider.Release, error)
	hash(ctx context.Context, key packageKey) (provider.Package, error)
}

// packageKey names a package as one record of its release describes it.
type packageKey struct {
	id       provider.ReleaseID
	platform provider.Platform
	record   *releaseRecord
}

// New fails if the mirror is malformed or the CLI configuration does not parse.
func New(config Config) (*Client, error) {
	hosts, err := newHosts(config)
	if err != nil {
		return nil, err
	}
	c := &Client{hosts: hosts, cache: config.Cache, offline: config.Offline, mirrored: config.Mirror != "", remote: true}
	downloads := newDownloads(config)
	switch {
	case config.Mirror == "":
		c.source = &origin{hosts: hosts, downloads: downloads, cache: config.Cache, env: config.Env, list: c.Versions, renew: c.fetchRelease, warned: c.keepWarnings}
	case isURL(config.Mirror):
		c.source, err = newNetworkMirror(config, hosts, downloads)
	default:
		c.source, err = newFolderMirror(config, downloads)
		c.remote = false
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Warnings returns remarks on the CLI configuration and, so far, on the cache.
func (c *Client) Warnings() []string {
	warnings := c.hosts.warnings()
	if err := c.cache.WriteError(); err != nil {
		warnings = append(warnings, fmt.Sprintf("the cache could not be written (%v); set cache-dir to a writable folder", err))
	}
	return warnings
}

// Versions asks for a provider's versions, oldest first. Offline, it gives the cached list.
func (c *Client) Versions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	return c.versions.Do(ctx, address, func() ([]provider.Listing, error) {
		if c.offline {
			if listings, found := c.cachedVersions(address); found {
				return listings, nil
			}
		}
		listings, err := c.source.versions(ctx, address)
		if err == nil && c.remote {
			cache.Put(c.cache, versionsKind, c.cacheKey(address, ""), recordListings(listings))
		}
		return listings, err
	})
}

// KnownVersions gives the cached list of versions if there is one, and else asks.
func (c *Client) KnownVersions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	return c.knownVersions.Do(ctx, address, func() ([]provider.Listing, error) {
		if listings, found := c.cachedVersions(address); found {
			return listings, nil
		}
		return c.Versions(ctx, address)
	})
}

func (c *Client) cachedVersions(address provider.Address) ([]provider.Listing, bool) {
	records, found := cache.Get[[]listingRecord](c.cache, versionsKind, c.cacheKey(address, ""))
	return parseListings(records), found
}

// Release gives a verified release, from the cache and with no request if it is there.
func (c *Client) Release(ctx context.Context, id provider.ReleaseID) (provider.Release, error) {
	record, err := c.currentRelease(ctx, id)
	if err != nil {
		return provider.Release{}, err
	}
	return c.present(ctx, id, record)
}

// FreshRelease gives a release as it is published now, and renews the cache.
// From then on, Release and Package go by it too.
func (c *Client) FreshRelease(ctx context.Context, id provider.ReleaseID) (provider.Release, error) {
	record, err := c.fetchRelease(ctx, id)
	if err != nil {
		return provider.Release{}, err
	}
	c.renewed.Store(id, true)
	return c.present(ctx, id, record)
}

// Package gives the hashes of one platform's package. The h1 is computed, never merely reported.
func (c *Client) Package(ctx context.Context, id provider.ReleaseID, platform provider.Platform) (provider.Package, error) {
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

func (c *Client) currentRelease(ctx context.Context, id provider.ReleaseID) (*releaseRecord, error) {
	if _, renewed := c.renewed.Load(id); renewed {
		return c.fetchRelease(ctx, id)
	}
	return c.cachedReleases.Do(ctx, id, func() (*releaseRecord, error) {
		if record, found := cache.Get[releaseRecord](c.cache, releaseKind, c.cacheKey(id.Address, id.Version.String())); found {
			verbose.Log(ctx, "found in the cache", slog.String("release", id.String()))
			return &record, nil
		}
		return c.fetchRelease(ctx, id)
	})
}

func (c *Client) fetchRelease(ctx context.Context, id provider.ReleaseID) (*releaseRecord, error) {
	return c.freshReleases.Do(ctx, id, func() (*releaseRecord, error) {
		record, err := c.source.release(ctx, id)
		if err != nil {
			return nil, err
		}
		record.fresh = true
		if c.remote {
			cache.Put(c.cache, releaseKind, c.cacheKey(id.Address, id.Version.String()), record)
		}
		return record, nil
	})
}

func (c *Client) cacheKey(address provider.Address, version string) string {
	return fmt.Sprintf("%q %s %s", c.source.scope(address), address, version)
}

func isKind(err error, kind provider.ErrorKind) bool {
	var hostErr *provider.Error
	return errors.As(err, &hostErr) && hostErr.Kind == kind
}
