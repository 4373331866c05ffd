package module

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// location is a link-free folder.
type location struct {
	sourceTree *sourceTree
	dir        string
}

// assembly is a root module, as the engine finds it once a wrapper has built it.
type assembly struct {
	module *module
	// bases are the folders from which its local calls are tried, in order.
	bases    []location
	tests    []file
	anchor   syntax.Pos
	problems []moduleProblem
	// repositoryPos is the wrapper's line that names a remote source.
	repositoryPos syntax.Pos
	shipped       *ShippedLock
	plugins       []Plugin
	unreadPlugins []syntax.Problem
}

// layers are the files of several folders, copied over one another.
type layers struct {
	top, tests map[string]file
	problems   []moduleProblem
}

func (w *walk) assemble(ctx context.Context) assembly {
	var built assembly
	stack := &layers{top: map[string]file{}, tests: map[string]file{}}
	template, hasTemplate := w.locateTemplate(ctx, &built)
	root, repository := w.root, w.loader.repository
	if root.Source != nil {
		built.repositoryPos = root.Source.Pos
		source, problem := w.locateSource(ctx, "the source", *root.Source)
		if problem != nil {
			built.problems, w.sourceMissing = append(built.problems, *problem), true
		} else {
			built.bases = append(built.bases, source)
			w.addLayer(stack, source, false)
			built.addPlugins(source, root.Source.Pos)
			built.readShippedLock(source, ShippedLock{Pos: root.Source.Pos, Stays: root.KeepsSourceLock})
		}
	}
	for _, dir := range root.Shared {
		if shared, ok := w.optionalFolder(stack, repository, dir); ok {
			w.addLayer(stack, location{repository, shared}, root.Templated)
		}
	}
	own := w.findFolder(repository, root.Dir)
	switch {
	case root.Template != nil && !root.Template.OverOwnFiles:
		own.path = root.Dir
	case own.err != nil:
		own.path = root.Dir
		// A wrapper that is yet to create the folder has said so.
		if len(root.Unread) == 0 || !errors.Is(own.err, fs.ErrNotExist) {
			built.problems = append(built.problems, unreadFolder(repository, root.Dir, own.err))
		}
	default:
		w.addLayer(stack, location{repository, own.path}, root.Templated)
	}
	if hasTemplate {
		built.bases, w.template = append(built.bases, template), template
		w.addLayer(stack, template, false)
		built.addPlugins(template, root.Template.Pos)
	}
	built.bases = append(built.bases, location{repository, own.path})
	stack.addGenerated(root.Generated, repository)
	built.problems = append(built.problems, stack.problems...)

	files := sortedFiles(stack.top)
	switch w.stack = root.Source == nil && !root.Templated && hasStackFiles(files); {
	case w.stack:
		built.module = repository.module(moduleKey{dir: own.path, engine: root.Engine, stack: true})
		built.problems = append(built.problems, rootBesideStack(files, root.Engine)...)
		// Tests and tfvars files belong to the module that shares the folder.
		files, stack.tests = nil, nil
	case root.isPlain() && own.err == nil:
		built.module = repository.module(moduleKey{dir: own.path, engine: root.Engine})
	default:
		built.module = merge(files, root.Engine, len(built.problems)+len(root.Unread)+len(root.Problems) > 0)
	}
	built.tests = slices.Concat(selectFiles(files, testFile, root.Engine), selectFiles(sortedFiles(stack.tests), testFile, root.Engine))
	w.tests = built.tests
	built.anchor = anchor(built.module.files, own.path, root)
	w.workDir, w.valueFiles = built.bases[0], selectFiles(files, valuesFile, root.Engine)
	return built
}

func (r Root) isPlain() bool {
	return r.Source == nil && r.Template == nil && !r.Templated && len(r.Shared)+len(r.Generated)+len(r.Unread)+len(r.Problems) == 0
}

func (w *walk) locateSource(ctx context.Context, what string, source Source) (location, *moduleProblem) {
	request := pendingCall{what: what, position: position{pos: source.Pos}, source: source.Remote, shown: shownSource(source.Remote.Text), comment: source.Comment}
	if source.Dir != "" {
		request.source.Text, request.shown = source.Dir, source.Dir
		return w.locateLocal([]location{{w.loader.repository, "."}}, request)
	}
	if isUnknown(source.Remote.Text + source.Remote.Version) {
		return location{}, new(unknownUntilRun(request.position, request.what).ofKind(UnreadSource))
	}
	found := w.fetch(ctx, source.Remote)
	w.source = append(w.source, w.remote(request, found))
	if found.err != nil {
		return location{}, new(request.fetchProblem(found.err))
	}
	w.enter(found.location)
	return found.location, nil
}

func (w *walk) addLayer(stack *layers, at location, templated bool) {
	add := func(to map[string]file, dir string) {
		files := at.sourceTree.folder(dir).files
		if templated {
			files = at.sourceTree.templates(files)
		}
		for _, f := range files {
			to[f.name] = f
			// Even a file that a later one replaces can make the wrapper fail. Values count only where they are used.
			if f.doc.kind != valuesFile {
				w.read(at.sourceTree, f.linksAndTarget()...)
			}
		}
	}
	add(stack.top, at.dir)
	if at.sourceTree.folder(at.dir).hasTests {
		if tests, ok := w.optionalFolder(stack, at.sourceTree, path.Join(at.dir, testsFolder)); ok {
			add(stack.tests, tests)
		}
	}
}

// optionalFolder resolves a folder that need not exist.
func (w *walk) optionalFolder(stack *layers, in *sourceTree, dir string) (string, bool) {
	found := w.findFolder(in, dir)
	if found.err != nil && !errors.Is(found.err, fs.ErrNotExist) && !errors.Is(found.err, treefs.ErrNotFolder) {
		stack.problems = append(stack.problems, unreadFolder(in, dir, found.err))
	}
	return found.path, found.err == nil
}

func unreadFolder(in *sourceTree, dir string, err error) moduleProblem {
	return unread(position{pkg: in.id, pos: syntax.Pos{File: dir}}, "the folder was not read: %v", err)
}

func sortedFiles(byName map[string]file) []file {
	return slices.SortedFunc(maps.Values(byName), func(a, b file) int { return strings.Compare(a.name, b.name) })
}

// anchor chooses Tree.Anchor. It prefers a file that is the root's alone, so that no two roots share a line.
func anchor(files []file, dir string, root Root) syntax.Pos {
	var best syntax.Pos
	bestRank := 0
	consider := func(rank int, pos syntax.Pos) {
		if rank > bestRank && pos.Line > 0 {
			best, bestRank = pos, rank
		}
	}
	if root.Template != nil {
		return root.Template.Pos
	}
	if root.Source != nil {
		consider(4, root.Source.Pos)
	}
	for _, f := range files {
		declared, own := f.doc.declarations(), path.Join(dir, f.name)
		switch at := f.doc.at(declared.firstLine); {
		case at.pkg != "":
		case f.doc.generated == nil && f.doc.path == own:
			consider(6, syntax.Pos{File: own, Line: declared.terraformLine})
			consider(5, at.pos)
			consider(1, syntax.Pos{File: own, Line: 1})
		case len(f.links) > 0 && f.links[0] == own:
			consider(3, syntax.Pos{File: own, Line: max(declared.terraformLine, declared.firstLine)})
		default:
			consider(2, at.pos)
		}
	}
	return cmp.Or(best, root.Pos)
}
