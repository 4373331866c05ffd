package module

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Template is the folder that a wrapper copies over a root's own, which need not exist.
// With neither Dir nor Build, it could not be determined.
type Template struct {
	Source
	// Build is set for a remote template. It returns the root, once the package is at hand.
	Build func(Package) (root Root, reads []string)
	// Stacks are the remote packages through which the wrapper came to the template.
	Stacks []OuterStack
	// OverOwnFiles says that the repository has configuration in the root's folder.
	// Otherwise, whatever lies there was left by the wrapper and is not read.
	OverOwnFiles bool
}

// OuterStack is a remote stack that generates a root, itself or through other stacks.
type OuterStack struct {
	Source
	// RootDir is the root's folder, as a path from the stack's.
	RootDir string
}

// ShippedLock is a lock in a remote package that a wrapper builds a root from.
type ShippedLock struct {
	Content []byte
	// Pos is the line of the repository that names the package.
	Pos syntax.Pos
	// ReplacesOwn says that the wrapper copies it over the root's own lock.
	ReplacesOwn bool
	// Stays says that the wrapper does not copy it back to the root's folder.
	Stays bool
}

// Package fetches a remote package for a folder, unless it is forbidden there. A Tree that needs it says why it failed.
func (l *Loader) Package(ctx context.Context, dir string, source RemoteSource) (Package, bool) {
	var found fetched
	l.walkWhole(Root{Dir: dir, Engine: provider.Terraform}, func(w *walk) {
		found = w.fetch(ctx, source)
		if found.err == nil {
			w.lacksWhole(found.sourceTree)
		}
	})
	if found.err != nil {
		return Package{}, false
	}
	return found.asPackage(), true
}

func (at location) asPackage() Package {
	return Package{ID: at.sourceTree.id, Files: at.sourceTree.files, Dir: at.dir}
}

// locateTemplate finds the root's template. A remote one is fetched, and completes the root.
func (w *walk) locateTemplate(ctx context.Context, built *assembly) (location, bool) {
	template := w.root.Template
	if template == nil {
		return location{}, false
	}
	for _, stack := range template.Stacks {
		at, problem := w.locateSource(ctx, "the stack", stack.Source)
		if problem != nil {
			built.problems = append(built.problems, *problem)
			continue
		}
		built.addStackPlugins(at, stack)
	}
	if template.Dir == "" && template.Build == nil {
		return location{}, false
	}
	built.repositoryPos = template.Pos
	at, problem := w.locateSource(ctx, "the template", template.Source)
	if problem != nil {
		built.problems, w.sourceMissing = append(built.problems, *problem), true
		return location{}, false
	}
	if w.lacksWhole(at.sourceTree) {
		return location{}, false
	}
	if template.Build != nil {
		root, reads := template.Build(at.asPackage())
		root.Engine, root.EngineGuessed, root.Template = w.root.Engine, w.root.EngineGuessed, template
		root.EnginePins = w.root.EnginePins
		w.root = root
		w.read(w.loader.repository, reads...)
		built.readShippedLock(at, ShippedLock{Pos: template.Pos, ReplacesOwn: true})
	}
	return at, true
}

// readShippedLock keeps the lock of a remote folder, if it has one and none was kept before.
func (built *assembly) readShippedLock(at location, lock ShippedLock) {
	if at.sourceTree.id == "" || built.shipped != nil {
		return
	}
	var err error
	switch lock.Content, err = syntax.ReadFile(at.sourceTree.files, path.Join(at.dir, lockfile.Name)); {
	case err == nil:
		built.shipped = &lock
	case !errors.Is(err, fs.ErrNotExist):
		built.problems = append(built.problems, unreadSource(position{pos: lock.Pos}, "the lock in %s was not read: %v", at.sourceTree.id, syntax.Cause(err)))
	}
}
