package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/remote/modfetch"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// changedLines returns the masked keys whose lines differ between two sum files. A line that only gains its mark does not count.
func changedLines(before, now survey.Sums) map[sumfile.Key]bool {
	changed := map[sumfile.Key]bool{}
	for _, line := range slices.Concat(before.Entries, now.Entries) {
		was, _ := before.Find(line.Key)
		is, _ := now.Find(line.Key)
		if was.Content != is.Content || was.Partial != is.Partial || was.Calls && !is.Calls {
			changed[line.Key.Masked()] = true
		}
	}
	return changed
}

// usersOfChangedLines returns the unaffected folders that use a changed line of the sum file.
// It reads their modules only for a line that no checked root uses.
func (r reach) usersOfChangedLines(ctx context.Context, facts survey.Facts) (discover.Layout, gap.List) {
	if r.before == nil || !facts.Sums.Guards() {
		return discover.Layout{}, nil
	}
	base := r.head.session.sumsOf(r.request.Base)
	pending := changedLines(base, facts.Sums)
	if len(pending) > 0 {
		inUse := facts.KeysInUse()
		maps.DeleteFunc(pending, func(key sumfile.Key, _ bool) bool { return inUse[key] })
	}
	if len(pending) == 0 {
		return discover.Layout{}, nil
	}
	reader := r.head.reader()
	reader.Trees = r.head.callTrees(base.File)
	var gaps gap.List
	users := map[string]bool{}
	for _, group := range reader.Locks(ctx, r.unaffected(r.all.Folders())) {
		if gaps == nil && slices.ContainsFunc(group.Roots, hidesPackages) {
			gaps = gap.List{gap.OfRun(gap.Other, gap.ByUser, "it is unknown whether other roots use the changed lines of "+sumfile.Name)}
		}
		for key := range (survey.Facts{Locks: []survey.LockGroup{group}}).KeysInUse() {
			for _, dir := range group.Dirs {
				users[dir] = users[dir] || pending[key]
			}
		}
	}
	return only(r.all, func(dir string) bool { return users[dir] }), gaps
}

// hidesPackages reports whether a root calls a package that may call others, and that could have been read.
func hidesPackages(root survey.Root) bool {
	return slices.ContainsFunc(root.Tree.Remotes, func(call module.Remote) bool { return call.Unread && call.Ref != "" })
}

// callTrees reads trees only for the packages that they call.
type callTrees struct{ sparing, whole *module.Loader }

func (v view) callTrees(sums sumfile.File) callTrees {
	v.settings.sums = false
	return callTrees{sparing: v.newLoader(v.snapshot, sparingFetcher{v.session.fetcher, sums}), whole: v.newLoader(v.snapshot, v.session.fetcher)}
}

// Tree implements survey.Trees. It reads a root whole if that needs the files of a spared package.
func (t callTrees) Tree(ctx context.Context, root module.Root) module.Tree {
	if root.Template == nil {
		if tree := t.sparing.Tree(ctx, root); tree.Complete() {
			return tree
		}
	}
	return t.whole.Tree(ctx, root)
}

// sparingFetcher gives an empty package for one whose line says that it calls no other.
type sparingFetcher struct {
	*modfetch.Fetcher
	sums sumfile.File
}

// Fetch implements module.Fetcher.
func (f sparingFetcher) Fetch(ctx context.Context, request module.FetchRequest) (module.Package, error) {
	key := f.FixedKey(request.Source, request.Engine)
	if line, found := f.sums.Find(key); found && !line.Calls && !line.Partial {
		return module.Package{ID: key.String(), Files: treefs.New(treefs.NewIndex()), Lock: module.Lock{Key: key}}, nil
	}
	return f.Fetcher.Fetch(ctx, request)
}
