package modfetch

import (
	"context"
	"fmt"
	"io"
	"path"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/sumfile"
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
	// files are those that a sum is made of, and gap says why they are not all of them.
	files sumfile.Files
	gap   error
	// outage says that a submodule's host had one.
	outage bool
}

func (f getter) readCommit(ctx context.Context, store *git.Store, g gitOrigin, id git.ObjectID) (contents, error) {
	reader := treeReader{fetcher: f.Fetcher, files: sumfile.Files{}, store: store, objects: store.Objects(ctx), index: treefs.NewIndex(), unfetched: map[string]string{}}
	defer reader.objects.Close()
	if err := reader.add(ctx, ".", g, id); err != nil {
		return contents{}, err
	}
	found, err := readContents(treefs.New(reader.index))
	if err == nil {
		// Read as an empty folder, a missing submodule would seem to hold no provider.
		for dir, cause := range reader.unfetched {
			reader.index.Add(dir, missingSubmodule(cause))
		}
		err = found.addPlugins(ctx, treefs.New(reader.index), f.config.TempDir)
	}
	if found.noSum = reader.gap; err == nil && reader.gap == nil {
		found.sum, found.noSum = f.sumOf(reader.files)
	}
	if ctx.Err() != nil {
		return contents{}, context.Cause(ctx)
	}
	found.MissingSubmodules, found.submoduleOutage = reader.unfetched, reader.outage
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
		} else {
			r.files[name] = func() (io.ReadCloser, error) { return r.objects.Open(entry.ID) }
		}
		if len(r.files) > maxEntries {
			return errTooManyEntries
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
				r.noteUnfetched(name, err)
			}
		}
	}
	if r.index.Len() > maxEntries {
		return errTooManyEntries
	}
	return nil
}

func (r *treeReader) noteUnfetched(dir string, err error) {
	failure := asFetchError(err)
	r.unfetched[dir], r.outage = failure.Cause, r.outage || failure.Lock.Outage
	gap := wrapIndirect(fmt.Sprintf("the submodule %q was not fetched", dir), err)
	// A private one in a dot folder, such as a team's tools, matters only if the configuration names it.
	r.files[dir] = func() (io.ReadCloser, error) { return nil, gap }
	if r.gap == nil && (!sumfile.IsDot(dir) || failure.Lock.Outage) {
		r.gap = gap
	}
}

func (r *treeReader) addSubmodule(ctx context.Context, dir string, parent gitOrigin, parentID git.ObjectID, entry git.Entry) error {
	if r.submodules++; r.submodules > maxSubmodules {
		return fmt.Errorf("the package is over the limit of %d submodules", maxSubmodules)
	}
	urls, err := r.store.SubmoduleURLs(ctx, parentID)
	address, listed := urls[entry.Path]
	if err != nil || !listed {
		return fmt.Errorf(".gitmodules gives no URL for %s", entry.Path)
	}
	if address == "" {
		// The engines leave its folder empty.
		return nil
	}
	g, err := submoduleOrigin(parent, address)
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
