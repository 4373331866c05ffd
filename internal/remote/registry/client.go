// Package registry speaks the provider, module and mirror protocols. It verifies
// what it is told, hashes packages, and caches what it has verified.
package registry

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/registry/cliconfig"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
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
	// FollowInstallation seeks each provider where the CLI configuration's provider_installation block says.
	FollowInstallation bool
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
	config      Config
	hosts       *hosts
	downloads   *downloads
	publicDates *publicDates
	unlisted    *unlisted
	// mirror is nil unless one mirror stands in for every origin.
	mirror *catalog

	mu    sync.Mutex
	users map[provider.Address][]provider.User

	routes   memo.Map[provider.Address, route]
	catalogs *memo.Map[catalogKey, *catalog]
	dates    memo.Calls[provider.DateQuery, time.Time]

	moduleVersions  memo.Calls[moduleKey, []string]
	moduleLocations memo.Calls[moduleKey, Location]
}

// New fails if the mirror is malformed.
func New(config Config) (*Client, error) {
	c := &Client{config: config, hosts: newHosts(config), downloads: newDownloads(config), users: map[provider.Address][]provider.User{}}
	c.catalogs, c.unlisted = new(memo.Map[catalogKey, *catalog]), new(unlisted)
	c.publicDates = &publicDates{web: c.hosts.web, cache: config.Cache, offline: config.Offline}
	source := cliconfig.Source{Kind: cliconfig.FilesystemMirror, Location: config.Mirror}
	switch {
	case config.Mirror == "":
		return c, nil
	case isURL(config.Mirror):
		source.Kind = cliconfig.NetworkMirror
	case !mirror.IsFolder(os.DirFS(config.Mirror), "."):
		return nil, fmt.Errorf("the mirror %q is neither a folder nor an https URL", config.Mirror)
	}
	var err error
	c.mirror, err = c.newCatalog(catalogKey{Source: source})
	return c, err
}

// Tentative returns a client for lookups that are made before all of a provider's users are known.
// It shares c's work on providers, but what it is told to expect does not decide where c seeks them.
func (c *Client) Tentative() *Client {
	return &Client{
		config: c.config, hosts: c.hosts, downloads: c.downloads, publicDates: c.publicDates, mirror: c.mirror, catalogs: c.catalogs,
		unlisted: c.unlisted, users: map[provider.Address][]provider.User{},
	}
}

// CheckConfig fails if an engine's CLI configuration cannot be followed.
func (c *Client) CheckConfig(engine provider.Engine) error {
	config := c.hosts.configs[cmp.Or(engine, provider.Terraform)]
	if config.Err == nil && config.Installation != nil && c.config.FollowInstallation {
		return config.Installation.Err
	}
	return config.Err
}

// Warnings returns remarks on the CLI configuration and, so far, on the cache.
func (c *Client) Warnings() []string {
	warnings := slices.Concat(c.hosts.warnings(), c.unlisted.warnings())
	if err := c.config.Cache.WriteError(); err != nil {
		warnings = append(warnings, fmt.Sprintf("the cache could not be written (%v); set cache-dir to a writable folder", err))
	}
	return warnings
}

// HasInstallation reports whether the CLI configuration of either engine has a provider_installation block.
func (c *Client) HasInstallation() bool {
	return c.hosts.configs[provider.Terraform].Installation != nil || c.hosts.configs[provider.OpenTofu].Installation != nil
}

// Expect notes a root that needs a provider. Those noted before the provider's first lookup decide where it is sought.
func (c *Client) Expect(address provider.Address, user provider.User) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.users[address], user) {
		c.users[address] = append(c.users[address], user)
	}
}

// Versions asks for a provider's versions, oldest first. Offline, it gives the cached list.
func (c *Client) Versions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	return c.route(address).versions(func(from *catalog) ([]provider.Listing, error) { return from.Versions(ctx, address) })
}

// KnownVersions gives the cached list of versions, which it renews once a day. Without one, it asks.
func (c *Client) KnownVersions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	return c.route(address).versions(func(from *catalog) ([]provider.Listing, error) { return from.KnownVersions(ctx, address) })
}

// Release gives a verified release, from the cache and with no request if it is there.
func (c *Client) Release(ctx context.Context, id provider.ReleaseID) (provider.Release, error) {
	return c.route(id.Address).release(ctx, id, (*catalog).Release)
}

// FreshRelease gives a release as it is published now, and renews the cache.
// From then on, Release and Package go by it too.
func (c *Client) FreshRelease(ctx context.Context, id provider.ReleaseID) (provider.Release, error) {
	return c.route(id.Address).release(ctx, id, (*catalog).FreshRelease)
}

// Package gives the hashes of one platform's package. The h1 is computed, never merely reported.
func (c *Client) Package(ctx context.Context, id provider.ReleaseID, platform provider.Platform) (provider.Package, error) {
	return c.route(id.Address).hash(ctx, id, platform)
}

// ReportHolds reports whether a package's reported h1 can stand for that of its unpacked files. It downloads no package.
func (c *Client) ReportHolds(ctx context.Context, id provider.ReleaseID, platform provider.Platform) bool {
	return slices.ContainsFunc(c.route(id.Address).catalogs, func(from *catalog) bool { return from.ReportHolds(ctx, id, platform) })
}
