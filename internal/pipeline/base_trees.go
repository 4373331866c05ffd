package pipeline

import (
	"context"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// baseTrees reads each of the base's trees once, so that this can begin before the head says which of them are wanted.
type baseTrees struct {
	loader *module.Loader
	trees  memo.Map[treeKey, module.Tree]
}

type treeKey struct {
	dir    string
	engine provider.Engine
}

// Tree implements survey.Trees.
func (t *baseTrees) Tree(ctx context.Context, root module.Root) module.Tree {
	return t.trees.Get(treeKey{root.Dir, root.Engine}, func() module.Tree { return t.loader.Tree(ctx, root) })
}

// readBaseAhead starts to read the trees that the base is sure to be asked for. The function that it returns
// waits for that. Nothing cancels it, since the fetcher would remember that as a failure.
func (r reach) readBaseAhead(ctx context.Context) (_ *baseTrees, wait func()) {
	if r.before == nil {
		return nil, func() {}
	}
	trees, folders := &baseTrees{loader: r.before.view.loader}, r.before.counterparts(r.checked)
	var running sync.WaitGroup
	running.Go(func() {
		iter.Iterator[discover.Root]{MaxGoroutines: survey.ReadAtOnce()}.ForEach(folders, func(folder *discover.Root) {
			if folder.HasTree() {
				trees.Tree(ctx, folder.Module)
			}
		})
	})
	return trees, running.Wait
}

// counterparts returns the base's side of those folders of the head that have a lock or are judged.
func (b *before) counterparts(head discover.Layout) []discover.Root {
	isRead := map[string]bool{}
	for _, folder := range withLocks(head.Folders()) {
		isRead[folder.Path] = true
	}
	return withLocks(only(b.layout, func(dir string) bool { return isRead[b.headPath(dir)] }).Folders())
}
