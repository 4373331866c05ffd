package registry

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/tf/provider"
)

// networkMirror gets providers by the network mirror protocol.
type networkMirror struct {
	base      *url.URL
	host      svchost.Hostname
	hosts     *hosts
	downloads *downloads
	cache     *cache.Store
	engine    provider.Engine
	trustAll  bool

	documents memo.Calls[provider.ReleaseID, mirrorDocument]
	fetched   memo.Calls[metadataKey, ziphash.Sums]
}

// mirrorDocument is a mirror's VERSION.json.
type mirrorDocument struct {
	Archives map[string]struct {
		URL    string
		Hashes []provider.Hash
	}
	base *url.URL
}

func isURL(name string) bool { return strings.Contains(name, "://") }

func newNetworkMirror(key catalogKey, hosts *hosts, downloads *downloads, store *cache.Store) (*networkMirror, error) {
	base, err := url.Parse(key.Location)
	if err != nil || base.Scheme != "https" {
		return nil, errors.New("the mirror is neither a folder nor an https URL such as https://mirror.example.com/providers/")
	}
	host, err := svchost.ForComparison(svchost.ForDisplay(base.Host))
	if err != nil {
		return nil, errors.New("the mirror's URL has no valid host name")
	}
	return &networkMirror{base: base, host: host, hosts: hosts, downloads: downloads, cache: store, engine: key.engine, trustAll: key.TrustAllHashes}, nil
}

func (m *networkMirror) scope(provider.Address) string {
	return "mirror " + m.host.String() + strings.TrimSuffix(m.base.Path, "/")
}

func (m *networkMirror) name(provider.Address) string { return m.host.ForDisplay() }

func (m *networkMirror) getJSON(ctx context.Context, document any, address provider.Address, file string) (*service, *url.URL, error) {
	s, err := m.hosts.serviceAt(ctx, m.engine, m.host, m.base)
	if err != nil {
		return nil, nil, err
	}
	base, err := s.getJSON(ctx, document, address.Host.String(), address.Namespace, address.Type, file)
	return s, base, err
}

func (m *networkMirror) versions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	var index struct{ Versions map[string]struct{} }
	s, _, err := m.getJSON(ctx, &index, address, "index.json")
	if err != nil {
		return nil, ifNotFound(err, notMirrored(m.name(address), address))
	}
	if index.Versions == nil {
		return nil, s.malformed()
	}
	var records []listingRecord
	for version := range index.Versions {
		records = append(records, listingRecord{Version: version})
	}
	return parseListings(records), nil
}

func notMirrored(name string, address provider.Address) error {
	hostErr := errorf(provider.NotFound, name, "it has no provider %s", address)
	hostErr.Hint = "add it to the mirror; to get only some providers from one, use a provider_installation block in place of mirror"
	return hostErr
}

func (m *networkMirror) document(ctx context.Context, id provider.ReleaseID) (mirrorDocument, error) {
	return m.documents.Do(ctx, id, func() (document mirrorDocument, err error) {
		s, base, err := m.getJSON(ctx, &document, id.Address, id.Version.String()+".json")
		if err == nil && (document.Archives == nil || len(document.Archives) > maxPlatforms) {
			err = s.malformed()
		}
		document.base = base
		return document, ifNotFound(err, noSuchVersion(m.name(id.Address), id))
	})
}

func (m *networkMirror) release(ctx context.Context, id provider.ReleaseID) (*releaseRecord, error) {
	document, err := m.document(ctx, id)
	if err != nil {
		return nil, err
	}
	record := &releaseRecord{Trust: provider.FromMirror, Packages: map[string]packageRecord{}}
	for name, archive := range document.Archives {
		if _, err := provider.ParsePlatform(name); err == nil {
			record.Packages[name] = packageRecord{Stated: knownSchemes(archive.Hashes)}
		}
	}
	return record, nil
}

