package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// pinner is the plan.Pinner of a view.
type pinner struct {
	view view
}

func (p pinner) Edit(root survey.Root, pins []pin.Want) (pin.Result, error) {
	if root.Module.Source != nil {
		return pin.Result{}, errors.New("it is built from a source, which is where its pins belong")
	}
	if declared, found := wrapperDeclaration(root); found {
		return pin.Result{}, fmt.Errorf("its required_providers come from %s, which is where its pins belong", declared)
	}
	result, err := pin.Set(p.view.snapshot, root.Path, root.Engine, pins)
	for _, edit := range result.Edits {
		if p.view.snapshot.IsPrivate(edit.Path) {
			return pin.Result{}, errors.New(ignoredByGit(edit.Path))
		}
		if name := path.Base(edit.Path); edit.Before == nil && p.wrapperSupplies(root.Module, name) {
			return pin.Result{}, fmt.Errorf("a new %s would clash with the one that its wrapper supplies", name)
		}
	}
	return result, err
}

// wrapperDeclaration finds a provider that a wrapper's file declares in the
// root module, which may have only one required_providers block.
func wrapperDeclaration(root survey.Root) (syntax.Pos, bool) {
	for _, r := range root.Tree.Requirements {
		fromWrapper := slices.Contains(root.Module.Shared, path.Dir(r.Pos.File)) || !module.IsConfigFile(path.Base(r.Pos.File))
		if fromWrapper && len(r.Chain) == 0 && r.ImpliedBy == "" {
			return r.Pos, true
		}
	}
	return syntax.Pos{}, false
}

func (p pinner) wrapperSupplies(root module.Root, name string) bool {
	shared := func(dir string) bool {
		_, err := fs.Lstat(p.view.snapshot, path.Join(dir, name))
		return err == nil
	}
	return slices.ContainsFunc(root.Shared, shared) || slices.ContainsFunc(root.Generated, func(g module.Generated) bool { return g.Name == name })
}

func (p pinner) Reread(ctx context.Context, changes []plan.Change) func(survey.Root) module.Tree {
	loader := p.view.newLoader(p.view.snapshot.With(plan.ContentsOf(changes)), p.view.session.fetcher)
	return func(root survey.Root) module.Tree { return loader.Tree(ctx, root.Module) }
}

func (p pinner) EditModules(changes []plan.Change, wants []pin.ModuleWant) pin.ModuleResult {
	var refusals []pin.ModuleRefusal
	wants = slices.DeleteFunc(slices.Clone(wants), func(want pin.ModuleWant) bool {
		pos := want.Call.CallPos
		private := p.view.snapshot.IsPrivate(pos.File)
		if private {
			refusals = append(refusals, pin.ModuleRefusal{Call: want.Call, Problem: syntax.Problem{Pos: pos, Message: ignoredByGit(pos.File)}})
		}
		return private
	})
	result := pin.SetModules(p.view.snapshot.With(plan.ContentsOf(changes)), wants)
	result.Refusals = append(result.Refusals, refusals...)
	return result
}

func (p pinner) Users(ctx context.Context, changes []plan.Change) []survey.LockGroup {
	v := p.view
	return v.readJudged(ctx, v.affected(ctx, v.everywhere(ctx), v.settings.index(slices.Collect(maps.Keys(plan.ContentsOf(changes))))))
}

// readJudged reads the modules and locks of those folders in which init is run.
func (v view) readJudged(ctx context.Context, layout discover.Layout) []survey.LockGroup {
	reader := v.reader()
	reader.Trees = v.loader
	return reader.Locks(ctx, slices.DeleteFunc(layout.Folders(), func(folder discover.Root) bool { return !folder.IsJudged() }))
}

func (p pinner) OlderVersions(ctx context.Context, call module.Remote) []string {
	// The registry has just listed them for the call.
	versions, _ := p.view.session.fetcher.Versions(ctx, call)
	return versions.Older
}

func (p pinner) DeadPins(ctx context.Context) (requirements []module.Requirement) {
	for _, folder := range p.view.everywhere(ctx).Others {
		if !folder.DeadPins.IsZero() {
			requirements = append(requirements, p.view.local.Tree(ctx, folder.Module).Requirements...)
		}
	}
	return requirements
}

// ignoredByGit says why a file gets no pin. The patch would also show the lines around it.
func ignoredByGit(name string) string {
	return "git ignores " + name + ", so a pin there would reach nobody else"
}
