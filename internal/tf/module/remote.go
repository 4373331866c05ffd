package module

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
)

// parallelFetches bounds the remote modules that one tree asks for at a time.
const parallelFetches = 16

// fetched is the answer for one remote source.
type fetched struct {
	location
	version string
	err     error
}

// prefetch gets and parses the remote modules of one level in parallel.
func (w *walk) prefetch(ctx context.Context, calls []pending) {
	var group errgroup.Group
	group.SetLimit(parallelFetches)
	for _, c := range calls[:min(len(calls), MaxModules)] {
		if isLocal(c.source.Text) || w.loader.config.Fetcher == nil {
			continue
		}
		group.Go(func() error {
			if found := w.fetch(ctx, c.source); found.err == nil {
				found.place.module(found.dir, w.root.Engine)
			}
			return nil
		})
	}
	_ = group.Wait() // Each error is kept with its source.
}

func (w *walk) fetch(ctx context.Context, source RemoteSource) fetched {
	return w.fetched.Get(source, func() fetched {
		fetcher := w.loader.config.Fetcher
		if fetcher == nil {
			return fetched{err: &FetchError{Cause: "it is remote, and remote modules are not being fetched"}}
		}
		pkg, err := fetcher.Fetch(ctx, FetchRequest{Source: source, Engine: w.root.Engine, RootDir: w.root.Dir})
		if err != nil {
			return fetched{err: err}
		}
		id := cmp.Or(pkg.ID, shownSource(source.Text))
		in := w.loader.packages.Get(id, func() *place { return &place{id: id, files: pkg.Files} })
		found := in.resolveFolder(cmp.Or(pkg.Dir, "."))
		if found.err != nil {
			return fetched{err: &FetchError{Invalid: true, Cause: fmt.Sprintf("%s has no folder %q", id, pkg.Dir), Hint: "mend what follows // in the source"}}
		}
		return fetched{location: location{in, found.path}, version: pkg.Version}
	})
}

func (p pending) fetchFault(err error) fault {
	failure, ok := errors.AsType[*FetchError](err)
	if !ok {
		failure = &FetchError{Cause: err.Error()}
	}
	verdict := "was not read"
	if failure.Invalid {
		verdict = "cannot be installed"
	}
	f := fault{site: p.site, message: fmt.Sprintf("%s (%s) %s: %s", p.what, p.shown, verdict, failure.Cause), hint: failure.Hint, unread: !failure.Invalid}
	if failure.Blocked {
		f.blocker = failure.Cause
	}
	return f
}
