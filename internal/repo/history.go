package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/org/lock-guard/internal/repo/git"
)

// CommitID is a commit's full id of 40 or 64 digits. Every method checks the ids it is given.
type CommitID = git.ObjectID

// ParseCommitID reads a full id.
func ParseCommitID(text string) (CommitID, error) { return git.ParseObjectID(text) }

// Errors that a shallow clone may be the cause of.
var (
	ErrUnknownRevision = git.ErrUnknownRevision
	ErrNoMergeBase     = git.ErrNoMergeBase
)

// Resolve returns the commit that a revision such as HEAD, origin/main or a fetched id names.
func (r *Repo) Resolve(ctx context.Context, revision string) (CommitID, error) {
	if !r.InGit() {
		return "", r.notInGit
	}
	id, err := r.checkout.Resolve(ctx, revision)
	if full, idErr := ParseCommitID(revision); err != nil && idErr == nil {
		store, storeErr := r.objects(full)
		if storeErr != nil {
			return "", storeErr
		}
		id, err = store.Resolve(ctx, revision)
	}
	if errors.Is(err, ErrUnknownRevision) {
		return "", fmt.Errorf("%q: %w in this clone; check the name, or fetch it first", revision, err)
	}
	return id, err
}

// Parents returns a commit's parents in order, also those that a shallow clone does not have.
func (r *Repo) Parents(ctx context.Context, id CommitID) ([]CommitID, error) {
	store, err := r.objects(id)
	if err != nil {
		return nil, err
	}
	return store.Parents(ctx, id)
}

// MergeBase returns the best common ancestor of two commits.
func (r *Repo) MergeBase(ctx context.Context, a, b CommitID) (CommitID, error) {
	store, err := r.objects(a, b)
	if err != nil {
		return "", err
	}
	base, err := store.MergeBase(ctx, a, b)
	if errors.Is(err, ErrNoMergeBase) {
		return "", fmt.Errorf("%s and %s have %w in this clone; if it is shallow, fetch more history", a.Short(), b.Short(), err)
	}
	return base, err
}

// Fetch makes a commit and its files available until Close, without its history. No request is made if they
// are here already. A partial clone gets only the commit's trees now, and its files as they are read.
func (r *Repo) Fetch(ctx context.Context, url string, auth git.Auth, id CommitID) error {
	store, err := r.objects(id)
	if err != nil {
		return err
	}
	r.fetching.Lock()
	defer r.fetching.Unlock()
	remote := git.Remote{URL: url, Auth: auth, Local: true}
	download := git.Download{Refspecs: []string{string(id) + ":refs/fetched/" + string(id)}, NoBlobs: r.isPartialClone()}
	if download.NoBlobs {
		r.promisor = &remote
	}
	if store.HasTree(ctx, id, !download.NoBlobs) {
		return nil
	}
	if download.NoBlobs {
		// Git would claim to have the objects that such a clone left out.
		if store, err = r.ownStore(); err != nil {
			return err
		}
	} else if head, err := r.checkout.Resolve(ctx, "HEAD"); err == nil {
		// Only what differs from the checkout is sent.
		if err := store.Offer(head); err != nil {
			return err
		}
	}
	if err := store.Fetch(ctx, remote, download); err != nil {
		return fmt.Errorf("cannot fetch commit %s: %w", id.Short(), err)
	}
	return nil
}

// objects checks ids and returns a store with the checkout's objects and the fetched ones.
func (r *Repo) objects(ids ...CommitID) (*git.Store, error) {
	for _, id := range ids {
		if _, err := ParseCommitID(string(id)); err != nil {
			return nil, err
		}
	}
	store, err := r.ownStore()
	if err != nil {
		return nil, err
	}
	return store.Borrowing(r.checkout), nil
}

// ownStore makes the temporary folder and the store in it on first use.
func (r *Repo) ownStore() (*git.Store, error) {
	if !r.InGit() {
		return nil, r.notInGit
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	if r.tempDir == "" {
		if r.tempDir, err = r.makeTempDir(); err != nil {
			return nil, err
		}
	}
	if r.store == nil {
		r.store, err = r.program.NewStore(r.tempDir, r.checkout.Format)
	}
	return r.store, err
}

func (r *Repo) makeTempDir() (string, error) {
	dir, err := os.MkdirTemp(r.env["TMPDIR"], "lock-guard-git-")
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary folder (set TMPDIR to a writable one): %w", err)
	}
	return filepath.Abs(dir)
}