func (m *networkMirror) present(_ context.Context, id provider.ReleaseID, record *releaseRecord) (provider.Release, error) {
	release := record.release(id, func(key packageKey) provider.Package {
		if sums, found := m.cached(key); found {
			return m.describe(key, sums)
		}
		return provider.Package{Listed: m.listed(key, ziphash.Sums{})}
	})
	release.TrustsListed = m.trustAll
	return release, nil
}

func (m *networkMirror) describe(key packageKey, sums ziphash.Sums) provider.Package {
	pkg := hashed(sums, provider.Mirrored)
	pkg.Listed = m.listed(key, sums)
	return pkg
}

// listed returns the mirror's further hashes that OpenTofu records: those that the package bears out, unless all are trusted.
func (m *networkMirror) listed(key packageKey, sums ziphash.Sums) (listed []provider.Hash) {
	for _, h := range key.packageRecord().Stated {
		if m.trustAll && wellFormed(h) || h != sums.H1 && (h == sums.ZH || h == sums.ArchiveH1) {
			listed = append(listed, h)
		}
	}
	return listed
}

func (m *networkMirror) cacheKey(key packageKey) string {
	return fmt.Sprintf("%q %s %s %s", m.scope(key.id.Address), key.id.Address, key.id.Version, key.platform)
}

// cached gives earlier sums if they fit what the mirror lists. Where it lists
// nothing, they are only as fresh as the cache, and do not serve a fresh record.
func (m *networkMirror) cached(key packageKey) (ziphash.Sums, bool) {
	sums, found := cache.Get[ziphash.Sums](m.cache, mirroredKind, m.cacheKey(key))
	stated := key.packageRecord().Stated
	return sums, found && fits(sums, stated) && (len(stated) > 0 || !key.record.fresh)
}

// fits is the engines' test of a mirror's package: one of the listed hashes, if there are any, must be its own.
func fits(sums ziphash.Sums, stated []provider.Hash) bool {
	return len(stated) == 0 || slices.ContainsFunc(stated, func(h provider.Hash) bool { return h == sums.H1 || h == sums.ArchiveH1 || h == sums.ZH })
}

func (m *networkMirror) hash(ctx context.Context, key packageKey) (provider.Package, error) {
	sums, found := m.cached(key)
	if found {
		return m.describe(key, sums), nil
	}
	sums, err := m.fetched.Do(ctx, metadataKey{key.id, key.platform}, func() (ziphash.Sums, error) { return m.fetch(ctx, key) })
	if err != nil {
		return provider.Package{}, err
	}
	cache.Put(m.cache, mirroredKind, m.cacheKey(key), sums)
	return m.describe(key, sums), nil
}

func (m *networkMirror) fetch(ctx context.Context, key packageKey) (ziphash.Sums, error) {
	s, err := m.hosts.serviceAt(ctx, m.engine, m.host, m.base)
	if err != nil {
		return ziphash.Sums{}, err
	}
	document, err := m.document(ctx, key.id)
	if err != nil {
		return ziphash.Sums{}, err
	}
	archive, listed := document.Archives[key.platform.String()]
	if !listed {
		return ziphash.Sums{}, unpublished(s.name(), key)
	}
	link, err := s.link(document.base, archive.URL)
	if err != nil {
		return ziphash.Sums{}, err
	}
	if err := m.downloads.slots.Acquire(ctx, 1); err != nil {
		return ziphash.Sums{}, err
	}
	defer m.downloads.slots.Release(1)
	stated := knownSchemes(archive.Hashes)
	sums, err := m.downloads.fetch(ctx, key, packageRequest(link, m.engine, len(stated) > 0))
	if err == nil && !fits(sums, stated) {
		err = errorf(provider.Untrusted, s.name(), "the package of %s is %s, but the mirror lists %.100q", key, sums.H1, stated[0])
	}
	return sums, s.linkError(packageError(err, s.name(), key), "the package of "+key.String())
}

func knownSchemes(hashes []provider.Hash) []provider.Hash {
	return slices.DeleteFunc(slices.Clone(hashes), func(h provider.Hash) bool { return !h.IsH1() && !h.IsZH() })
}
