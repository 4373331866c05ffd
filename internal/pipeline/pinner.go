package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/module"
	"github.com/org/lock-guard/internal/pin"
	"github.com/org/lock-guard/internal/plan"
	"github.com/org/lock-guard/internal/survey"
)

// pinner is the plan.Pinner of a view.
type pinner struct {
	ctx  context.Context
	view view
}

func (p pinner) Edit(root survey.Root, pins []pin.Want) (pin.Result, error) {
	if root.Module.Source != nil {
		return pin.Result{}, errors.New("it is built from a source, which is where its pins belong")
	}
	result, err := pin.Set(p.view.snapshot, root.Path, root.Engine, pins)
	for _, edit := range result.Edits {
		if name := path.Base(edit.Path); edit.Before == nil && p.wrapperSupplies(root.Module, name) {
			return pin.Result{}, fmt.Errorf("a new %s would clash with the one that its wrapper supplies", name)
		}
	}
	return result, err
}

func (p pinner) wrapperSupplies(root module.Root, name string) bool {
	shared := func(dir string) bool {
		_, err := fs.Lstat(p.view.snapshot, path.Join(dir, name))
		return err == nil
	}
	return slices.ContainsFunc(root.Shared, shared) || slices.ContainsFunc(root.Generated, func(g module.Generated) bool { return g.Name == name })
}

func (p pinner) Reread(changes []plan.Change) func(survey.Root) module.Tree {
	session := p.view.session
	loader := module.NewLoader(module.Config{Files: withChanges(p.view.snapshot, changes), Fetcher: session.fetcher, Env: session.config.Env})
	return func(root survey.Root) module.Tree { return loader.Tree(p.ctx, root.Module) }
}
