package modfetch

import (
	"context"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

// versionsKind holds a module's versions as last listed.
const versionsKind cache.Kind = "module-versions-1"

func (f *Fetcher) fromRegistry(ctx context.Context, o registryOrigin, versions versionRange, engine provider.Engine) (*bundle, error) {
	// The engines may be given different locations, so each has its own entries.
	key := string(engine) + " " + o.key()
	selected, err := f.selections.Get(key+" "+versions.text, func() (*version.Version, error) {
		return f.selectVersion(ctx, key, o, versions, engine)
	})
	if err != nil {
		return nil, err
	}
	name := selected.String()
	return f.immutable(key+" "+name, func() (contents, error) {
		// Asked for "v1.0.0", a registry may know only "1.0.0"; the engines ask for the latter.
		location, err := f.config.Registry.ModuleLocation(ctx, engine, o.ModulePackage, name)
		if err != nil {
			return contents{}, err
		}
		found, err := f.follow(ctx, location, 0)
		if err != nil {
			return contents{}, wrapIndirect("the registry has version "+name+" at "+safetext.Address(location), err)
		}
		found.ID, found.Version = o.String()+" "+name, name
		return found, nil
	})
}

// selectVersion asks the registry unless the answer cannot change, or the run is offline.
func (f *Fetcher) selectVersion(ctx context.Context, key string, o registryOrigin, versions versionRange, engine provider.Engine) (*version.Version, error) {
	if f.config.Offline || versions.exact != nil {
		listed, _ := cache.Get[[]string](f.config.Cache, versionsKind, key)
		if selected := versions.newest(listed); selected != nil {
			return selected, nil
		}
	}
	if f.config.Offline {
		return nil, notCached()
	}
	listed, err := f.config.Registry.ModuleVersions(ctx, engine, o.ModulePackage)
	if err != nil {
		return nil, err
	}
	cache.Put(f.config.Cache, versionsKind, key, listed)
	if selected := versions.newest(listed); selected != nil {
		return selected, nil
	}
	return nil, versions.noMatch(listed)
}
