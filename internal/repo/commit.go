package repo

import (
	"context"
	"fmt"
	"path"
	"path/filepath"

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
	index := treefs.NewIndex()
	content, entries, err := r.addTree(ctx, index, ".", store, id)
	if err != nil {
		return nil, fmt.Errorf("cannot read commit %s: %w", id.Short(), err)
	}
	s := &Snapshot{FS: treefs.New(index), repo: r, commit: id, blobs: content, tracked: make(map[string]git.Entry, len(entries))}
	for _, entry := range entries {
		if s.tracked[entry.Path] = entry; entry.Mode != git.Submodule {
			s.files = append(s.files, entry.Path)
		}
	}
	s.files = listable(s.files)
	return s, nil
}

// addTree puts a commit's files in index below dir, and returns those that git would check out.
func (r *Repo) addTree(ctx context.Context, index *treefs.Index, dir string, store *git.Store, id CommitID) (*blobs, []git.Entry, error) {
	entries, err := store.Tree(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	reader := store.Objects(context.WithoutCancel(ctx))
	r.mu.Lock()
	r.readers = append(r.readers, reader)
	r.mu.Unlock()

	content := &blobs{repo: r, store: store, reader: reader, entries: entries, fetches: map[fileKind]int{}}
	added := make([]git.Entry, 0, len(entries))
	for _, entry := range entries {
		name, item := path.Join(dir, entry.Path), reader.Item(entry)
		if dir == "." {
			item.Content = func() ([]byte, error) { return content.read(entry.Entry) }
		}
		if entry.Mode == git.Submodule {
			item = treefs.FolderItem(ErrSubmoduleAbsent)
		}
		if entry.Path == "." || !treefs.IsTreePath(entry.Path) || !index.Add(name, item) {
			continue
		}
		added = append(added, entry.Entry)
		if entry.Mode == git.Submodule && r.addSubmodule(ctx, index, name, store, entry.ID) {
			index.Add(name, treefs.FolderItem(nil))
		}
	}
	return content, added, ctx.Err()
}

// addSubmodule adds a submodule's files if the working tree has it, with that commit.
func (r *Repo) addSubmodule(ctx context.Context, index *treefs.Index, dir string, store *git.Store, id CommitID) bool {
	local, err := filepath.Localize(dir)
	if err != nil {
		return false
	}
	top := filepath.Join(r.top, local)
	if resolveExisting(top) != top {
		return false
	}
	submodule, err := r.checkoutAt(ctx, top)
	if submodule == nil || err != nil {
		return false
	}
	_, _, err = r.addTree(ctx, index, dir, store.Borrowing(submodule), id)
	return err == nil
}
