package module

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
)

// findFolder resolves a folder, and notes what was looked at.
func (w *walk) findFolder(in *sourceTree, name string) target {
	found := in.resolveFolder(name)
	w.read(in, found.links...)
	if found.path != "" {
		w.read(in, found.path)
		w.enter(location{in, found.path})
	} else if absent := path.Clean(name); fs.ValidPath(absent) {
		w.read(in, absent)
	}
	return found
}

// locateChild finds the folder of a module block's local source.
func (w *walk) locateChild(child *instance, p pendingCall) (problem *moduleProblem) {
	if p.loan != nil {
		return w.locateLoan(child, p)
	}
	child.packageDir = path.Clean(cmp.Or(p.packageDir, p.caller.packageDir))
	if p.packageDir == "" && child.packageDir != "." && !isWithin(path.Join(p.caller.at.dir, p.localPath()), child.packageDir) {
		return new(p.leavesPackage())
	}
	child.at, problem = w.locateLocal(p.bases, p)
	return problem
}

func (p pendingCall) leavesPackage() moduleProblem {
	return invalid(p.position, "%s leads out of its package by %q", p.what, p.shown).
		withHint("name the package's top in its source, and the module's folder after //")
}

// locateLocal finds the folder of a local call. If there is none, the problem is about
// the first path tried, unless a later one could not be read.
func (w *walk) locateLocal(bases []location, p pendingCall) (location, *moduleProblem) {
	var first *moduleProblem
	// The bases are free of links, so a leading ".." leaves the real folder, as it does for the engines.
	source := p.localPath()
	for i, base := range bases {
		if base == w.template && i < len(bases)-1 && isWithin(source, "..") {
			continue
		}
		for _, name := range w.candidates(base.sourceTree, path.Join(base.dir, source)) {
			found := w.findFolder(base.sourceTree, name)
			problem := w.localProblem(base.sourceTree, name, found, p)
			if problem == nil {
				return location{base.sourceTree, found.path}, nil
			}
			if first == nil || problem.unread && !errors.Is(found.err, treefs.ErrOutside) && !first.unread {
				first = problem
			}
		}
	}
	if w.sourceMissing && p.caller != nil && p.caller.caller == nil {
		first = new(unreadSource(p.position, "%s was not read: %q may be in the source", p.what, p.shown))
	}
	return location{}, first
}

// candidates returns the folders that stand for name once a wrapper has merged its groups.
func (w *walk) candidates(in *sourceTree, name string) []string {
	for _, group := range w.root.Merged {
		i := slices.IndexFunc(group, func(dir string) bool { return isWithin(name, dir) })
		if i < 0 || in != w.loader.repository {
			continue
		}
		var names []string
		for _, dir := range group {
			names = append(names, dir+name[len(group[i]):])
		}
		return names
	}
	return []string{name}
}

func isWithin(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

func (w *walk) localProblem(in *sourceTree, name string, found target, p pendingCall) *moduleProblem {
	err := found.err
	if err != nil && fs.ValidPath(name) {
		// Whether git ignores the folder decides what its absence means.
		for dir := range treefs.Upwards(path.Dir(name)) {
			w.read(in, path.Join(dir, ".gitignore"))
		}
	}
	switch absent := errors.Is(err, fs.ErrNotExist); {
	case absent && w.mayBeVendored(in, name):
		return new(unreadSource(p.position, "%s was not read: %q is absent, but the Terrafile may provide it", p.what, p.shown).withHint("run terraspace bundle first"))
	case in.awaitsBuild(name, found):
		problem := unreadSource(p.position, "%s was not read: %q is not filled yet, and git ignores it", p.what, p.shown).withHint(buildFirst)
		problem.blocker = fmt.Sprintf("%q is not filled yet, and git ignores it", in.ignoredTop(name))
		return &problem
	case err == nil:
		return nil
	case errors.Is(err, treefs.ErrOutside) && in.id != "":
		return new(p.leavesPackage())
	case errors.Is(err, treefs.ErrOutside):
		return new(unsupportedSource(p.position, "%s was not read: %q leads outside the repository", p.what, p.shown).
			withHint("move the module inside, or call it by a git or registry source"))
	case absent:
		return new(invalid(p.position, "%s names the folder %q, which does not exist", p.what, p.shown).withHint("fix the path, or commit the folder"))
	case errors.Is(err, treefs.ErrNotFolder), errors.Is(err, treefs.ErrLoop):
		return new(invalid(p.position, "%s cannot be read from %q: %v", p.what, p.shown, err))
	}
	return new(unreadSource(p.position, "%s was not read: %v", p.what, err))
}

// mayBeVendored reports whether an absent folder lies where a wrapper downloads modules to.
func (w *walk) mayBeVendored(in *sourceTree, name string) bool {
	if len(w.candidates(in, name)) < 2 {
		return false
	}
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		found := in.resolve(path.Join(dir, "Terrafile"))
		w.read(in, found.links...)
		if found.err == nil {
			w.read(in, found.path)
			return true
		}
	}
	return false
}
