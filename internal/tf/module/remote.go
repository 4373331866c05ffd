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
	// origin may be shown, and unmasked may not.
	origin, unmasked Origin
	version          string
	lock             Lock
	err              error
}

// prefetch gets and parses the remote modules of one level in parallel.
func (w *walk) prefetch(ctx context.Context, calls []pendingCall) {
	var group errgroup.Group
	group.SetLimit(parallelFetches)
	for _, c := range calls[:min(len(calls), MaxModules)] {
		if isLocal(c.source.Text) || w.loader.config.Fetcher == nil {
			continue
		}
		group.Go(func() error {
			if found := w.fetch(ctx, c.source); found.err == nil {
				found.sourceTree.module(moduleKey{dir: found.dir, engine: w.root.Engine})
			}
			return nil
		})
	}
	_ = group.Wait() // Each error is kept with its source.
}

var errForbidden = errors.New("its source is forbidden")

func (w *walk) fetch(ctx context.Context, source RemoteSource) fetched {
	return w.fetched.Get(source, func() (found fetched) {
		config := w.loader.config
		origin := w.loader.identify(source.spelledOut(), w.root.Engine)
		forbidden := func() bool { return origin.Host != "" && config.Forbids != nil && config.Forbids(w.root.Dir, origin) }
		if !forbidden() {
			found = w.download(ctx, source)
			origin.Version = cmp.Or(found.version, origin.Version)
		}
		// The version that a registry selects for a range may be forbidden too.
		if forbidden() {
			found = fetched{err: errForbidden}
		}
		found.origin, found.unmasked = origin, origin
		found.origin.Path = w.loader.identify(source, w.root.Engine).Path
		return found
	})
}

type packageKey struct {
	id       string
	skeleton bool
}

// lockIn returns what a failed fetch has learnt all the same.
func lockIn(err error) Lock {
	if failure, ok := errors.AsType[*FetchError](err); ok {
		return failure.Lock
	}
	return Lock{}
}

func (w *walk) download(ctx context.Context, source RemoteSource) fetched {
	fetcher := w.loader.config.Fetcher
	if fetcher == nil {
		return fetched{err: &FetchError{Cause: "it is remote, and remote modules are not being fetched"}}
	}
	request := FetchRequest{Source: source, Engine: w.root.Engine, RootDir: w.root.Dir, Sums: w.loader.config.Sums}
	pkg, err := fetcher.Fetch(ctx, request)
	if err != nil {
		return fetched{lock: lockIn(err), err: err}
	}
	if pkg.Skeleton && w.whole[pkg.ID] {
		// The first answer has the sum, which the cache may know.
		lock := pkg.Lock
		request.Whole, request.Sums = true, false
		pkg, err = fetcher.Fetch(ctx, request)
		if err != nil {
			lock.Outage = lock.Outage || lockIn(err).Outage
			return fetched{lock: lock, err: err}
		}
		pkg.Lock = lock
	}
	id := pkg.ID
	if id == "" {
		id = w.shown(source)
	}
	in := w.loader.packages.Get(packageKey{id, pkg.Skeleton}, func() *sourceTree {
		return &sourceTree{id: id, files: pkg.Files, skeleton: pkg.Skeleton, notes: pkg.Folders}
	})
	found := in.resolveFolder(cmp.Or(pkg.Dir, "."))
	if found.err != nil {
		return fetched{lock: pkg.Lock, err: &FetchError{Invalid: true, Cause: fmt.Sprintf("%s has no folder %q", id, pkg.Dir), Hint: "fix what follows // in the source"}}
	}
	return fetched{location: location{in, found.path}, version: pkg.Version, lock: pkg.Lock}
}

func (p pendingCall) fetchProblem(err error) moduleProblem {
	fetchErr, ok := errors.AsType[*FetchError](err)
	if !ok {
		fetchErr = &FetchError{Cause: err.Error()}
	}
	state := "was not read"
	if fetchErr.Invalid {
		state = "cannot be installed"
	}
	f := moduleProblem{position: p.position, message: fmt.Sprintf("%s (%s) %s: %s", p.what, p.shown, state, fetchErr.Cause), hint: fetchErr.Hint, unread: !fetchErr.Invalid}
	f.forbidden, f.ofCall = errors.Is(err, errForbidden), true
	f.kind, f.outage = UnreadSource, fetchErr.Lock.Outage
	if fetchErr.Unsupported {
		f.kind = UnsupportedSource
	}
	if fetchErr.Blocked {
		f.blocker = fetchErr.Cause
	}
	return f
}
