package repo

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/repo/treefs"
)

// With returns the snapshot with some regular files replaced or added. Their paths must be free of
// links, and their folders must exist. An added file counts as tracked; a replaced one stays what it was
// to git. Nothing is written, and the contents must not be changed afterwards.
func (s *Snapshot) With(files map[string][]byte) *Snapshot {
	storage := overlay{below: s, above: treefs.NewIndex(), names: map[string]bool{}}
	var added []string
	for name, content := range files {
		if s.holds(name, content) || !storage.above.Add(name, treefs.FileItem(content)) {
			continue
		}
		storage.names[name] = true
		if _, err := s.Lstat(name); err != nil {
			added = append(added, name)
		}
	}
	if len(storage.names) == 0 {
		return s
	}
	overlaid := slices.Sorted(maps.Keys(storage.names))
	slices.Sort(added)
	changed := &Snapshot{
		FS: treefs.New(storage), repo: s.repo, commit: s.commit, blobs: s.blobs,
		tracked: s.tracked, untracked: s.untracked, modified: s.modified,
		files:    union(s.files, listable(slices.Clone(added))),
		leftOut:  slices.DeleteFunc(slices.Clone(s.leftOut), func(name string) bool { return storage.names[name] }),
		overlaid: union(s.overlaid, overlaid),
		added:    union(s.added, added),
	}
	if !slices.ContainsFunc(overlaid, isIgnoreFile) {
		changed.ignoresAs = s
	}
	return changed
}

// holds reports whether name is a regular file with this content.
func (s *Snapshot) holds(name string, content []byte) bool {
	info, err := s.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(content)) {
		return false
	}
	own, err := s.ReadFile(name)
	return err == nil && bytes.Equal(own, content)
}

func isIgnoreFile(name string) bool { return path.Base(name) == ".gitignore" }

// union merges two sorted lists, and changes neither.
func union(long, short []string) []string {
	if len(short) == 0 {
		return long
	}
	return withSorted(slices.Clip(long), short)
}

// overlay is a snapshot with other files on top, as a treefs.Storage.
type overlay struct {
	below *Snapshot
	above *treefs.Index
	// names are the files of above.
	names map[string]bool
}

func (o overlay) Lstat(name string) (fs.FileInfo, error) {
	if o.names[name] {
		return o.above.Lstat(name)
	}
	return o.below.Lstat(name)
}

func (o overlay) ReadLink(name string) (string, error) { return o.below.ReadLink(name) }

func (o overlay) OpenFile(name string) (io.ReadCloser, error) {
	if o.names[name] {
		return o.above.OpenFile(name)
	}
	return o.below.Open(name)
}

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := o.below.ReadDir(name)
	_, untouched := o.above.Lstat(name)
	if err != nil || untouched != nil {
		return entries, err
	}
	above, err := o.above.ReadDir(name)
	entries = append(slices.DeleteFunc(above, fs.DirEntry.IsDir), entries...)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
}
