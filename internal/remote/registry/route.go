package registry

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/remote/registry/cliconfig"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
)

// route is where init seeks one provider.
type route struct {
	// catalogs are in the order of asking.
	catalogs []*catalog
	// err is why the provider cannot be sought.
	err error
	// hint replaces that of a failure which another route might not have had.
	hint string
}

// catalogKey is a source, as the roots of one engine and one backend reach it.
type catalogKey struct {
	cliconfig.Source
	engine provider.Engine
	// host answers for a generic host.
	host svchost.Hostname
}

func (c *Client) route(address provider.Address) route {
	return c.routes.Get(address, func() (r route) {
		if c.mirror != nil {
			return route{catalogs: []*catalog{c.mirror}}
		}
		c.mu.Lock()
		users := c.users[address]
		c.mu.Unlock()
		engine := engineOf(users)
		sources, hint, err := c.sourcesOf(engine, address)
		for _, source := range sources {
			key := catalogKey{Source: source, engine: engine}
			if source.Kind == cliconfig.Direct && provider.IsGeneric(address.Host) {
				if key.host, err = c.sharedHost(address, users); err != nil {
					break
				}
			}
			var from *catalog
			if from, err = c.newCatalog(key); err != nil {
				break
			}
			r.catalogs = append(r.catalogs, from)
		}
		if r.hint = hint; err != nil {
			return route{err: err}
		}
		return r
	})
}

// engineOf returns the engine whose way to a provider is taken: Terraform's, if both need it. It is zero without users.
func engineOf(users []provider.User) (engine provider.Engine) {
	for _, user := range users {
		if engine != provider.Terraform {
			engine = user.Engine
		}
	}
	return engine
}

// installationName is the Host of the errors that lie with the block itself.
const installationName = "the provider_installation block"

func cannotFollow(cause, hint string) error {
	return &provider.Error{Kind: provider.Unreachable, Host: installationName, Cause: cause, Hint: hint}
}

// sourcesOf returns the places to seek a provider in, and a hint if init would look elsewhere.
func (c *Client) sourcesOf(engine provider.Engine, address provider.Address) (sources []cliconfig.Source, hint string, err error) {
	direct := []cliconfig.Source{{Kind: cliconfig.Direct}}
	block := c.hosts.configs[cmp.Or(engine, provider.Terraform)].Installation
	if block == nil {
		return direct, "", nil
	}
	sources = block.Sources(address)
	if !c.config.FollowInstallation {
		if len(sources) > 0 && sources[0].Kind != cliconfig.Direct {
			hint = "the CLI configuration has init take it from a mirror; set provider-installation to true to do the same"
		}
		return direct, hint, nil
	}
	// The survey reads that folder of each root.
	sources = slices.DeleteFunc(sources, func(s cliconfig.Source) bool { return path.Clean(s.Location) == mirror.PluginDir })
	if len(sources) == 0 {
		hostErr := errorf(provider.NotFound, installationName, "none of its methods includes %s", address)
		hostErr.Hint = "add it to a mirror's include list, or add a direct block"
		return nil, "", hostErr
	}
	return sources, "", nil
}

// sharedHost returns the one host that a provider's generic host stands for in all roots.
func (c *Client) sharedHost(address provider.Address, users []provider.User) (shared svchost.Hostname, err error) {
	for _, user := range users {
		host := c.Resolve(user.Engine, address.Host, user.Alias)
		if shared != "" && host != shared {
			hostErr := errorf(provider.Unreachable, address.Host.String(), "it stands for %s in one root and for %s in another", shared, host)
			hostErr.Hint = "check those roots in separate runs"
			return "", hostErr
		}
		shared = host
	}
	return shared, nil
}

func (c *Client) newCatalog(key catalogKey) (*catalog, error) {
	from := &catalog{cache: c.config.Cache, unlisted: c.unlisted, offline: c.config.Offline, remote: key.Kind != cliconfig.FilesystemMirror}
	switch key.Kind {
	case cliconfig.Direct:
		from.source = &origin{
			hosts: c.hosts, downloads: c.downloads, cache: from.cache, env: c.config.Env, engine: key.engine, host: key.host,
			list: from.Versions, renew: from.fetchRelease, warned: from.keepWarnings,
		}
	case cliconfig.NetworkMirror:
		source, err := newNetworkMirror(key, c.hosts, c.downloads, from.cache)
		if err != nil {
			return nil, err
		}
		from.source = source
	case cliconfig.FilesystemMirror:
		if !filepath.IsAbs(key.Location) {
			return nil, cannotFollow(fmt.Sprintf("the path %q is relative, so init seeks it in each root", key.Location), "make it absolute")
		}
		from.source = &folderMirror{dir: key.Location, files: os.DirFS(key.Location), downloads: c.downloads, cache: from.cache}
	default:
		return nil, cannotFollow(fmt.Sprintf("its %s is not read", key.Kind), "set provider-installation to false, to ask the providers' own registries")
	}
	return c.catalogs.Get(key, func() *catalog { return from }), nil
}
