package modfetch

import (
	"context"
	"fmt"
	"path"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// maxSubmodules bounds those of one package, at any depth.
const maxSubmodules = 50

// treeReader gathers the files of a commit and of its submodules, as the engines' recursive clone has them.
type treeReader struct {
	fetcher    *Fetcher
	store      *git.Store
	objects    *git.Objects
	index      *treefs.Index
	unfetched  map[string]string
	submodules int
}

func (f *Fetcher) readCommit(ctx context.Context, store *git.Store, g gitOrigin, id git.ObjectID) (contents, error) {
	reader := treeReader{fetcher: f, store: store, objects: store.Objects(ctx), index: treefs.NewIndex(), unfetched: map[string]string{}}
	defer reader.objects.Close()
	if err := reader.add(ctx, ".", g, id); err != nil {
		return contents{}, err
	}
	found, err := readContents(treefs.New(reader.index))
	if ctx.Err() != nil {
		return contents{}, context.Cause(ctx)
	}
	found.MissingSubmodules = reader.unfetched
	return found, err
}

func (r *treeReader) add(ctx context.Context, dir string, g gitOrigin, id git.ObjectID) error {
	entries, err := r.store.Tree(ctx, id)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, item := path.Join(dir, entry.Path), r.objects.Item(entry)
		if entry.Mode == git.Submodule {
			item = treefs.FolderItem(nil)
		}
		if entry.Path == "." || !treefs.IsTreePath(entry.Path) || !r.index.Add(name, item) {
			continue
		}
		if r.index.Len() > maxEntries {
			return errTooManyEntries
		}
		// Most submodules hold tests or tools, so one that fails matters only to a module that lies in it.
		if entry.Mode == git.Submodule {
			if err := r.addSubmodule(ctx, name, g, id, entry.Entry); err != nil {
				r.unfetched[name] = asFetchError(err).Cause
			}
		}
	}
	if r.index.Len() > maxEntries {
		return errTooManyEntries
	}
	return nil
}

func (r *treeReader) addSubmodule(ctx context.Context, dir string, parent gitOrigin, parentID git.ObjectID, entry git.Entry) error {
	if r.submodules++; r.submodules > maxSubmodules {
		return fmt.Errorf("the package is over the limit of %d submodules", maxSubmodules)
	}
	urls, err := r.store.SubmoduleURLs(ctx, parentID)
	if err != nil || urls[entry.Path] == "" {
		return fmt.Errorf(".gitmodules gives no URL for %s", entry.Path)
	}
	g, err := submoduleOrigin(parent, urls[entry.Path])
	if err != nil {
		return err
	}
	if err := r.fetcher.checkHost(ctx, g); err != nil {
		return err
	}
	id, err := r.fetcher.fetchRevision(ctx, r.store, g, string(entry.ID))
	if err != nil {
		return err
	}
	return r.add(ctx, dir, g, id)
}
