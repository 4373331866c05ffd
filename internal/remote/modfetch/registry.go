package modfetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/tf/provider"
)

// versionsKind holds a module's versions as last listed.
const versionsKind cache.Kind = "module-versions-1"

func (f getter) fromRegistry(ctx context.Context, o registryOrigin, versions versionRange, engine provider.Engine) (*bundle, error) {
	selected, err := f.selectVersion(ctx, o, versions, engine)
	if err != nil {
		return nil, err
	}
	name := versions.spelling(selected)
	// A version may be published again, which matters only to its sum.
	return f.remembered(o.cacheKey(engine)+" "+name, f.purpose != forSum, func() (contents, error) {
		location, err := f.config.Registry.ModuleLocation(ctx, engine, o.ModulePackage, name)
		if err != nil {
			return contents{}, o.explain(err)
		}
		found, err := f.fromLocation(ctx, location)
		if err != nil {
			return contents{}, wrapIndirect("the registry has version "+name+" at "+shownLocation(location.Address), err)
		}
		return found, nil
	})
}

func (f getter) fromLocation(ctx context.Context, location registry.Location) (contents, error) {
	if !location.IsArchive {
		return f.follow(ctx, location.Address, 0)
	}
	address, err := url.Parse(location.Address)
	if err != nil {
		return contents{}, unread("it is not a URL", "")
	}
	return f.downloadArchive(ctx, httpOrigin{url: address}, httpclient.Request{URL: address, Token: location.Token})
}

// explain makes a call invalid if a public registry does not have its module. A private one says the same to a stranger.
func (r registryOrigin) explain(err error) error {
	_, isPublic := provider.EngineOfHost(r.Host)
	hostErr, answered := errors.AsType[*provider.Error](err)
	if isPublic && answered && hostErr.Status == http.StatusNotFound {
		return invalid(hostErr.Host+": "+hostErr.Cause, "check the source; a module of another registry needs that host in front")
	}
	return err
}

// cacheKey gives each engine its own entries, since they may be given different locations.
func (r registryOrigin) cacheKey(engine provider.Engine) string {
	return string(engine) + " " + r.key()
}

// selectVersion asks the registry, unless an exact version is in the cached list and no sum is wanted.
func (f getter) selectVersion(ctx context.Context, o registryOrigin, versions versionRange, engine provider.Engine) (*version.Version, error) {
	return f.selections.Get(f.memoKey(fmt.Sprintln(o.cacheKey(engine), versions.rules, versions.text)), func() (*version.Version, error) {
		if versions.exact != nil && f.purpose != forSum {
			listed, _ := cache.Get[[]string](f.config.Cache, versionsKind, o.cacheKey(engine))
			if selected := versions.newest(listed); selected != nil {
				return selected, nil
			}
		}
		listed, err := f.listVersions(ctx, o, engine)
		if err != nil {
			return nil, err
		}
		if selected := versions.newest(listed); selected != nil {
			return selected, nil
		}
		if f.config.Offline {
			return nil, notCached()
		}
		return nil, versions.noMatch(listed)
	})
}

// listVersions asks the registry once a run. Offline, it gives the versions as last listed.
func (f *Fetcher) listVersions(ctx context.Context, o registryOrigin, engine provider.Engine) ([]string, error) {
	key := o.cacheKey(engine)
	return f.versions.Get(key, func() ([]string, error) {
		if f.config.Offline {
			if listed, ok := cache.Get[[]string](f.config.Cache, versionsKind, key); ok {
				return listed, nil
			}
			return nil, notCached()
		}
		listed, err := f.config.Registry.ModuleVersions(ctx, engine, o.ModulePackage)
		if err == nil {
			cache.Put(f.config.Cache, versionsKind, key, listed)
		}
		return listed, o.explain(err)
	})
}
