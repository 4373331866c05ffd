package module

import (
	"path"
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Any value in a private module may be a secret. So a cache stores only a package's skeleton: its names,
// requirements and plain sources. That gives nearly every Tree. A walk that needs more asks for the
// whole package, and starts again.

// Skeleton returns what may be stored of a package's files, and the folders for which that does not suffice.
// mayStore says whether a remote source holds no secret.
func Skeleton(files map[string][]byte, mayStore func(source string) bool) (skeleton map[string][]byte, withheld map[string]bool) {
	skeleton, withheld = make(map[string][]byte, len(files)), map[string]bool{}
	for name, src := range files {
		kept, suffices := fileSkeleton(path.Base(name), src, mayStore)
		skeleton[name] = kept
		if !suffices {
			withheld[path.Dir(name)] = true
		}
	}
	// Without one of its files, the others could give a folder calls that it does not have.
	for name := range skeleton {
		if withheld[path.Dir(name)] {
			skeleton[name] = nil
		}
	}
	return skeleton, withheld
}

// fileSkeleton keeps each part of a file on its line.
func fileSkeleton(base string, src []byte, mayStore func(source string) bool) (skeleton []byte, suffices bool) {
	name := parseFileName(base)
	switch {
	case base == lockfile.Name:
		return src, true
	case name.kind == otherFile, name.kind == valuesFile:
		// Whatever reads one of these asks for the whole package.
		return nil, true
	case name.json, name.kind == stackFile, isSigned(src):
		return nil, false
	}
	body, problem := syntax.Outline("", src)
	if problem != nil || len(body.Attributes) > 0 || !callsArePlain(body, mayStore) {
		return nil, false
	}
	t := trimmer{src: src}
	t.body(body, skeletonParts(name.kind))
	return append(t.out, '\n'), true
}

func skeletonParts(kind fileKind) parts {
	kept, call := relevantParts(kind), parts{arguments: []string{"source", "version", "providers"}}
	if kind == testFile {
		kept.blocks["run"].blocks["module"] = call
	} else {
		kept.blocks["module"], kept.blocks["locals"] = call, parts{all: true, namesOnly: true}
		kept.blocks["variable"] = parts{arguments: []string{"default"}, namesOnly: true}
	}
	return kept
}

// callsArePlain reports whether each module block, also in a test's run, has a source that is written out and may be stored.
func callsArePlain(body syntax.Body, mayStore func(source string) bool) bool {
	holdsMore := func(attribute syntax.Attribute) bool {
		text, plain := attribute.Value.PlainString()
		return attribute.Name == "source" && (!plain || !isLocal(text) && !mayStore(text))
	}
	return !slices.ContainsFunc(body.Blocks, func(block syntax.Block) bool {
		return block.Type == "module" && slices.ContainsFunc(block.Attributes, holdsMore) || !callsArePlain(block.Body, mayStore)
	})
}

// walkWhole calls read with a new walk, and again until that has had every package whole that it needs so.
func (l *Loader) walkWhole(root Root, read func(*walk)) *walk {
	whole := map[string]bool{}
	for {
		w, asked := l.newWalk(root), len(whole)
		w.whole = whole
		read(w)
		if len(whole) == asked {
			return w
		}
	}
}

// lacksWhole reports whether the walk has only the skeleton of a package. The next walk then has it whole.
func (w *walk) lacksWhole(in *sourceTree) bool {
	if in.skeleton {
		w.whole[in.id] = true
	}
	return in.skeleton
}

// lacksValues is lacksWhole for all that the module's files come from.
func (in *instance) lacksValues() bool {
	return in.walk.lacksWhole(in.at.sourceTree) || slices.ContainsFunc(in.module.files, func(f file) bool { return in.walk.lacksWhole(f.doc.sourceTree) })
}

// notStored stands for a value until the walk starts again.
var notStored = unknown(unknownReason{cause: "the cache keeps no values"})
