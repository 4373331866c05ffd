package modfetch

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/safetext"
)

// A host gives any commit to those who ask for it, but the tools clone, and then check out the ref.
// This file refuses what their clone lacks. Where the host cannot be asked, the fetch says so, or the cache answers.

// reachedKind marks a commit that a tag or the default branch reaches. Other branches are soon deleted.
const reachedKind cache.Kind = "module-reached-1"

// checkRef fails if the tool's clone does not know the ref by that name.
func (f *Fetcher) checkRef(ctx context.Context, g gitOrigin) error {
	_, notCommit := git.ParseObjectID(g.ref)
	if g.shallow() && notCommit == nil && !g.mayCloneDefault {
		return g.tooShallow()
	}
	start := ancestor.Split(g.ref, 2)[0]
	namesHead := strings.HasPrefix(strings.TrimPrefix(start, "refs/"), "heads/")
	isInDoubt := g.shallow() || namesHead || start != g.ref
	if !isInDoubt || f.config.Offline {
		return nil
	}
	refs, err := f.listRefs(ctx, g)
	if err != nil {
		return nil //nolint:nilerr // The fetch reports it.
	}
	if g.shallow() {
		return f.checkShallowRef(ctx, g, refs)
	}
	name, _, _ := gitOrigin{ref: start}.lookUp(refs)
	branch, isBranch := strings.CutPrefix(name, branchPrefix)
	if !isBranch || !namesHead && branch != start {
		return nil
	}
	// A clone has only the default branch under refs/heads. Checkout finds another only by its bare name.
	switch isDefault, err := f.isDefaultBranch(ctx, g, name); {
	case err != nil || isDefault:
		return err
	case namesHead:
		return invalid(fmt.Sprintf("a clone has no %q, since that is not the default branch", start), "write ?ref="+branch)
	}
	return unread(fmt.Sprintf("not every release finds %q in a clone", g.ref), "name the commit")
}

func (g gitOrigin) tooShallow() error {
	return invalid(fmt.Sprintf("with a depth, the ref must be the bare name of a tag or branch, and %s has no such %q", safetext.Repository(g.url), g.ref), "remove the depth, or check the ref")
}

// checkShallowRef knows that git clone --branch takes only the bare name of a branch or tag.
func (f *Fetcher) checkShallowRef(ctx context.Context, g gitOrigin, refs map[string]git.ObjectID) error {
	name, id, _ := g.lookUp(refs)
	isBare := name == branchPrefix+g.ref || name == tagPrefix+g.ref
	isAtHead := id == refs["HEAD"] || strings.HasPrefix(string(refs["HEAD"]), strings.ToLower(g.ref))
	mayBeInClone := g.mayCloneDefault && (isAtHead || g.depth > 1)
	switch {
	case !isBare && !mayBeInClone:
		return g.tooShallow()
	case !g.mayCloneDefault, isAtHead && name == tagPrefix+g.ref:
		return nil
	case isBare && isAtHead:
		if isDefault, err := f.isDefaultBranch(ctx, g, name); err != nil || isDefault {
			return err
		}
	}
	return unread("whether it installs depends on Terragrunt's release: with a depth, some clone only the default branch", "remove the depth")
}

// isDefaultBranch takes a branch's full name.
func (f *Fetcher) isDefaultBranch(ctx context.Context, g gitOrigin, name string) (bool, error) {
	remote, _ := g.remote(f.config.Auth)
	found, err := f.defaultBranches.Get(remote.URL, func() (branch string, err error) {
		err = f.withStore(ctx, git.SHA1, func(store *git.Store) error {
			branch, err = store.DefaultBranch(ctx, remote)
			return err
		})
		return branch, f.explainGit(g, err)
	})
	return found == name, err
}

// checkReached fails if the ref is a full commit id that no branch or tag reaches.
func (f *Fetcher) checkReached(ctx context.Context, g gitOrigin) error {
	id, err := git.ParseObjectID(g.ref)
	if err != nil || f.config.Offline {
		return nil //nolint:nilerr // Any other ref is looked for among the branches and tags.
	}
	g.ref = string(id)
	_, err = f.reached.Get(g.key(), func() (struct{}, error) {
		if _, known := cache.Get[bool](f.config.Cache, reachedKind, g.key()); known {
			return struct{}{}, nil
		}
		lasts, err := f.findCommit(ctx, g, id)
		if lasts {
			cache.Put(f.config.Cache, reachedKind, g.key(), true)
		}
		return struct{}{}, err
	})
	return err
}

// findCommit reports whether a tag or the default branch reaches a commit, and fails if no other branch does either.
// A commit that a reference points to needs no history.
func (f *Fetcher) findCommit(ctx context.Context, g gitOrigin, id git.ObjectID) (lasts bool, err error) {
	refs, err := f.listRefs(ctx, g)
	if err != nil {
		return false, nil //nolint:nilerr // The fetch reports it.
	}
	isTip := false
	for name, tip := range refs {
		isTip = isTip || tip == id
		lasts = lasts || tip == id && !strings.HasPrefix(name, branchPrefix)
	}
	if isTip {
		return lasts, nil
	}
	remote, _ := g.remote(f.config.Auth)
	lasting := []string{tagRefspec}
	if refs["HEAD"] != "" {
		lasting = append(lasting, "HEAD:refs/default")
	}
	err = f.withStore(ctx, id.Format(), func(store *git.Store) error {
		for i, refspecs := range [][]string{lasting, {branchRefspec}} {
			if err := store.Fetch(ctx, remote, git.Download{Refspecs: refspecs, History: true, NoBlobs: true, MaxBytes: maxGitBytes}); err != nil {
				return f.explainGit(g, err)
			}
			missing, err := store.Missing(ctx, []git.ObjectID{id})
			if err != nil || len(missing) == 0 {
				lasts = err == nil && i == 0
				return err
			}
		}
		return g.noCommit(g.ref)
	})
	return lasts, err
}

// noRef explains a ref that is no tag or branch. If it is a path of the default branch,
// git checkout succeeds, and some releases go on with that branch.
func (f getter) noRef(ctx context.Context, g gitOrigin, refs map[string]git.ObjectID) error {
	cause := fmt.Sprintf("%s has no tag or branch %q", safetext.Repository(g.url), g.ref)
	if head := refs["HEAD"]; head != "" {
		found, err := getter{Fetcher: f.Fetcher, whole: true}.atCommit(ctx, g, head)
		if err == nil && slices.Contains(slices.Concat(found.Folders, found.fileNames), path.Clean(g.ref)) {
			return unread(cause+" but a path of that name, for which some releases install the default branch", subdirHint)
		}
	}
	for name := range refs {
		if strings.HasPrefix(name, branchPrefix+g.ref+"/") || strings.HasPrefix(name, tagPrefix+g.ref+"/") {
			return invalid(cause, "Terragrunt, and the engines before 1.10, end the ref of a shorthand at its first slash; write that as %2F")
		}
	}
	return invalid(cause, "`git ls-remote` lists them")
}

func (g gitOrigin) noCommit(revision string) error {
	return invalid(fmt.Sprintf("%s has no single commit %q on any branch or tag", safetext.Repository(g.url), revision), "check the ref; a clone lacks a commit that only a pull request has")
}
