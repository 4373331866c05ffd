package repo

import (
	"errors"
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

func kindOf(entry git.Entry) fileKind {
	if entry.Mode == git.Symlink || entry.Mode == git.Submodule {
		return fileKind(entry.Mode)
	}
	return fileKind(path.Ext(entry.Path))
}

// blobs reads the files of one commit, and fetches those that a partial clone left out.
type blobs struct {
	repo    *Repo
	store   *git.Store
	reader  *git.Objects
	entries []git.TreeEntry

	// These are guarded by the repository's fetching.
	fetches map[fileKind]int
	failed  error
}

func (b *blobs) read(entry git.Entry) ([]byte, error) {
	content, err := b.reader.Read(entry.ID)
	if errors.Is(err, git.ErrMissingObject) {
		if err = b.fetchAround(entry); err == nil {
			return b.reader.Read(entry.ID)
		}
	}
	return content, err
}

// fetchAround fetches a file with those of its kind in its folder. Each further fetch for a kind starts
// one folder higher, so the depth of the tree bounds the fetches, however many files are read.
func (b *blobs) fetchAround(entry git.Entry) error {
	r := b.repo
	r.fetching.Lock()
	defer r.fetching.Unlock()
	if r.promisor == nil {
		return git.ErrMissingObject
	}
	if b.failed != nil {
		return b.failed
	}
	if _, err := b.reader.Read(entry.ID); !errors.Is(err, git.ErrMissingObject) {
		return err // The fetch that this one waited for has brought it.
	}
	kind, dir := kindOf(entry), path.Dir(entry.Path)
	for range b.fetches[kind] {
		dir = path.Dir(dir)
	}
	b.fetches[kind]++
	var ids []git.ObjectID
	for _, other := range b.entries {
		if kindOf(other.Entry) == kind && (dir == "." || strings.HasPrefix(other.Path, dir+"/")) {
			ids = append(ids, other.ID)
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

// Err returns the error of a fetch that failed while the snapshot was read. What was concluded from it is then not to be trusted.
func (s *Snapshot) Err() error {
	if s == nil || s.blobs == nil {
		return nil
	}
	s.repo.fetching.Lock()
	defer s.repo.fetching.Unlock()
	return s.blobs.failed
}
