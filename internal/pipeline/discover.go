package pipeline

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/verbose"
)

// layout finds the selected folders, and those that load the selected files.
func (v view) layout(ctx context.Context, formerRoots map[string]bool) (discover.Layout, error) {
	selected := v.session.scope
	var layout discover.Layout
	if len(selected.folders) > 0 {
		var err error
		layout, err = v.find(ctx, v.selection(selected.folders, selected.implied, formerRoots))
		if err != nil {
			return layout, v.explain(err)
		}
	}
	if len(selected.files) == 0 {
		return layout, nil
	}
	all, err := v.find(ctx, v.selection([]string{"."}, true, formerRoots))
	if isNoMatch(err) {
		return layout, nil
	} else if err != nil {
		return layout, err
	}
	files := v.selectedFiles()
	files.markPinned(all)
	if err := v.markSelectedIgnores(ctx, files, all); err != nil {
		return layout, err
	}
	return merge(layout, v.affected(ctx, all, files)), nil
}

func (v view) selectedFiles() changedFiles {
	files := v.settings.index(v.session.scope.files)
	files.everything = files.everything || files.files[sumfile.Name]
	return files
}

// markSelectedIgnores marks what the named ignore files bear on: the locks that they
// ignore, and those that they ignored in the last commit, as a pre-commit hook needs.
func (v view) markSelectedIgnores(ctx context.Context, files changedFiles, all discover.Layout) error {
	if !slices.ContainsFunc(v.session.scope.files, func(name string) bool { return path.Base(name) == ".gitignore" }) {
		return nil
	}
	if last, err := v.session.commitAt(ctx, "HEAD"); err == nil {
		if err := v.markIgnoreChanges(ctx, files, all, last); err != nil {
			return err
		}
	}
	return v.markIgnoreChanges(ctx, files, all, nil)
}

// everywhere finds the folders of the whole snapshot, whatever the run's paths and globs.
func (v view) everywhere(ctx context.Context) discover.Layout {
	if v.whole != nil {
		return *v.whole
	}
	whole := v.selection([]string{"."}, true, nil)
	whole.Globs = nil
	// It fails only if there are none, or the run is cut short.
	layout, _ := v.find(ctx, whole)
	return layout
}

// settled lets go of the discovery, which is large, if the run's layout is all that it could still give.
func (v view) settled(layout discover.Layout) view {
	if slices.Equal(v.session.scope.folders, []string{"."}) && !v.settings.HasGlobs() {
		v.whole, *v.folders = &layout, memo.Lazy[discovery]{}
	}
	return v
}

func (v view) selection(paths []string, implied bool, formerRoots map[string]bool) discover.View {
	selection := discover.View{Paths: paths, PathsImplied: implied, Globs: v.settings.Globs, GlobBase: ".", Policy: v.settings.FolderPolicy, FormerRoots: formerRoots}
	if v.settings.Given("globs") {
		selection.GlobBase = v.session.scope.base
	}
	return selection
}

// find returns what a selection holds. The first call reads the snapshot's folders.
func (v view) find(ctx context.Context, selection discover.View) (discover.Layout, error) {
	found := v.folders.Get(func() discovery {
		defer verbose.Start(ctx, "discover")()
		repository, err := discover.Read(ctx, v.snapshot, v.loader, v.discoveryRequest(ctx, selection))
		return discovery{repository, err}
	})
	if found.err != nil {
		return discover.Layout{}, found.err
	}
	return found.Layout(ctx, selection)
}

func (v view) discoveryRequest(ctx context.Context, selection discover.View) discover.Request {
	request := discover.Request{
		Files: v.snapshot.Files(), LeftOut: v.snapshot.LeftOut(), View: selection, Env: v.session.config.Env,
		Ignored: v.isIgnored, Private: v.snapshot.IsPrivate, ReadLock: v.locks.Content, DeletedLock: v.deletedLocks(ctx), OnPath: v.session.config.Engines,
	}
	likely := v.changed
	if len(v.session.scope.folders) == 0 {
		likely = new(v.selectedFiles())
	}
	if likely != nil && !likely.everything {
		request.Unchanged = func(dir string) bool { return !likely.touches(dir) }
	}
	// A sparse checkout lacks files that the base has.
	if v.twin != nil && !v.session.working.IsSparse() {
		request.Twin, request.Same = v.twin.Get(func() discovery { return discovery{} }).Repository, v.changed.spares
	}
	if v.settings.depth > withNoHost {
		request.FetchStack = func(dir string, source module.RemoteSource) (module.Package, bool) {
			return v.loader.Package(ctx, dir, source)
		}
	}
	return request
}

// explain adds the next step to the news that nothing matches.
func (v view) explain(err error) error {
	var noMatch *discover.NoMatchError
	switch {
	case !errors.As(err, &noMatch):
		return err
	case noMatch.Total > 0:
		return usagef("%w; the repository has configuration in %d folders, such as %s", err, noMatch.Total, noMatch.Example)
	}
	return usagef("%w; %s holds no Terraform or OpenTofu configuration (in CI, is the actions/checkout step missing?)", err, v.session.repo.Top())
}
