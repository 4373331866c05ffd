package modfetch

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/repo/git"
)

// A fetch costs several processes and a connection, whatever it brings. So the commits that are wanted of one repository at a time share one.

const (
	// gathering is how long a batch waits for the other callers that the same answer has woken. Any fetch takes longer.
	gathering = 10 * time.Millisecond
	// batchesAtOnce lets a caller that has just missed one batch start another, and makes later ones gather.
	batchesAtOnce = 2
	// maxBatch keeps git's arguments within what Windows allows.
	maxBatch = 100
)

// repositoryKey names what one store can fetch from.
type repositoryKey struct {
	url    string
	format git.Format
}

// commitQueue gathers the commits that are wanted of one repository.
type commitQueue struct {
	turns chan struct{}

	mu sync.Mutex
	// open is the batch that still takes commits, if there is one.
	open *batch
}

// batch is the commits of one fetch.
type batch struct {
	commits []*wantedCommit
	done    chan struct{}
	// failed says that the commits could not be had together, which tells nothing of any one of them.
	failed bool
}

// wantedCommit is one caller's part of a batch.
type wantedCommit struct {
	getter getter
	// origin has the commit's id as its ref.
	origin gitOrigin
	found  contents
	err    error
}

// cloneCommit is clone for a full id. It shares its fetch with the other callers of the moment.
func (f getter) cloneCommit(ctx context.Context, g gitOrigin, format git.Format) (contents, error) {
	queue := f.queues.Get(repositoryKey{g.url, format}, func() *commitQueue { return &commitQueue{turns: make(chan struct{}, batchesAtOnce)} })
	wanted := &wantedCommit{getter: f, origin: g}
	b, isFirst := queue.join(wanted)
	if isFirst {
		queue.run(b, func() { f.cloneBatch(ctx, b, format) })
	}
	<-b.done
	if b.failed {
		return f.clone(ctx, g, g.ref, format)
	}
	return wanted.found, wanted.err
}

// join adds a commit to the open batch. The first to join a batch must run it.
func (q *commitQueue) join(wanted *wantedCommit) (b *batch, isFirst bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	isFirst = q.open == nil || len(q.open.commits) == maxBatch
	if isFirst {
		q.open = &batch{done: make(chan struct{})}
	}
	q.open.commits = append(q.open.commits, wanted)
	return q.open, isFirst
}

// run waits for a batch's turn, closes it to further commits, and does its work.
func (q *commitQueue) run(b *batch, work func()) {
	defer close(b.done)
	time.Sleep(gathering)
	q.turns <- struct{}{}
	defer func() { <-q.turns }()
	q.mu.Lock()
	if q.open == b {
		q.open = nil
	}
	q.mu.Unlock()
	work()
}

func (f *Fetcher) cloneBatch(ctx context.Context, b *batch, format git.Format) {
	first := b.commits[0]
	if len(b.commits) == 1 {
		first.found, first.err = first.getter.clone(ctx, first.origin, first.origin.ref, format)
		return
	}
	var ids []string
	for _, wanted := range b.commits {
		ids = append(ids, wanted.origin.ref)
	}
	download := git.Download{Refspecs: slices.Compact(slices.Sorted(slices.Values(ids))), MaxBytes: maxGitBytes}
	remote, _ := first.origin.remote(f.config.Auth)
	err := f.withLiveHost(ctx, first.origin, format, func(ctx context.Context, store *git.Store) error {
		if err := store.Fetch(ctx, remote, download); err != nil {
			return f.explainGit(first.origin, err)
		}
		iter.Iterator[*wantedCommit]{MaxGoroutines: maxDownloads}.ForEach(b.commits, func(wanted **wantedCommit) { (*wanted).read(ctx, store) })
		// The limit is for one package, so the submodules of others must not have counted against it.
		return store.CheckSize(maxGitBytes)
	})
	b.failed = err != nil
}

func (w *wantedCommit) read(ctx context.Context, store *git.Store) {
	var id git.ObjectID
	id, w.err = store.Resolve(ctx, w.origin.ref)
	if w.err == nil {
		w.found, w.err = w.getter.readCommit(ctx, store, w.origin, id)
	}
}
