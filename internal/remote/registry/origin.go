package registry

import (
	"cmp"
	"context"
	"encoding/json"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/tf/provider"
)

// origin gets each provider from the registry that its address names.
type origin struct {
	hosts     *hosts
	downloads *downloads
	cache     *cache.Store
	env       map[string]string
	engine    provider.Engine
	// host, if set, answers for the providers' generic host.
	host svchost.Hostname
	// list and renew are the catalog's, so that their work is shared with its other callers.
	list  func(context.Context, provider.Address) ([]provider.Listing, error)
	renew func(context.Context, provider.ReleaseID) (*releaseRecord, error)
	// warned is given the warnings of each list of versions.
	warned func(provider.Address, []string)

	metadata  memo.Calls[metadataKey, *metadata]
	checksums memo.Calls[checksumsKey, *checksums]
	layouts   memo.Calls[provider.Hash, ziphash.Layout]
}

func (o *origin) hostOf(address provider.Address) svchost.Hostname {
	return cmp.Or(o.host, address.Host)
}

func (o *origin) scope(address provider.Address) string {
	host := o.hostOf(address)
	if services, overridden := o.hosts.configFor(o.engine, host).Services(host); overridden {
		return "host block " + services[providersService]
	}
	if host != address.Host {
		return "origin " + host.String()
	}
	return "origin"
}

func (o *origin) name(address provider.Address) string { return o.hostOf(address).ForDisplay() }

func (o *origin) service(ctx context.Context, address provider.Address) (*service, error) {
	return o.hosts.service(ctx, o.engine, o.hostOf(address), providersService)
}

func (o *origin) versions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	s, err := o.service(ctx, address)
	if err != nil {
		return nil, err
	}
	var document struct {
		Warnings json.RawMessage
		Versions []struct {
			Version    string
			Platforms  []struct{ OS, Arch string }
			Discovered *lenientDate
		}
	}
	if _, err := s.getJSON(ctx, &document, address.Namespace, address.Type, "versions"); err != nil {
		return nil, ifNotFound(err, s.notFound("provider "+address.Namespace+"/"+address.Type))
	}
	if document.Versions == nil {
		return nil, s.malformed()
	}
	o.warned(address, parseWarnings(document.Warnings, s.token))
	records := make([]listingRecord, len(document.Versions))
	for i, version := range document.Versions {
		records[i].Version = version.Version
		if version.Discovered != nil {
			records[i].Discovered = &version.Discovered.Time
		}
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

func (o *origin) present(ctx context.Context, id provider.ReleaseID, record *releaseRecord) (provider.Release, error) {
	if err := o.admit(id, record.Trust); err != nil {
		return provider.Release{}, err
	}
	return record.release(id, func(key packageKey) provider.Package { return o.known(ctx, key) }), nil
}

// known returns what the report and the cache say of a package.
func (o *origin) known(ctx context.Context, key packageKey) provider.Package {
	sums, reported := ziphash.Sums{ZH: key.packageRecord().ZH}, o.reported(key)
	var computed, hasArchiveH1 bool
	sums.H1, computed = cache.Get[provider.Hash](o.cache, packageKind, string(sums.ZH))
	if !computed {
		if reported == "" {
			return provider.Package{ZH: sums.ZH}
		}
		return provider.Package{ZH: sums.ZH, H1: reported, ReportedH1: reported, Source: provider.Reported}
	}
	sums.ArchiveH1, hasArchiveH1 = cache.Get[provider.Hash](o.cache, archiveKind, string(sums.ZH))
	// Where the cache has only the one h1, the zip's layout explains a report that differs, and spares a download.
	reportDiffers := reported != "" && reported != sums.H1
	if !hasArchiveH1 && reportDiffers && o.layout(ctx, key) == ziphash.ListsMore {
		sums.ArchiveH1 = reported
	}
	pkg := hashed(sums, provider.Computed)
	pkg.ReportedH1 = reported
	return pkg
}

func (o *origin) hash(ctx context.Context, key packageKey) (provider.Package, error) {
	if err := o.admit(key.id, key.record.Trust); err != nil {
		return provider.Package{}, err
	}
	if known := o.known(ctx, key); known.Source == provider.Computed {
		return known, nil
	}
	sums, err := o.compute(ctx, key)
	if err != nil {
		return provider.Package{}, err
	}
	cache.Put(o.cache, archiveKind, string(sums.ZH), sums.ArchiveH1)
	cache.Put(o.cache, packageKind, string(sums.ZH), sums.H1)
	pkg := hashed(sums, provider.Computed)
	pkg.ReportedH1 = o.reported(key)
	return pkg, nil
}

func (o *origin) compute(ctx context.Context, key packageKey) (ziphash.Sums, error) {
	s, err := o.service(ctx, key.id.Address)
	if err != nil {
		return ziphash.Sums{}, err
	}
	// The link is asked for only once there is a free slot, since a signed one may soon expire.
	if err := o.downloads.slots.Acquire(ctx, 1); err != nil {
		return ziphash.Sums{}, err
	}
	defer o.downloads.slots.Release(1)
	m, err := o.getMetadata(ctx, key.id, key.platform)
	if err != nil {
		gone := errorf(provider.Unreachable, s.name(), "it answered 404 for %s, which the release lists", key)
		gone.Hint = "init fails on that platform too; if that lasts, tell whoever runs the registry"
		return ziphash.Sums{}, ifNotFound(err, gone)
	}
	signed := key.packageRecord().ZH
	if signed == "" {
		if _, err := o.getChecksums(ctx, m); err != nil {
			return ziphash.Sums{}, err
		}
		signed = m.shasum
	}
	if m.shasum != signed {
		return ziphash.Sums{}, o.explainChange(ctx, key, m)
	}
	sums, err := o.downloads.fetch(ctx, key, packageRequest(m.download, o.engine, true))
	if sums.ZH != "" && sums.ZH != signed {
		return ziphash.Sums{}, errorf(provider.Untrusted, s.name(), "the package of %s is %s, but the release's checksums say %s", key, sums.ZH, signed)
	}
	return sums, s.linkError(packageError(err, s.name(), key), "the package of "+key.String())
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
