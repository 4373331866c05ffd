package repo

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/git"
)

func (r *Repo) isPartialClone() bool {
	packs, _ := os.ReadDir(filepath.Join(r.checkout.CommonDir, "objects", "pack"))
	return slices.ContainsFunc(packs, func(pack os.DirEntry) bool { return strings.HasSuffix(pack.Name(), ".promisor") })
}

// StopFetching ends the fetch of files that a read is waiting for, and fails all later ones with cause.
func (r *Repo) StopFetching(cause error) { r.stopFetching(cause) }

// fileKind is an extension, or the mark of a link. Whoever reads one file of a kind tends to read those near it.
type fileKind string

func kindOf(name string, mode git.Mode) fileKind {
	if mode == git.Symlink || mode == git.Submodule {
		return fileKind(mode)
	}
	return fileKind(path.Ext(name))
}

// fetchAround fetches a file with those of its kind in its folder. Each further fetch for a kind starts
// one folder higher, so the depth of the tree bounds the fetches, however many files are read.
func (b *blobs) fetchAround(entry git.Entry) error {
	r := b.repo
	r.fetching.Lock()
	defer r.fetching.Unlock()
	if r.promisor == nil || b.fetches == nil {
		return git.ErrMissingObject
	}
	if b.failed != nil {
		return b.failed
	}
	if _, _, err := b.reader.ReadUpTo(entry.ID, 0); err == nil {
		return nil // The fetch that this one waited for has brought it.
	}
	kind, dir := kindOf(entry.Path, entry.Mode), path.Dir(entry.Path)
	for range b.fetches[kind] {
		dir = path.Dir(dir)
	}
	b.fetches[kind]++
	var ids []git.ObjectID
	for i, name := range b.entries.Paths {
		if kindOf(name, b.entries.Mode(i)) == kind && (dir == "." || strings.HasPrefix(name, dir+"/")) {
			ids = append(ids, b.entries.At(i).ID)
		}
	}
	own, err := r.ownStore()
	if err == nil {
		ids, err = b.store.Missing(r.fetchCtx, ids)
	}
	if err == nil {
		err = own.FetchBlobs(r.fetchCtx, *r.promisor, ids)
	}
	if err != nil {
		b.failed = fmt.Errorf("cannot fetch the files that this partial clone lacks: %w", err)
	}
	return b.failed
}
