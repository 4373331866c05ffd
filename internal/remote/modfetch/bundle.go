package modfetch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
)

// contentsKind changes its number whenever module.Distil keeps something new.
const contentsKind cache.Kind = "module-1"

// maxEntries bounds the files and folders of one package.
const maxEntries = 100_000

var errTooManyEntries = fmt.Errorf("the package is over the limit of %d files and folders", maxEntries)

// contents is what is kept of a package, in memory and in the cache.
type contents struct {
	ID      string
	Version string
	Files   map[string][]byte
	// Folders lists them all, since one without configuration is still a valid module.
	Folders []string
	// Links maps each link that leads to a folder of the package to its target.
	Links map[string]string
	// Gaps says, by folder, why a submodule could not be fetched.
	Gaps map[string]string
	// Subdir is the folder that a registry or a redirection points to.
	Subdir string
}

// distil cuts a package down to its contents.
func distil(files fs.FS) (contents, error) {
	kept := contents{Links: map[string]string{}}
	entries := 0
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if entries++; err != nil {
			return err
		}
		if entries > maxEntries {
			return errTooManyEntries
		}
		if entry.IsDir() {
			kept.Folders = append(kept.Folders, name)
		} else if entry.Type() == fs.ModeSymlink && leadsToFolder(files, name) {
			kept.Links[name], err = fs.ReadLink(files, name)
		}
		return err
	})
	if err == nil {
		kept.Files, err = module.Distil(files)
	}
	return kept, err
}

func leadsToFolder(files fs.FS, name string) bool {
	target, err := treefs.Resolve(files, name)
	if err != nil {
		return false
	}
	info, err := fs.Stat(files, target)
	return err == nil && info.IsDir()
}

// digest tells apart packages whose addresses do not.
func (c contents) digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(c.Files[name]))
	}
	fmt.Fprintf(hash, "%q %q", c.Folders, c.Links)
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

// bundle is a package ready to be read.
type bundle struct {
	contents
	files fs.FS
}

func newBundle(c contents) *bundle {
	index := treefs.NewIndex()
	for _, name := range c.Folders {
		index.Add(name, treefs.FolderItem(nil))
	}
	for name, cause := range c.Gaps {
		index.Add(name, treefs.FolderItem(errors.New("it is in a git submodule that was not fetched: "+cause)))
	}
	for name, target := range c.Links {
		link := treefs.FileItem([]byte(target))
		link.Mode = fs.ModeSymlink | 0o777
		index.Add(name, link)
	}
	for name, content := range c.Files {
		index.Add(name, treefs.FileItem(content))
	}
	return &bundle{c, treefs.New(index)}
}

// pick returns the package with the folder that a call's subdirectory names.
func (b *bundle) pick(subdir string) (module.Package, error) {
	dir := path.Join(".", b.Subdir, subdir)
	if strings.ContainsAny(dir, "*?[") {
		matches := slices.DeleteFunc(slices.Clone(b.Folders), func(folder string) bool {
			matched, _ := path.Match(dir, folder)
			return !matched || folder == "."
		})
		if len(matches) > 1 {
			return module.Package{}, invalid(fmt.Sprintf("the subdirectory %q matches %d folders of %s", dir, len(matches), b.ID), "name one of them, such as "+matches[0])
		}
		if len(matches) == 1 {
			dir = matches[0]
		}
	}
	actual, err := treefs.Resolve(b.files, dir)
	if err == nil {
		_, err = fs.ReadDir(b.files, actual)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, treefs.ErrNotFolder):
		return module.Package{}, invalid(fmt.Sprintf("%s has no folder %q", b.ID, dir), "check the part of the source after //")
	case err != nil:
		return module.Package{}, fmt.Errorf("cannot read %q of %s: %w", dir, b.ID, errors.Unwrap(err))
	}
	return module.Package{ID: b.ID, Version: b.Version, Files: b.files, Dir: actual}, nil
}

// immutable returns a package that never changes, from the cache if it is there.
func (f *Fetcher) immutable(key string, download func() (contents, error)) (*bundle, error) {
	return f.remembered(key, true, download)
}

// remembered downloads a package once a run and caches it. The entry serves offline, and online if it is immutable and whole.
func (f *Fetcher) remembered(key string, immutable bool, download func() (contents, error)) (*bundle, error) {
	return f.packages.Get(key, func() (*bundle, error) {
		if immutable || f.config.Offline {
			if c, ok := cache.Get[contents](f.config.Cache, contentsKind, key); ok && (f.config.Offline || len(c.Gaps) == 0) {
				return newBundle(c), nil
			}
		}
		if f.config.Offline {
			return nil, notCached()
		}
		c, err := download()
		if err != nil {
			return nil, err
		}
		cache.Put(f.config.Cache, contentsKind, key, c)
		return newBundle(c), nil
	})
}
