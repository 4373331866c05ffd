package modfetch

import (
	"context"
	"errors"
	"fmt"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/safetext"
)

// refsKind holds the commit that a tag or branch last pointed to.
const refsKind cache.Kind = "module-ref-1"

// maxGitBytes bounds what is fetched for one package, submodules included.
const maxGitBytes = 1 << 30

const (
	branchRefspec = "refs/heads/*:refs/heads/*"
	tagRefspec    = "refs/tags/*:refs/tags/*"
)

func (f getter) fromGit(ctx context.Context, g gitOrigin) (*bundle, error) {
	if err := f.checkRef(ctx, g); err != nil {
		return nil, err
	}
	return f.packages.Get(f.memoKey("named "+g.key()), func() (*bundle, error) { return f.atRevision(ctx, g) })
}

func (f getter) atRevision(ctx context.Context, g gitOrigin) (*bundle, error) {
	// A sum is current only if the host has answered, whatever the ref.
	if f.purpose == forSum && !f.config.Offline {
		if _, err := f.listRefs(ctx, g); err != nil {
			return nil, err
		}
	}
	if id, err := git.ParseObjectID(g.ref); err == nil {
		return f.atCommit(ctx, g, id)
	}
	if f.isKnownShortID(g) {
		return f.remembered(g.key(), true, func() (contents, error) { return f.cloneByName(ctx, g) })
	}
	if f.config.Offline {
		last, _ := cache.Get[string](f.config.Cache, refsKind, g.key())
		if id, err := git.ParseObjectID(last); err == nil {
			return f.atCommit(ctx, g, id)
		}
		// A revision such as main~1 is cached under its own name.
		return f.remembered(g.key(), false, func() (contents, error) { return contents{}, notCached() })
	}
	refs, err := f.listRefs(ctx, g)
	if err != nil {
		return nil, err
	}
	if _, id, ok := g.lookUp(refs); ok {
		found, err := f.atCommit(ctx, g, id)
		if err == nil {
			cache.Put(f.config.Cache, refsKind, g.key(), string(id))
		}
		return found, err
	}
	switch {
	case g.ref == "":
		return nil, unread("the repository has no default branch", "name a tag or branch with ?ref=")
	case !shortCommit.MatchString(g.ref) && !ancestor.MatchString(g.ref):
		return nil, f.noRef(ctx, g, refs)
	}
	// No tag or branch has this name, so a short id means the commit that it has always meant.
	return f.remembered(g.key(), !ancestor.MatchString(g.ref), func() (contents, error) { return f.cloneByName(ctx, g) })
}

// isKnownShortID reports whether an earlier run found the ref to be a short id, and that is proof enough.
// It is not for a sum, because a new tag or branch of that name would hide the commit.
func (f getter) isKnownShortID(g gitOrigin) bool {
	if !shortCommit.MatchString(g.ref) || f.purpose == forSum && !f.config.Offline {
		return false
	}
	c, ok := cache.Get[contents](f.config.Cache, contentsKind, g.key())
	return ok && (f.config.Offline || len(c.MissingSubmodules) == 0)
}

// cloneByName fetches a revision that is neither a full id nor a reference.
func (f getter) cloneByName(ctx context.Context, g gitOrigin) (contents, error) {
	refs, err := f.listRefs(ctx, g)
	if err != nil {
		return contents{}, err
	}
	format := git.SHA1
	for _, id := range refs {
		format = id.Format()
	}
	return f.clone(ctx, g, g.ref, format)
}

func (f getter) atCommit(ctx context.Context, g gitOrigin, id git.ObjectID) (*bundle, error) {
	g.ref, g.depth = string(id), 0
	return f.remembered(g.key(), true, func() (contents, error) { return f.cloneCommit(ctx, g, id.Format()) })
}

// clone fetches one revision into a temporary repository and reads it there. Nothing is checked out.
func (f getter) clone(ctx context.Context, g gitOrigin, revision string, format git.Format) (found contents, err error) {
	err = f.withLiveHost(ctx, g, format, func(ctx context.Context, store *git.Store) error {
		id, err := f.fetchRevision(ctx, store, g, revision)
		if err != nil {
			return err
		}
		found, err = f.readCommit(ctx, store, g, id)
		return err
	})
	return found, err
}

// fetchRevision fetches a commit alone where it can. A short id, and a server that
// gives only branches and tags, need the history.
func (f *Fetcher) fetchRevision(ctx context.Context, store *git.Store, g gitOrigin, revision string) (git.ObjectID, error) {
	remote, _ := g.remote(f.config.Auth)
	if _, err := git.ParseObjectID(revision); err == nil {
		err := store.Fetch(ctx, remote, git.Download{Refspecs: []string{revision}, MaxBytes: maxGitBytes})
		if err == nil {
			return store.Resolve(ctx, revision)
		}
		if failure, isGit := errors.AsType[*git.Error](err); !isGit || failure.Inaccessible() {
			return "", f.explainGit(g, err)
		}
	}
	everything := git.Download{Refspecs: []string{branchRefspec, tagRefspec}, History: true, MaxBytes: maxGitBytes}
	if err := store.Fetch(ctx, remote, everything); err != nil {
		return "", f.explainGit(g, err)
	}
	id, err := store.Resolve(ctx, revision)
	switch {
	case !errors.Is(err, git.ErrUnknownRevision):
		return id, err
	case ancestor.MatchString(revision):
		// A clone has more names to start from than this store.
		return "", unread(fmt.Sprintf("%q was not found in %s", revision, safetext.Repository(g.url)), "name the commit")
	}
	return "", g.noCommit(revision)
}
