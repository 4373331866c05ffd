package repo

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"
)

// disk is the working tree as a treefs.Storage.
type disk struct {
	top             string
	emptySubmodules map[string]bool
	// sparse holds the files that a sparse checkout leaves out, and their folders.
	sparse map[string]bool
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
		d.known.Store(name, info)
		return info, nil
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case d.sparse[name]:
		return nil, ErrOutsideSparse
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
	return os.ReadDir(full)
}

// ReadLink gives an absolute target that lies inside the top as a relative one.
func (d *disk) ReadLink(name string) (string, error) {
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
