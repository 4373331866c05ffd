package pipeline

import (
	"cmp"
	"io"
	"io/fs"
	"slices"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// withChanges returns a snapshot's files as they are once changes are made.
func withChanges(snapshot *repo.Snapshot, changes []plan.Change) fs.FS {
	o := overlay{below: snapshot, above: treefs.NewIndex(), changed: map[string]bool{}}
	for _, change := range changes {
		o.changed[change.Path] = o.above.Add(change.Path, treefs.FileItem(change.After))
	}
	return treefs.New(o)
}

// overlay is a treefs.Storage. No change makes a folder or a link.
type overlay struct {
	below   *repo.Snapshot
	above   *treefs.Index
	changed map[string]bool
}

func (o overlay) Lstat(name string) (fs.FileInfo, error) {
	if o.changed[name] {
		return o.above.Lstat(name)
	}
	return o.below.Lstat(name)
}

func (o overlay) ReadLink(name string) (string, error) { return o.below.ReadLink(name) }

func (o overlay) OpenFile(name string) (io.ReadCloser, error) {
	if o.changed[name] {
		return o.above.OpenFile(name)
	}
	return o.below.Open(name)
}

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := o.below.ReadDir(name)
	if _, untouched := o.above.Lstat(name); err != nil || untouched != nil {
		return entries, err
	}
	changed, err := o.above.ReadDir(name)
	entries = append(changed, entries...)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
}
