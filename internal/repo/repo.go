// Package repo gives access to the user's checkout. It reads the working tree and commits as file
// systems, asks git what is tracked, ignored and changed, and writes files atomically.
// It never writes in .git.
package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/repo/git"
)

var errNoRepository = errors.New("this is not a git repository")

// Repo is a repository, or a plain folder that stands in for one. It is safe for concurrent use.
type Repo struct {
	top string
	env map[string]string
	// program is nil without git, and checkout outside a repository.
	program  *git.Program
	checkout *git.Checkout
	// notInGit says which of the two is missing.
	notInGit  error
	flatLinks []string

	// fetching admits one fetch at a time.
	fetching sync.Mutex
	// promisor has the files that a partial clone lacks. It is nil until Fetch names a remote.
	promisor *git.Remote
	// fetchCtx is the context of the fetches that reading a file starts, since an fs.FS takes none.
	fetchCtx     context.Context
	stopFetching context.CancelCauseFunc

	mu      sync.Mutex
	tempDir string
	store   *git.Store
	// processes are the gits that keep running for snapshots.
	processes []interface{ Close() }
	// index is that of the last working snapshot. A commit has mostly the same paths, and shares their memory.
	index git.Entries
}

// Open finds the top of the repository that holds dir. Outside git, or without the program, the top is dir itself.
func Open(ctx context.Context, dir string, env map[string]string) (*Repo, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	repo := &Repo{top: dir, env: env}
	repo.fetchCtx, repo.stopFetching = context.WithCancelCause(context.WithoutCancel(ctx))
	if repo.program, repo.notInGit = git.Find(ctx, env); repo.program == nil {
		return repo, nil
	}
	if repo.checkout, err = repo.findCheckout(ctx, dir); err != nil {
		return nil, err
	}
	if repo.checkout == nil {
		repo.notInGit = errNoRepository
	} else {
		repo.top = repo.checkout.Top
	}
	return repo, nil
}

func realPath(name string) (string, error) {
	name, err := filepath.EvalSymlinks(filepath.Clean(name))
	if err != nil {
		return "", err
	}
	if name, err = filepath.Abs(name); err != nil {
		return "", err
	}
	// The current folder may itself have been reached through a link.
	return filepath.EvalSymlinks(name)
}

// findCheckout returns the nearest repository at or above dir, or nil.
func (r *Repo) findCheckout(ctx context.Context, dir string) (*git.Checkout, error) {
	ceilings := filepath.SplitList(r.env["GIT_CEILING_DIRECTORIES"])
	for {
		if checkout, err := r.checkoutAt(ctx, dir); checkout != nil || err != nil {
			return checkout, err
		}
		parent := filepath.Dir(dir)
		if parent == dir || slices.Contains(ceilings, parent) {
			return nil, nil
		}
		dir = parent
	}
}

// checkoutAt returns the repository whose top is dir, or nil.
func (r *Repo) checkoutAt(ctx context.Context, dir string) (*git.Checkout, error) {
	if !exists(filepath.Join(dir, ".git")) {
		return nil, nil
	}
	checkout, err := r.program.OpenCheckout(ctx, dir)
	if err != nil && !errors.Is(err, git.ErrNotRepository) {
		return nil, fmt.Errorf("cannot open the repository at %s: %w", dir, err)
	}
	return checkout, nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// Top is the absolute, link-free path of the folder that all other paths start from.
func (r *Repo) Top() string { return r.top }

// FlatLinks lists the links of the working tree that git has checked out as plain files. Its snapshot follows them all the same.
func (r *Repo) FlatLinks() []string { return r.flatLinks }

// InGit reports whether there is a repository, and a git program to read it.
func (r *Repo) InGit() bool { return r.checkout != nil }

// WhyNotInGit is nil in git. Outside git, every method that needs a commit returns this error.
func (r *Repo) WhyNotInGit() error { return r.notInGit }

// Close removes the temporary files. Snapshots of commits cannot be read afterwards.
func (r *Repo) Close() error {
	r.StopFetching(nil)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, process := range r.processes {
		process.Close()
	}
	tempDir := r.tempDir
	r.processes, r.store, r.tempDir = nil, nil, ""
	return os.RemoveAll(tempDir)
}
