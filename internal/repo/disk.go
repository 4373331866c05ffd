package repo

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// longestTarget bounds a link. No operating system takes a longer one.
const longestTarget = 4096

// disk is the working tree as a treefs.Storage.
type disk struct {
	top             string
	emptySubmodules map[string]bool
	// sparse holds the files that a sparse checkout leaves out, and their folders.
	sparse map[string]bool
	// leftOut holds, by their folder, the entries of those that are not on the disk.
	leftOut map[string][]fs.DirEntry
	// flatLinks holds the target of each link that git has checked out as a plain file.
	flatLinks map[string]string
	// refusesLink is nil outside git.
	refusesLink func(link, target string) bool
	// known maps a path to its *fileInfo, since every path is asked about many times.
	known sync.Map
}

func (d *disk) osPath(name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fs.ErrInvalid
	}
	return d.top + string(filepath.Separator) + local, nil
}

func (d *disk) Lstat(name string) (fs.FileInfo, error) {
	if info, ok := d.known.Load(name); ok {
		return info.(*fileInfo), nil
	}
	full, err := d.osPath(name)
	if err != nil {
		return nil, err
	}
	found, err := os.Lstat(full)
	switch {
	case err == nil:
		info := &fileInfo{name: path.Base(name), size: found.Size(), mode: found.Mode(), modified: found.ModTime().UnixNano()}
		if _, flat := d.flatLinks[name]; flat {
			info.mode = fs.ModeSymlink | 0o777
		}
		d.known.Store(name, info)
		return info, nil
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case d.sparse[name]:
		return nil, treefs.ErrOutsideSparse
	case d.emptySubmodules[name], d.emptySubmodules[path.Dir(name)]:
		return nil, ErrSubmoduleAbsent
	}
	return nil, fs.ErrNotExist
}

func (d *disk) ReadDir(name string) ([]fs.DirEntry, error) {
	if d.emptySubmodules[name] {
		// Read as an empty module, it would seem to need no provider.
		return nil, ErrSubmoduleAbsent
	}
	full, err := d.osPath(name)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(full)
	if err != nil || len(d.flatLinks)+len(d.leftOut[name]) == 0 {
		return entries, err
	}
	for i, entry := range entries {
		if _, flat := d.flatLinks[path.Join(name, entry.Name())]; flat {
			entries[i] = fs.FileInfoToDirEntry(&fileInfo{name: entry.Name(), mode: fs.ModeSymlink | 0o777})
		}
	}
	// What is left out is listed, so that it is found to be unreadable and not taken for absent.
	entries = append(entries, d.leftOut[name]...)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// leaveOut records a tracked file that a sparse checkout leaves out.
func (d *disk) leaveOut(name string) {
	for mode := fs.FileMode(0); name != "." && !d.sparse[name]; name, mode = path.Dir(name), fs.ModeDir {
		if d.sparse[name] = true; !exists(filepath.Join(d.top, name)) {
			d.leftOut[path.Dir(name)] = append(d.leftOut[path.Dir(name)], fs.FileInfoToDirEntry(&fileInfo{name: path.Base(name), mode: mode}))
		}
	}
}

// noteIfFlat records a tracked link if it is a file that holds its target, as under core.symlinks=false.
func (d *disk) noteIfFlat(link git.Entry) {
	full := filepath.Join(d.top, link.Path)
	if info, err := os.Lstat(full); err == nil && info.Mode().IsRegular() && info.Size() <= longestTarget {
		if target, err := os.ReadFile(full); err == nil && link.ID.IsBlobOf(target) {
			d.flatLinks[link.Path] = string(target)
		}
	}
}

func (d *disk) ReadLink(name string) (string, error) {
	target, err := d.linkTarget(name)
	if err == nil && d.refusesLink != nil && d.refusesLink(name, target) {
		return "", treefs.ErrPrivateTarget
	}
	return target, err
}

// linkTarget gives an absolute target that lies inside the top as a relative one.
func (d *disk) linkTarget(name string) (string, error) {
	if target, flat := d.flatLinks[name]; flat {
		return target, nil
	}
	full, err := d.osPath(name)
	if err != nil {
		return "", err
	}
	target, err := os.Readlink(full)
	if err != nil || !filepath.IsAbs(target) {
		return filepath.ToSlash(target), err
	}
	// The top may have other names, such as /var and /private/var on macOS.
	resolved := filepath.Join(resolveExisting(filepath.Dir(target)), filepath.Base(target))
	if _, inside := RelativeTo(d.top, resolved); !inside {
		return target, nil
	}
	target, err = filepath.Rel(filepath.Dir(full), resolved)
	return filepath.ToSlash(target), err
}

func (d *disk) OpenFile(name string) (io.ReadCloser, error) {
	full, err := d.osPath(name)
	if err != nil {
		return nil, err
	}
	return os.OpenFile(full, os.O_RDONLY|plainFileOnly, 0)
}

func isEmptyDir(name string) bool {
	entries, _ := os.ReadDir(name)
	return len(entries) == 0
}

// fileInfo is a quarter the size of the operating system's.
type fileInfo struct {
	name     string
	size     int64
	modified int64
	mode     fs.FileMode
}

func (i *fileInfo) Name() string       { return i.name }
func (i *fileInfo) Size() int64        { return i.size }
func (i *fileInfo) Mode() fs.FileMode  { return i.mode }
func (i *fileInfo) ModTime() time.Time { return time.Unix(0, i.modified) }
func (i *fileInfo) IsDir() bool        { return i.mode.IsDir() }
func (i *fileInfo) Sys() any           { return nil }
