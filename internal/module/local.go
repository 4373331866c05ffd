package module

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/symlink"
	"github.com/org/lock-guard/internal/syntax"
)

// findFolder resolves a folder, and notes what was looked at.
func (w *walk) findFolder(in *place, name string) target {
	found := in.resolveFolder(name)
	w.read(in, found.links...)
	if found.path != "" {
		w.read(in, found.path)
	} else if absent := path.Clean(name); fs.ValidPath(absent) {
		w.read(in, absent)
	}
	return found
}

// locateLocal finds the folder of a local call. If it is nowhere, the fault is about the first place tried.
func (w *walk) locateLocal(bases []location, p pending) (location, *fault) {
	var first *fault
	// The bases are free of links, so a leading ".." leaves the real folder, as it does for the engines.
	source := path.Clean(strings.ReplaceAll(p.source.Text, `\`, "/"))
	for _, base := range bases {
		for _, name := range w.candidates(base.place, path.Join(base.dir, source)) {
			found := w.findFolder(base.place, name)
			failure := w.localFault(base.place, name, found, p)
			if failure == nil {
				return location{base.place, found.path}, nil
			}
			if first == nil {
				first = failure
			}
		}
	}
	if w.sourceMissing && p.caller != nil && p.caller.caller == nil {
		first = new(unread(p.site, "%s was not read: %q may lie in the source", p.what, p.shown))
	}
	return location{}, first
}

// candidates returns the folders that stand for name once a wrapper has merged its groups.
func (w *walk) candidates(in *place, name string) []string {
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

func (w *walk) localFault(in *place, name string, found target, p pending) *fault {
	absent := errors.Is(found.err, fs.ErrNotExist)
	if in == w.loader.repository && (absent || found.err == nil && in.folder(found.path).empty) {
		if failure := w.awaitedFault(name, p); failure != nil {
			return failure
		}
	}
	switch {
	case found.err == nil:
		return nil
	case errors.Is(found.err, symlink.ErrOutside) && in.id != "":
		return new(invalid(p.site, "%s leads out of its package by %q", p.what, p.shown).
			withHint("name the package's top in its source, and the module's folder after //"))
	case errors.Is(found.err, symlink.ErrOutside):
		return new(unread(p.site, "%s was not read: %q leads outside the repository", p.what, p.shown).
			withHint("move the module inside, or call it by a git or registry source"))
	case absent:
		return new(invalid(p.site, "%s names the folder %q, which does not exist", p.what, p.shown).withHint("mend the path, or commit the folder"))
	case errors.Is(found.err, fs.ErrPermission):
		return new(unread(p.site, "%s was not read: %v", p.what, found.err))
	}
	return new(invalid(p.site, "%s cannot be read from %q: %v", p.what, p.shown, found.err))
}

// awaitedFault is for a folder that is absent or empty only until a tool has filled it.
func (w *walk) awaitedFault(name string, p pending) *fault {
	repository := w.loader.repository
	for _, dir := range w.loader.submodules.get(func() []string { return submodulePaths(repository) }) {
		if !isWithin(name, dir) {
			continue
		}
		if top := repository.resolveFolder(dir); top.err != nil || repository.folder(top.path).empty {
			return new(unread(p.site, "%s was not read: it lies in the submodule %s, which is not checked out", p.what, dir).
				withHint("run git submodule update --init, or set submodules: true on the checkout step"))
		}
	}
	if len(w.candidates(repository, name)) > 1 && repository.resolveFolder(name).err != nil {
		for dir := name; dir != "."; {
			if dir = path.Dir(dir); repository.resolve(path.Join(dir, "Terrafile")).err == nil {
				return new(unread(p.site, "%s was not read: %q is absent, but the Terrafile may bring it", p.what, p.shown).withHint("run terraspace bundle first"))
			}
		}
	}
	return nil
}

func submodulePaths(repository *place) []string {
	found := repository.resolve(".gitmodules")
	if found.err != nil {
		return nil
	}
	src, _ := syntax.ReadFile(repository.files, found.path)
	var paths []string
	for line := range strings.Lines(string(src)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" {
			paths = append(paths, path.Clean(strings.Trim(value, " \t\r\n\"")))
		}
	}
	return paths
}
