// Package mirror reads a folder of provider packages in the layout of a filesystem mirror,
// which a root's terraform.d/plugins has too.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/org/lock-guard/internal/tf/provider"
)

// PluginDir is the folder of a root in which init looks for providers first. If a provider has
// any package there, init does not ask its registry.
const PluginDir = "terraform.d/plugins"

// Package is one zip or unpacked package.
type Package struct {
	Version  provider.Version
	Platform provider.Platform
	Path     string
	Unpacked bool
}

// Dirs returns the folders of a provider in the mirror whose top is top. The engines
// normalise each name, so several may stand for it, such as Acme and acme.
func Dirs(files fs.FS, top string, address provider.Address) (dirs []string, err error) {
	dirs = []string{top}
	want := []string{address.Host.String(), address.Namespace, address.Type}
	for level := range want {
		var below []string
		for _, dir := range dirs {
			entries, readErr := fs.ReadDir(files, dir)
			if !errors.Is(readErr, fs.ErrNotExist) {
				err = errors.Join(err, readErr)
			}
			for _, entry := range entries {
				spelt := slices.Replace(slices.Clone(want), level, level+1, entry.Name())
				parsed, _ := provider.ParseAddress(strings.Join(spelt, "/"), "")
				if entry.Name() == want[level] || parsed == address {
					below = append(below, path.Join(dir, entry.Name()))
				}
			}
		}
		dirs = below
	}
	return dirs, err
}

// Scan lists the packages of a provider in the mirror whose top is top. A platform may have both a zip and an unpacked package.
func Scan(files fs.FS, top string, address provider.Address) (packages []Package, err error) {
	dirs, err := Dirs(files, top, address)
	for _, dir := range dirs {
		found, scanErr := scan(files, dir, address.Type)
		packages, err = append(packages, found...), errors.Join(err, scanErr)
	}
	return packages, err
}

// Found is a package and the provider that it is of.
type Found struct {
	Package
	Address provider.Address
}

// ScanAll lists the packages of every provider in the mirror whose top is top. It skips what it cannot
// read, so a caller that must know of that watches files for errors.
func ScanAll(files fs.FS, top string) []Found {
	dirs := []string{top}
	// The levels are the host, the namespace and the type.
	for range 3 {
		var below []string
		for _, dir := range dirs {
			below = append(below, foldersIn(files, dir)...)
		}
		dirs = below
	}
	var found []Found
	for _, dir := range dirs {
		address, err := provider.ParseAddress(strings.TrimPrefix(dir, top+"/"), "")
		if err != nil {
			continue
		}
		packages, _ := scan(files, dir, address.Type)
		for _, pkg := range packages {
			found = append(found, Found{pkg, address})
		}
	}
	return found
}

func foldersIn(files fs.FS, dir string) []string {
	if !IsFolder(files, dir) {
		return nil
	}
	entries, _ := fs.ReadDir(files, dir)
	var folders []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if IsFolder(files, name) {
			folders = append(folders, name)
		}
	}
	return folders
}

func scan(files fs.FS, dir, providerType string) (packages []Package, err error) {
	add := func(versionName, platformName, name string, unpacked bool) {
		version, versionErr := provider.ParseVersion(versionName)
		if platform, err := provider.ParsePlatform(platformName); err == nil && versionErr == nil {
			packages = append(packages, Package{version, platform, name, unpacked})
		}
	}
	entries, err := fs.ReadDir(files, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if IsFolder(files, name) {
			builds, buildsErr := fs.ReadDir(files, name)
			err = errors.Join(err, buildsErr)
			for _, build := range builds {
				if unpacked := path.Join(name, build.Name()); IsFolder(files, unpacked) {
					add(entry.Name(), build.Name(), unpacked, true)
				}
			}
			continue
		}
		rest, named := strings.CutPrefix(strings.ToLower(entry.Name()), "terraform-provider-"+providerType+"_")
		if rest, isZip := strings.CutSuffix(rest, ".zip"); named && isZip {
			version, platform, _ := strings.Cut(rest, "_")
			add(version, platform, name, false)
		}
	}
	return packages, err
}

// IsFolder reports whether name is a folder, or a link to one.
func IsFolder(files fs.FS, name string) bool {
	info, err := fs.Stat(files, name)
	return err == nil && info.IsDir()
}

// ErrEmpty is returned for an unpacked package that holds no file.
var ErrEmpty = errors.New("it holds no file")

// HashUnpacked returns the h1 of the package in dir.
func HashUnpacked(ctx context.Context, files fs.FS, dir string) (provider.Hash, error) {
	var names []string
	err := fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, strings.TrimPrefix(name, dir+"/"))
		}
		return err
	})
	if err != nil || len(names) == 0 {
		return "", cmp.Or(err, ErrEmpty)
	}
	h1, err := dirhash.Hash1(names, func(name string) (io.ReadCloser, error) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return Open(files, path.Join(dir, name))
	})
	return provider.Hash(h1), err
}

// MaxBytes bounds a provider's zip, and each file of an unpacked one.
const MaxBytes = 2 << 30

// ErrTooLarge is returned for a file that reaches MaxBytes.
var ErrTooLarge = fmt.Errorf("a file's size reaches the limit of %d GiB", MaxBytes>>30)

// Open refuses devices and pipes, whose reading may never end, and a file that is too large.
func Open(files fs.FS, name string) (fs.File, error) {
	switch info, err := fs.Stat(files, name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() >= MaxBytes:
		return nil, ErrTooLarge
	}
	return files.Open(name)
}
