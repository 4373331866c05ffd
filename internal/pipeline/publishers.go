package pipeline

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// sources reads more of the base until it is clear which of the head's sources are new to it.
func (b *before) sources(ctx context.Context, base, head survey.Facts, headFiles *repo.Snapshot) change.Sources {
	known := change.SourcesOf(slices.Concat(base.Locks, base.Libraries))
	used := change.SourcesOf(slices.Concat(head.Locks, head.Libraries))
	add := func(trees survey.Trees) {
		reader := b.view.reader()
		reader.Trees = trees
		maps.Copy(known, change.SourcesOf(reader.Locks(ctx, withLocks(b.view.everywhere(ctx).Folders()))))
	}
	switch words, areEnough := wordsFor(used, known, change.SourcesOf(base.Unaffected)); {
	case used.Within(known):
	case areEnough:
		add(&searchedTrees{base: b, headFiles: headFiles, words: words})
	default:
		add(b.view.local)
	}
	// The locks name the providers at every depth. Only a module can hide inside the other roots' remote modules.
	for source := range used.NewAmong(known) {
		if source.Kind == change.ModuleKind {
			add(b.view.loader)
			break
		}
	}
	return known
}

// wordsFor returns what a folder's text must hold to bear on a used source that is neither known nor locked: its namespace,
// or its type under a namespace that it may imitate. It returns false if a source is no provider of a public registry.
func wordsFor(used, known, locked change.Sources) (words [][]byte, areEnough bool) {
	for source := range used {
		namespace, kind, _ := strings.Cut(strings.ToLower(source.Path), "/")
		switch {
		case known[source] > 0, locked[source] > 0:
		case source.Kind != change.ProviderKind || !source.IsPublic():
			return nil, false
		case namespace != provider.DefaultNamespace:
			words = append(words, []byte(namespace+"/"), []byte("/"+kind+`"`))
		}
	}
	return words, true
}

// searchedTrees reads the local tree of only those of the base's roots whose text may hold one of some words.
type searchedTrees struct {
	base      *before
	headFiles *repo.Snapshot
	// words are in lower case.
	words   [][]byte
	folders memo.Map[string, bool]
}

// Tree implements survey.Trees.
func (t *searchedTrees) Tree(ctx context.Context, root module.Root) module.Tree {
	// Where the reach is known, every source is a plain string.
	dirs, isKnown := t.base.view.loader.Reach(root)
	generatesWord := slices.ContainsFunc(root.Generated, func(g module.Generated) bool { return t.holdsWord(g.Content) })
	if isKnown && !generatesWord && !slices.ContainsFunc(dirs, t.mayHoldWord) {
		return module.Tree{}
	}
	return t.base.view.local.Tree(ctx, root)
}

func (t *searchedTrees) mayHoldWord(dir string) bool {
	return len(t.words) > 0 && t.folders.Get(dir, func() bool {
		entries, err := fs.ReadDir(t.base.view.snapshot, dir)
		return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			return module.IsConfigFile(entry.Name()) && t.fileMayHoldWord(path.Join(dir, entry.Name()))
		})
	})
}

func (t *searchedTrees) fileMayHoldWord(name string) bool {
	// The working tree is read faster than a commit.
	files := t.headFiles
	if t.base.files.files[name] {
		files = t.base.view.snapshot
	}
	text, err := files.ReadFile(name)
	return err != nil || t.holdsWord(text)
}

func (t *searchedTrees) holdsWord(text []byte) bool {
	text = bytes.ToLower(text)
	return slices.ContainsFunc(t.words, func(word []byte) bool { return bytes.Contains(text, word) })
}
