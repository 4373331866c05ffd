package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// Working returns the working tree. Ignored files can be read through it too.
func (r *Repo) Working(ctx context.Context) (*Snapshot, error) {
	storage := &disk{top: r.top, emptySubmodules: map[string]bool{}, sparse: map[string]bool{}, leftOut: map[string][]fs.DirEntry{}, flatLinks: map[string]string{}}
	s := &Snapshot{FS: treefs.New(storage), repo: r}
	if !r.InGit() {
		files, err := s.walk(ctx, ".")
		if err != nil {
			return nil, fmt.Errorf("cannot list %s: %w", r.top, err)
		}
		s.files = listable(files)
		return s, nil
	}
	listing, err := r.checkout.List(ctx, cacheDirs)
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", r.top, err)
	}
	absent := map[string]bool{}
	for _, name := range listing.Deleted {
		absent[name] = true
	}
	for _, name := range listing.Skipped {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if absent[name] = !exists(filepath.Join(r.top, name)); absent[name] {
			storage.leaveOut(name)
			s.leftOut = append(s.leftOut, name)
		}
	}
	s.untracked = listable(listing.Untracked)
	s.tracked, s.modified = listing.Index, listing.Modified
	files := make([]string, 0, len(s.tracked.Paths)+len(s.untracked))
	for i, name := range s.tracked.Paths {
		mode := s.tracked.Mode(i)
		if mode == git.Symlink {
			storage.noteIfFlat(s.tracked.At(i))
		}
		if mode == git.Submodule {
			storage.emptySubmodules[name] = isEmptyDir(filepath.Join(r.top, name))
		} else if !absent[name] {
			files = append(files, name)
		}
	}
	r.mu.Lock()
	r.index = s.tracked
	r.mu.Unlock()
	s.files, r.flatLinks = s.withIgnoredLocks(ctx, withSorted(listable(files), s.untracked)), slices.Sorted(maps.Keys(storage.flatLinks))
	storage.refusesLink = s.refusesLink
	return s, context.Cause(ctx)
}

// withIgnoredLocks adds the locks that lie beside sorted files and are not among them: those that git
// ignores, and those that a sparse checkout leaves out.
func (s *Snapshot) withIgnoredLocks(ctx context.Context, files []string) []string {
	var locks []string
	last := "/"
	for _, name := range files {
		if dir, _ := path.Split(name); dir != last {
			last, locks = dir, append(locks, dir+lockName)
		}
	}
	slices.Sort(locks)
	locks = slices.Compact(locks)
	iter.ForEach(locks, func(name *string) {
		// Few folders have one, and the snapshot would remember each that it is asked about.
		if _, listed := slices.BinarySearch(files, *name); listed || ctx.Err() != nil || !s.IsSparse() && !exists(filepath.Join(s.repo.top, *name)) {
			*name = ""
		} else if info, err := s.Lstat(*name); (err != nil || info.IsDir()) && !errors.Is(err, treefs.ErrOutsideSparse) {
			*name = ""
		}
	})
	return withSorted(files, slices.DeleteFunc(locks, func(name string) bool { return name == "" }))
}

// withSorted merges a short sorted list into a long one, at less cost than sorting both.
func withSorted(long, short []string) []string {
	rest := len(long)
	merged := slices.Grow(long, len(short))[:len(long)+len(short)]
	for i, name := range slices.Backward(short) {
		at, _ := slices.BinarySearch(merged[:rest], name)
		copy(merged[at+i+1:], merged[at:rest])
		merged[at+i], rest = name, at
	}
	return slices.Compact(merged)
}

// walk lists the files and links below dir. It follows no link, enters no cache
// and, like git, skips a folder that it may not read.
func (s *Snapshot) walk(ctx context.Context, dir string) ([]string, error) {
	var files []string
	err := fs.WalkDir(s, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == dir:
			return err
		case err != nil, entry.IsDir() && name != dir && IsCacheDir(entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular(), entry.Type() == fs.ModeSymlink:
			files = append(files, name)
		}
		return context.Cause(ctx)
	})
	return files, err
}
