package module

import (
	"context"
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Layout says where a root module names its providers, for code that edits it.
type Layout struct {
	// Dir is the root's link-free folder.
	Dir string
	// Files are the configuration that the engine reads, in order, and Tests the test files.
	Files, Tests []File
	// Names maps each local name that the module declares or uses to its provider.
	Names map[string]provider.Address
	// Problem is the first problem in the module, if any. Names may then be incomplete.
	Problem *syntax.Problem
}

// File is one of a module's files.
type File struct {
	// Path is the file's link-free path. Linked says that the module reaches it through a link.
	Path     string
	Linked   bool
	Override bool
	doc      *document
}

// IsJSON reports whether the file is in JSON syntax.
func (f File) IsJSON() bool { return f.doc.json }

// Outline parses a content of the file as the Loader would.
func (f File) Outline(src []byte) (syntax.Body, *syntax.Problem) {
	if f.IsJSON() {
		return syntax.OutlineJSON(f.Path, src, jsonSchema(f.doc.kind))
	}
	return syntax.Outline(f.Path, src)
}

// Layout reads the module of a plain root, and none that it calls.
func (l *Loader) Layout(dir string, engine provider.Engine) Layout {
	w := l.newWalk(Root{Dir: dir, Engine: engine})
	built := w.assemble(context.Background())
	root := w.rootInstance(built)
	own := built.module.computeNeeds(root.text)
	layout := Layout{Dir: w.workDir.dir, Files: layoutFiles(built.module.files), Tests: layoutFiles(built.tests), Names: own.addresses}
	root.report(slices.Concat(built.problems, built.module.problems, own.problems)...)
	if w.stack {
		root.report(unread(position{pos: built.anchor}, "a stack's required_providers must be edited by hand"))
	}
	for _, test := range built.tests {
		root.report(test.doc.declarations().problems...)
	}
	switch {
	case len(w.problems) > 0:
		layout.Problem = &w.problems[0]
	case len(w.unread) > 0:
		layout.Problem = &w.unread[0].Problem
	}
	return layout
}

func layoutFiles(files []file) []File {
	var list []File
	for _, f := range files {
		list = append(list, File{Path: f.doc.path, Linked: len(f.links) > 0, Override: isOverride(f.name), doc: f.doc})
	}
	return list
}
