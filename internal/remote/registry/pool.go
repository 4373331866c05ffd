package registry

import (
	"cmp"
	"context"
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
)

// versions pools the lists of the route's sources. As in init, one that fails fails them all, unless it only lacks the provider.
func (r route) versions(list func(*catalog) ([]provider.Listing, error)) (pooled []provider.Listing, err error) {
	absent := r.err
	for _, from := range r.catalogs {
		listings, err := list(from)
		switch {
		case len(r.catalogs) == 1 || err != nil && !isKind(err, provider.NotFound):
			return listings, r.explain(err)
		case err != nil:
			absent = err
		}
		for _, listing := range listings {
			// Only the release tells the platforms of several sources.
			pooled = append(pooled, provider.Listing{Version: listing.Version})
		}
	}
	if len(pooled) == 0 {
		return nil, absent
	}
	return sortListings(pooled), nil
}

func (r route) explain(err error) error {
	return amend(err, func(hostErr *provider.Error) {
		if hostErr.Kind != provider.Untrusted && hostErr.Kind != provider.NotCached {
			hostErr.Hint = cmp.Or(r.hint, hostErr.Hint)
		}
	})
}

// offer is a release, as one source has it.
type offer struct {
	provider.Release
	from *catalog
}

func (o offer) isSigned() bool { return o.Trust != provider.FromMirror }

type releaseLookup func(*catalog, context.Context, provider.ReleaseID) (provider.Release, error)

// offers returns the release as each source has it, in order. There is at least one, or an error.
func (r route) offers(ctx context.Context, id provider.ReleaseID, lookUp releaseLookup) (offers []offer, err error) {
	absent := r.err
	for i, from := range r.catalogs {
		release, err := lookUp(from, ctx, id)
		_, isNetworkMirror := from.source.(*networkMirror)
		switch {
		case err == nil:
			offers = append(offers, offer{release, from})
		case isKind(err, provider.NotFound) && isNetworkMirror && len(offers) == 0 && i < len(r.catalogs)-1:
			return nil, amend(err, func(hostErr *provider.Error) {
				hostErr.Hint = "init does not go on to the next method; add that version to this mirror, or exclude the provider from it"
			})
		case isKind(err, provider.NotFound):
			absent = err
		default:
			return nil, r.explain(err)
		}
	}
	if len(offers) == 0 {
		return nil, r.explain(absent)
	}
	return offers, nil
}

// release gives each platform's package from the first source that has it. If the origin is among
// the sources, its checksums hold for all, and a mirror's package is not known until it is held against them.
func (r route) release(ctx context.Context, id provider.ReleaseID, lookUp releaseLookup) (provider.Release, error) {
	offers, err := r.offers(ctx, id, lookUp)
	if err != nil {
		return provider.Release{}, err
	}
	leading := offers[max(0, slices.IndexFunc(offers, offer.isSigned))]
	release := leading.Release
	release.Packages = map[provider.Platform]provider.Package{}
	for _, o := range slices.Backward(offers) {
		for platform, pkg := range o.Packages {
			if signed, published := leading.Packages[platform]; published && leading.isSigned() && !o.isSigned() {
				pkg = provider.Package{ZH: signed.ZH, ReportedH1: signed.ReportedH1}
			}
			release.Packages[platform] = pkg
		}
	}
	return release, nil
}

func (r route) hash(ctx context.Context, id provider.ReleaseID, platform provider.Platform) (provider.Package, error) {
	offers, err := r.offers(ctx, id, (*catalog).Release)
	if err != nil {
		return provider.Package{}, err
	}
	having := slices.DeleteFunc(slices.Clone(offers), func(o offer) bool {
		_, published := o.Packages[platform]
		return !published
	})
	first := append(having, offers...)[0]
	pkg, err := first.from.Package(ctx, id, platform)
	origin := slices.IndexFunc(having, offer.isSigned)
	if err != nil || origin < 1 {
		return pkg, r.explain(err)
	}
	// A zip is told by its checksum. An unpacked or repacked package must be compared file by file.
	if signed := having[origin].Packages[platform]; signed.ZH == "" || signed.ZH != pkg.ZH {
		if signed, err = having[origin].from.Package(ctx, id, platform); err != nil {
			return provider.Package{}, err
		}
		if signed.H1 != pkg.H1 {
			hostErr := errorf(provider.Untrusted, first.from.source.name(id.Address), "its package of %s for %s is not the signed one", id, platform)
			hostErr.Hint = "if it is your own build, exclude the provider from direct"
			return provider.Package{}, hostErr
		}
	}
	pkg.Source = provider.Computed
	return pkg, nil
}
