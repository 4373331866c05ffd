package registry

import (
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
)

// folderMirror gets providers from a filesystem mirror, packed or unpacked.
type folderMirror struct {
	dir       string
	files     fs.FS
	downloads *downloads
	cache     *cache.Store

	contents memo.Calls[provider.Address, folderContents]
}

// folderContents has each zip or unpacked package of one provider.
type folderContents map[provider.Version]map[provider.Platform]mirror.Package

func (m *folderMirror) scope(provider.Address) string { return "folder" }
func (m *folderMirror) name(provider.Address) string  { return m.dir }

func (m *folderMirror) scan(ctx context.Context, address provider.Address) (folderContents, error) {
	return m.contents.Do(ctx, address, func() (folderContents, error) {
		packages, err := mirror.Scan(m.files, ".", address)
		if err != nil {
			return nil, errorf(provider.Unreachable, m.dir, "it could not be read (%v)", err)
		}
		contents := folderContents{}
		for _, pkg := range packages {
			if contents[pkg.Version] == nil {
				contents[pkg.Version] = map[provider.Platform]mirror.Package{}
			}
			// A zip beats an unpacked package, as only it can be checked against a lock's zh.
			if _, seen := contents[pkg.Version][pkg.Platform]; !seen || !pkg.Unpacked {
				contents[pkg.Version][pkg.Platform] = pkg
			}
		}
		if len(contents) == 0 {
			return nil, notMirrored(m.dir, address)
		}
		return contents, nil
	})
}

func (m *folderMirror) versions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	contents, err := m.scan(ctx, address)
	var listings []provider.Listing
	for _, version := range slices.SortedFunc(maps.Keys(contents), provider.Version.Compare) {
		listings = append(listings, provider.Listing{Version: version, Platforms: slices.SortedFunc(maps.Keys(contents[version]), provider.Platform.Compare)})
	}
	return listings, err
}

func (m *folderMirror) release(ctx context.Context, id provider.ReleaseID) (*releaseRecord, error) {
	contents, err := m.scan(ctx, id.Address)
	if err != nil {
		return nil, err
	}
	if contents[id.Version] == nil {
		return nil, noSuchVersion(m.dir, id)
	}
	record := &releaseRecord{Trust: provider.FromMirror, Packages: map[string]packageRecord{}}
	for platform := range contents[id.Version] {
		record.Packages[platform.String()] = packageRecord{}
	}
	return record, nil
}

func (m *folderMirror) present(_ context.Context, id provider.ReleaseID, record *releaseRecord) (provider.Release, error) {
	return record.release(id, func(packageKey) provider.Package { return provider.Package{} }), nil
}

func (m *folderMirror) hash(ctx context.Context, key packageKey) (provider.Package, error) {
	contents, err := m.scan(ctx, key.id.Address)
	if err != nil {
		return provider.Package{}, err
	}
	if err := m.downloads.slots.Acquire(ctx, 1); err != nil {
		return provider.Package{}, err
	}
	defer m.downloads.slots.Release(1)
	var sums ziphash.Sums
	if pkg := contents[key.id.Version][key.platform]; pkg.Unpacked {
		sums.H1, err = mirror.HashUnpacked(ctx, m.files, pkg.Path)
	} else {
		sums, err = m.hashPacked(ctx, key, pkg.Path)
	}
	if err != nil {
		return provider.Package{}, packageError(err, m.dir, key)
	}
	return hashed(sums, provider.Mirrored), nil
}

// hashPacked finds a known zip by its zh, which costs a tenth of unpacking it.
func (m *folderMirror) hashPacked(ctx context.Context, key packageKey, path string) (ziphash.Sums, error) {
	file, err := mirror.Open(m.files, path)
	if err != nil {
		return ziphash.Sums{}, err
	}
	defer file.Close()
	digest := sha256.New()
	size, err := io.Copy(digest, file)
	if err != nil {
		return ziphash.Sums{}, err
	}
	zh := provider.ZipHash([sha256.Size]byte(digest.Sum(nil)))
	sums, found := cache.Get[ziphash.Sums](m.cache, mirroredKind, string(zh))
	if !found {
		if sums, err = m.downloads.hash(ctx, key, io.NewSectionReader(file.(io.ReaderAt), 0, size), size); err == nil {
			cache.Put(m.cache, mirroredKind, string(sums.ZH), sums)
		}
	}
	return sums, err
}
