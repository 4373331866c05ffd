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

func (f *Fetcher) fromGit(ctx context.Context, g gitOrigin) (*bundle, error) {
	return f.packages.Get("named "+g.key(), func() (*bundle, error) {
		found, err := f.atRevision(ctx, g)
		if err != nil {
			return nil, err
		}
		// One commit may have many names, so messages use the one that the source gives.
		named := *found
		named.ID = g.String()
		return &named, nil
	})
}

func (f *Fetcher) atRevision(ctx context.Context, g gitOrigin) (*bundle, error) {
	if id, err := git.ParseObjectID(g.ref); err == nil {
		return f.atCommit(ctx, g, id)
	}
	// A short id, once it has been found, always names the same commit.
	if shortCommit.MatchString(g.ref) {
		if c, ok := cache.Get[contents](f.config.Cache, contentsKind, g.key()); ok && len(c.MissingSubmodules) == 0 {
			return newBundle(c), nil
		}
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
	if id, ok := g.lookUp(refs); ok {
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
		return nil, invalid(fmt.Sprintf("%s has no tag or branch %q", safetext.Address(g.url), g.ref), "`git ls-remote` lists them")
	}
	format := git.SHA1
	for _, id := range refs {
		format = id.Format()
	}
	return f.remembered(g.key(), false, func() (contents, error) { return f.clone(ctx, g, g.ref, format) })
}

func (f *Fetcher) atCommit(ctx context.Context, g gitOrigin, id git.ObjectID) (*bundle, error) {
	g.ref, g.shallow = string(id), false
	return f.immutable(g.key(), func() (contents, error) { return f.clone(ctx, g, g.ref, id.Format()) })
}

// clone fetches one revision into a temporary repository and reads it there. Nothing is checked out.
func (f *Fetcher) clone(ctx context.Context, g gitOrigin, revision string, format git.Format) (found contents, err error) {
	if err := f.checkHost(ctx, g); err != nil {
		return contents{}, err
	}
	err = f.withDownloadDir(ctx, func(dir string) error {
		store, err := f.newStore(ctx, dir, format)
		if err != nil {
			return err
		}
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
	everything := git.Download{Refspecs: []string{"refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"}, History: true, MaxBytes: maxGitBytes}
	if err := store.Fetch(ctx, remote, everything); err != nil {
		return "", f.explainGit(g, err)
	}
	id, err := store.Resolve(ctx, revision)
	if errors.Is(err, git.ErrUnknownRevision) {
		return "", unread(fmt.Sprintf("%s has no single commit %q on any branch or tag", safetext.Address(g.url), revision), "check the ref")
	}
	return id, err
}
