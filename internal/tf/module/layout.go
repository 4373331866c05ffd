package module

import (
	"context"
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Layout tells where a root module names its providers, for those who edit it.
type Layout struct {
	// Dir is the root's link-free folder.
	Dir string
	// Files are the configuration that the engine reads, in order, and Tests the test files.
	Files, Tests []File
	// Names maps each local name that the module declares or uses to its provider.
	Names map[string]provider.Address
	// Obstacle is the first thing that leaves the meaning of a name in doubt, if any.
	Obstacle *syntax.Problem
}

// File is one of a module's files.
type File struct {
	// Path is where the content stands. Linked says that the module has a link to there.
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
	layout := Layout{Dir: w.home.dir, Files: exported(built.module.files), Tests: exported(built.tests), Names: own.addresses}
	root.report(slices.Concat(built.faults, built.module.faults, own.faults)...)
	for _, test := range built.tests {
		root.report(test.doc.declarations().faults...)
	}
	if obstacles := slices.Concat(w.problems, w.unread); len(obstacles) > 0 {
		layout.Obstacle = &obstacles[0]
	}
	return layout
}

func exported(files []file) []File {
	var list []File
	for _, f := range files {
		list = append(list, File{Path: f.doc.path, Linked: len(f.links) > 0, Override: isOverride(f.name), doc: f.doc})
	}
	return list
}
