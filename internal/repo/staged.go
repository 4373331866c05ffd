package repo

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// UseIndex makes later snapshots follow another index file than the repository's own. A relative path counts from the top.
func (r *Repo) UseIndex(file string) {
	if r.InGit() {
		r.checkout.IndexFile = file
	}
}

// Staged returns what a commit of a working snapshot's index would hold. A file
// that is as the index has it is read from the disk, with the line endings that it has there.
func (r *Repo) Staged(ctx context.Context, working *Snapshot) (*Snapshot, error) {
	store, err := r.objects()
	if err != nil {
		return nil, err
	}
	entries := working.tracked
	index := r.newTree(ctx, ".", store, entries)
	var files []string
	for i, name := range entries.Paths {
		_, isLeftOut := slices.BinarySearch(working.leftOut, name)
		if entries.Mode(i) != git.Submodule && (working.isListed(name) || !isLeftOut) {
			files = append(files, name)
		}
	}
	storage := staged{tree: index, working: working, modified: slices.Sorted(slices.Values(working.modified))}
	return &Snapshot{FS: treefs.New(storage), repo: r, files: listable(files), tracked: entries, leftOut: working.leftOut, blobs: index.blobs}, context.Cause(ctx)
}

// Unstaged lists in order the files that `git add` would stage: those that differ from the index, and the new ones that are not ignored.
func (s *Snapshot) Unstaged() []string {
	names := slices.DeleteFunc(slices.Concat(s.modified, s.untracked), func(name string) bool {
		_, err := s.Lstat(name)
		return err != nil
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// staged is the index as a treefs.Storage.
type staged struct {
	*tree
	working *Snapshot
	// modified is sorted.
	modified []string
}

// isOnDisk reports whether the working tree stands for a file of the index. It does for one that a sparse checkout leaves out.
func (s staged) isOnDisk(name string) bool {
	_, isModified := slices.BinarySearch(s.modified, name)
	_, isSubmodule := s.submodules[name]
	return s.working.Tracked(name) && !isModified && !isSubmodule
}

func (s staged) Lstat(name string) (fs.FileInfo, error) {
	if s.isOnDisk(name) {
		return s.working.Lstat(name)
	}
	return s.tree.Lstat(name)
}

func (s staged) ReadLink(name string) (string, error) {
	if s.isOnDisk(name) {
		return s.working.ReadLink(name)
	}
	return s.tree.ReadLink(name)
}

func (s staged) OpenFile(name string) (io.ReadCloser, error) {
	if s.isOnDisk(name) {
		return s.working.Open(name)
	}
	return s.tree.OpenFile(name)
}
