package registry

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/tf/provider"
)

// folderMirror gets every provider from a filesystem mirror, packed or unpacked.
type folderMirror struct {
	dir       string
	downloads *downloads
	cache     *cache.Store

	contents memo.Calls[provider.Address, folderContents]
}

// folderContents has the path of each zip or unpacked package of one provider.
type folderContents map[provider.Version]map[provider.Platform]string

func newFolderMirror(config Config, downloads *downloads) (*folderMirror, error) {
	if !isFolder(config.Mirror) {
		return nil, fmt.Errorf("the mirror %q is neither a folder nor an https URL", config.Mirror)
	}
	return &folderMirror{dir: config.Mirror, downloads: downloads, cache: config.Cache}, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (m *folderMirror) scope(provider.Address) string { return "folder" }
func (m *folderMirror) name(provider.Address) string  { return m.dir }

func (m *folderMirror) scan(ctx context.Context, address provider.Address) (folderContents, error) {
	return m.contents.Do(ctx, address, func() (folderContents, error) {
		contents := folderContents{}
		dir := filepath.Join(m.dir, address.Host.String(), address.Namespace, address.Type)
		if err := contents.read(dir, address.Type); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, errorf(provider.Unreachable, m.dir, "it could not be read (%v)", err)
		}
		if len(contents) == 0 {
			return nil, notMirrored(m.dir, address)
		}
		return contents, nil
	})
}

func (c folderContents) read(dir, providerType string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if isFolder(path) {
			builds, buildsErr := os.ReadDir(path)
			err = errors.Join(err, buildsErr)
			for _, build := range builds {
				if unpacked := filepath.Join(path, build.Name()); isFolder(unpacked) {
					c.add(entry.Name(), build.Name(), unpacked)
				}
			}
			continue
		}
		rest, named := strings.CutPrefix(strings.ToLower(entry.Name()), "terraform-provider-"+providerType+"_")
		if rest, isZip := strings.CutSuffix(rest, ".zip"); named && isZip {
			version, platform, _ := strings.Cut(rest, "_")
			c.add(version, platform, path)
		}
	}
	return err
}

func (c folderContents) add(versionName, platformName, path string) {
	version, versionErr := provider.ParseVersion(versionName)
	platform, platformErr := provider.ParsePlatform(platformName)
	if versionErr != nil || platformErr != nil {
		return
	}
	if c[version] == nil {
		c[version] = map[provider.Platform]string{}
	}
	// A zip beats an unpacked package, as only it can be checked against a lock's zh.
	if c[version][platform] == "" || !isFolder(path) {
		c[version][platform] = path
	}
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

func (m *folderMirror) present(id provider.ReleaseID, record *releaseRecord) (provider.Release, error) {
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
	if path := contents[key.id.Version][key.platform]; isFolder(path) {
		sums.H1, err = hashUnpacked(ctx, path)
	} else {
		sums, err = m.hashPacked(ctx, key, path)
	}
	if err != nil {
		return provider.Package{}, packageError(err, m.dir, key)
	}
	return mirrored(sums), nil
}

// hashPacked finds a known zip by its zh, which costs a tenth of unpacking it.
func (m *folderMirror) hashPacked(ctx context.Context, key packageKey, path string) (ziphash.Sums, error) {
	file, err := openRegular(path)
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
		if sums, err = m.downloads.hash(ctx, key, io.NewSectionReader(file, 0, size), size); err == nil {
			cache.Put(m.cache, mirroredKind, string(sums.ZH), sums)
		}
	}
	return sums, err
}

func hashUnpacked(ctx context.Context, dir string) (provider.Hash, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	files, err := dirhash.DirFiles(dir, "")
	if err != nil {
		return "", err
	}
	if len(files) == 0 {
		return "", &ziphash.MalformedError{Reason: "it holds no file"}
	}
	h1, err := dirhash.Hash1(files, func(name string) (io.ReadCloser, error) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return openRegular(filepath.Join(dir, name))
	})
	return provider.Hash(h1), err
}

// openRegular refuses devices and pipes, whose reading may never end.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.Open(path)
}
