package registry

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/tf/provider"
)

// origin gets each provider from the registry that its address names.
type origin struct {
	hosts     *hosts
	downloads *downloads
	cache     *cache.Store
	env       map[string]string
	// list and renew are the client's, so that their work is shared with its other callers.
	list  func(context.Context, provider.Address) ([]provider.Listing, error)
	renew func(context.Context, provider.ReleaseID) (*releaseRecord, error)
	// warned is given the warnings of each list of versions.
	warned func(provider.Address, []string)

	metadata  memo.Calls[metadataKey, *metadata]
	checksums memo.Calls[checksumsKey, *checksums]
}

func (o *origin) scope(address provider.Address) string {
	if services, overridden := o.hosts.configFor("", address.Host).Services(address.Host); overridden {
		return "host block " + services[providersService]
	}
	return "origin"
}

func (o *origin) name(address provider.Address) string { return address.Host.ForDisplay() }

func (o *origin) service(ctx context.Context, address provider.Address) (*service, error) {
	return o.hosts.service(ctx, "", address.Host, providersService)
}

func (o *origin) versions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	s, err := o.service(ctx, address)
	if err != nil {
		return nil, err
	}
	var document struct {
		Warnings json.RawMessage
		Versions []struct {
			Version   string
			Platforms []struct{ OS, Arch string }
		}
	}
	if _, err := s.getJSON(ctx, &document, address.Namespace, address.Type, "versions"); err != nil {
		return nil, ifNotFound(err, s.notFound("provider "+address.Namespace+"/"+address.Type))
	}
	if document.Versions == nil {
		return nil, s.malformed()
	}
	o.warned(address, parseWarnings(document.Warnings))
	records := make([]listingRecord, len(document.Versions))
	for i, version := range document.Versions {
		records[i].Version = version.Version
		for _, platform := range version.Platforms {
			records[i].Platforms = append(records[i].Platforms, platform.OS+"_"+platform.Arch)
		}
	}
	return parseListings(records), nil
}

// notFound allows for private registries, which hide what a stranger may not see.
func (s *service) notFound(what string) error {
	hostErr := errorf(provider.NotFound, s.name(), "it has no %s", what)
	if _, public := provider.EngineOfHost(s.host); !public && s.token == "" {
		hostErr.Hint = "if that is private, " + s.tokenHint()
	}
	return hostErr
}

// lenient reports whether OpenTofu's allowances for its own registry hold: releases
// without a key, and h1 values that are only reported.
func (o *origin) lenient(address provider.Address) bool {
	return address.Host == provider.OpenTofuHost && o.env["OPENTOFU_ENFORCE_GPG_VALIDATION"] != "true"
}

func (o *origin) admit(id provider.ReleaseID, trust provider.Trust) error {
	if trust == provider.Keyless && !o.lenient(id.Address) {
		return errorf(provider.Untrusted, o.name(id.Address), "it has no signing key for %s", id)
	}
	return nil
}

func (o *origin) present(id provider.ReleaseID, record *releaseRecord) (provider.Release, error) {
	if err := o.admit(id, record.Trust); err != nil {
		return provider.Release{}, err
	}
	return record.release(id, func(key packageKey) provider.Package {
		known := provider.Package{ZH: key.packageRecord().ZH, ReportedH1: o.stated(key)}
		if known.ReportedH1 != "" {
			known.H1, known.Source = known.ReportedH1, provider.Reported
		}
		if h1, found := cache.Get[provider.Hash](o.cache, packageKind, string(known.ZH)); found {
			known.H1, known.Source = h1, provider.Computed
		}
		return known
	}), nil
}

func (o *origin) stated(key packageKey) provider.Hash {
	if stated := key.packageRecord().Stated; len(stated) == 1 && o.lenient(key.id.Address) {
		return stated[0]
	}
	return ""
}

func (o *origin) hash(ctx context.Context, key packageKey) (provider.Package, error) {
	if err := o.admit(key.id, key.record.Trust); err != nil {
		return provider.Package{}, err
	}
	zh := key.packageRecord().ZH
	h1, found := cache.Get[provider.Hash](o.cache, packageKind, string(zh))
	if !found {
		var err error
		if h1, err = o.compute(ctx, key); err != nil {
			return provider.Package{}, err
		}
		cache.Put(o.cache, packageKind, string(zh), h1)
	}
	return provider.Package{H1: h1, ZH: zh, Source: provider.Computed, ReportedH1: o.stated(key)}, nil
}

func (o *origin) compute(ctx context.Context, key packageKey) (provider.Hash, error) {
	s, err := o.service(ctx, key.id.Address)
	if err != nil {
		return "", err
	}
	// The link is asked for only once there is a free slot, since a signed one may soon expire.
	if err := o.downloads.slots.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer o.downloads.slots.Release(1)
	m, err := o.getMetadata(ctx, key.id, key.platform)
	if err != nil {
		return "", ifNotFound(err, errorf(provider.Unreachable, s.name(), "it answered 404 for %s, which the release's checksums list", key))
	}
	signed := key.packageRecord().ZH
	if m.shasum != signed {
		return "", o.explainChange(ctx, key, m)
	}
	sums, err := o.downloads.fetch(ctx, key, m.download)
	if sums.ZH != "" && sums.ZH != signed {
		return "", errorf(provider.Untrusted, s.name(), "the package of %s is %s, but the release's checksums say %s", key, sums.ZH, signed)
	}
	return sums.H1, s.linkError(packageError(err, s.name(), key), "the package of "+key.String())
}

// explainChange tells a registry that contradicts the signed checksums from a
// release that was replaced after it was cached. The caller has judged locks by
// the old one, so the new one's hashes are not slipped in.
func (o *origin) explainChange(ctx context.Context, key packageKey, m *metadata) error {
	record, err := o.renew(ctx, key.id)
	if err != nil {
		return err
	}
	before, now := key.packageRecord().ZH, record.Packages[key.platform.String()].ZH
	if now != m.shasum {
		return m.contradiction(now)
	}
	hostErr := errorf(provider.Untrusted, o.name(key.id.Address), "%s was published anew: its checksum was %s and is now %s", key, before, now)
	hostErr.Hint = "find out why; the next run goes by the new release"
	return hostErr
}

// reportedH1 returns the one h1 among hashes, if they are those of the package with the given zh.
func reportedH1(hashes []provider.Hash, zh provider.Hash) []provider.Hash {
	h1s := slices.DeleteFunc(slices.Clone(hashes), func(h provider.Hash) bool { return !h.IsH1() })
	if len(h1s) != 1 || !wellFormed(h1s[0]) || !slices.Contains(hashes, zh) {
		return nil
	}
	return h1s
}
