package repo

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// tree is a commit as a treefs.Storage. It answers from the sorted entries, so a file that is never asked about costs nothing more.
type tree struct {
	entries git.Entries
	blobs   *blobs
	// submodules holds nil for one whose files are not at hand.
	submodules map[string]*tree
}

// owner returns the tree that holds what lies in a folder, and the folder's path there. The tree is nil in an absent submodule.
func (t *tree) owner(dir string) (*tree, string) {
	if t == nil || len(t.submodules) == 0 {
		return t, dir
	}
	for above := range treefs.Upwards(dir) {
		if submodule, found := t.submodules[above]; found {
			return submodule.owner(path.Join(".", dir[len(above):]))
		}
	}
	return t, dir
}

// find returns the tree that holds a path, and its entry there. That of a folder has only its path.
func (t *tree) find(name string) (*tree, git.Entry, error) {
	t, dir := t.owner(path.Dir(name))
	if t == nil {
		return nil, git.Entry{}, ErrSubmoduleAbsent
	}
	name = path.Join(dir, path.Base(name))
	if entry := t.entries.Find(name); entry.Mode != "" {
		return t, entry, nil
	}
	if name != "." && len(treefs.Below(t.entries.Paths, name)) == 0 {
		return nil, git.Entry{}, fs.ErrNotExist
	}
	return t, git.Entry{Path: name}, nil
}

func (t *tree) Lstat(name string) (fs.FileInfo, error) {
	t, entry, err := t.find(name)
	if err != nil {
		return nil, err
	}
	return t.info(entry), nil
}

func (t *tree) ReadDir(name string) ([]fs.DirEntry, error) {
	t, dir := t.owner(name)
	if t == nil {
		return nil, ErrSubmoduleAbsent
	}
	prefix := strings.TrimPrefix(dir+"/", "./")
	var entries []fs.DirEntry
	for rest := treefs.Below(t.entries.Paths, dir); len(rest) > 0; {
		entry, skip := git.Entry{}, 1
		if child, _, isFolder := strings.Cut(rest[0][len(prefix):], "/"); isFolder {
			entry.Path = prefix + child
			skip = len(treefs.Below(rest, entry.Path))
		} else {
			entry = t.entries.Find(rest[0])
		}
		entries, rest = append(entries, fs.FileInfoToDirEntry(t.info(entry))), rest[skip:]
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (t *tree) ReadLink(name string) (string, error) {
	target, err := t.content(name, longestTarget, fs.ErrInvalid)
	return string(target), err
}

func (t *tree) OpenFile(name string) (io.ReadCloser, error) {
	content, err := t.content(name, treefs.MaxFileSize, treefs.ErrTooLarge)
	return io.NopCloser(bytes.NewReader(content)), err
}

func (t *tree) content(name string, limit int64, tooLarge error) ([]byte, error) {
	t, entry, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case t.blobs.size(entry) > limit:
		return nil, tooLarge
	}
	return t.blobs.content(entry)
}

func (t *tree) info(entry git.Entry) fs.FileInfo {
	info := fileInfo{name: path.Base(entry.Path), mode: 0o644}
	switch entry.Mode {
	case "", git.Submodule:
		info.mode = fs.ModeDir | 0o755
		return &info
	case git.Executable:
		info.mode = 0o755
	case git.Symlink:
		info.mode = fs.ModeSymlink | 0o777
	}
	return &blobInfo{fileInfo: info, blobs: t.blobs, entry: entry}
}

// blobInfo asks git for a file's size only when it is wanted.
type blobInfo struct {
	fileInfo
	blobs *blobs
	entry git.Entry
}

func (i *blobInfo) Size() int64 { return i.blobs.size(i.entry) }
