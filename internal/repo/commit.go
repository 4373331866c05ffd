package repo

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// Commit returns a commit's tree, which can be read until Close. Nothing is checked out.
// Files come as they were committed: no line ending is converted.
func (r *Repo) Commit(ctx context.Context, id CommitID) (*Snapshot, error) {
	store, err := r.objects(id)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	index := r.index
	r.mu.Unlock()
	top, err := r.readTree(ctx, ".", store, id, index)
	if err != nil {
		return nil, fmt.Errorf("cannot read commit %s: %w", id.Short(), err)
	}
	top.blobs.fetches = map[fileKind]int{}
	s := &Snapshot{FS: treefs.New(top), repo: r, commit: id, blobs: top.blobs, tracked: top.entries}
	s.files = listable(slices.DeleteFunc(slices.Clone(top.entries.Paths), func(name string) bool {
		_, isSubmodule := top.submodules[name]
		return isSubmodule
	}))
	return s, nil
}

// readTree lists those files of a commit that git would check out in dir.
func (r *Repo) readTree(ctx context.Context, dir string, store *git.Store, id CommitID, like git.Entries) (*tree, error) {
	entries, err := store.Entries(ctx, id, like)
	if err != nil {
		return nil, err
	}
	dropUnsafe(&entries)
	return r.newTree(ctx, dir, store, entries), context.Cause(ctx)
}

// newTree makes entries readable until Close, with the submodules among them. They lie in dir.
func (r *Repo) newTree(ctx context.Context, dir string, store *git.Store, entries git.Entries) *tree {
	reader := store.Objects(context.WithoutCancel(ctx))
	r.mu.Lock()
	r.processes = append(r.processes, reader)
	r.mu.Unlock()

	t := &tree{entries: entries, blobs: &blobs{repo: r, store: store, reader: reader, entries: entries}, submodules: map[string]*tree{}}
	for i, name := range entries.Paths {
		if entries.Mode(i) == git.Submodule {
			t.submodules[name] = r.readSubmodule(ctx, path.Join(dir, name), store, entries.At(i).ID)
		}
	}
	return t
}

// dropUnsafe removes the paths that leave the tree, enter .git, or lie beneath a file or link.
func dropUnsafe(entries *git.Entries) {
	// above holds the kept paths that are a prefix of the current one. In sorted order, they form a stack.
	var above []string
	entries.Keep(func(name string) bool {
		for len(above) > 0 && !strings.HasPrefix(name, above[len(above)-1]) {
			above = above[:len(above)-1]
		}
		if name == "." || !treefs.IsTreePath(name) || slices.ContainsFunc(above, func(file string) bool { return name[len(file)] == '/' }) {
			return false
		}
		above = append(above, name)
		return true
	})
}

// readSubmodule returns a submodule's tree if the working tree has it, with that commit, and otherwise nil.
func (r *Repo) readSubmodule(ctx context.Context, dir string, store *git.Store, id CommitID) *tree {
	local, err := filepath.Localize(dir)
	if err != nil {
		return nil
	}
	top := filepath.Join(r.top, local)
	if resolveExisting(top) != top {
		return nil
	}
	submodule, err := r.checkoutAt(ctx, top)
	if submodule == nil || err != nil {
		return nil
	}
	t, _ := r.readTree(ctx, dir, store.Borrowing(submodule), id, git.Entries{})
	return t
}
