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
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// findRenames pairs the head's new folders with the folders that the change empties, also those outside the run's paths.
func (b *before) findRenames(ctx context.Context, head view, layout discover.Layout) {
	inBase, added := rolesOf(b.layout), change.Contents{}
	for _, folder := range layout.Folders() {
		_, existed := inBase[folder.Path]
		if !existed && len(inputFiles(b.view.snapshot, folder.Path)) == 0 {
			added[folder.Path] = linesOf(head.snapshot, folder)
		}
	}
	if len(added) == 0 {
		return
	}
	everywhere, inHead, removed := b.view.everywhere(ctx), rolesOf(layout), change.Contents{}
	for _, folder := range everywhere.Folders() {
		_, exists := inHead[folder.Path]
		isTouched := b.files.touches(folder.Path) || folder.Module.Template != nil && b.files.touches(folder.Reads...)
		if !exists && isTouched && len(inputFiles(head.snapshot, folder.Path)) == 0 {
			removed[folder.Path] = linesOf(b.view.snapshot, folder)
		}
	}
	b.renamed = map[string]string{}
	for to, from := range change.Renames(removed, added) {
		b.renamed[from] = to
	}
	if len(b.renamed) == 0 {
		return
	}
	b.files.edited = b.withoutMoved(head.snapshot)
	// Edited settings name the folders by their new paths. Otherwise, what a folder needs in its new place is the change's doing.
	if head.settings.former != nil {
		b.view.settings.Options = b.view.settings.SeenAs(b.headPath)
		everywhere = b.view.everywhere(ctx)
	}
	b.layout = merge(only(everywhere, func(dir string) bool { return b.renamed[dir] != "" }), b.layout)
}

// withoutMoved returns the changed files, but for those that arrive as they were in a renamed folder, or in one above it.
func (b *before) withoutMoved(head *repo.Snapshot) map[string]bool {
	basePaths := map[string]string{}
	for from, to := range b.renamed {
		for basePaths[to] = from; path.Base(from) == path.Base(to) && from != "." && to != "."; basePaths[to] = from {
			from, to = path.Dir(from), path.Dir(to)
		}
	}
	edited := maps.Clone(b.files.edited)
	maps.DeleteFunc(edited, func(name string, _ bool) bool {
		from, isMoved := basePaths[path.Dir(name)]
		if !isMoved || from == path.Dir(name) || !mayBeRead(path.Base(name)) {
			return false
		}
		was, wasErr := syntax.ReadFile(b.view.snapshot, path.Join(from, path.Base(name)))
		is, isErr := syntax.ReadFile(head, name)
		return wasErr == nil && isErr == nil && bytes.Equal(was, head.Unconverted(name, is))
	})
	return edited
}

// inputFiles names the files of a folder that bear on its requirements or its lock, and that git does not ignore.
func inputFiles(snapshot *repo.Snapshot, dir string) (names []string) {
	entries, _ := fs.ReadDir(snapshot, dir)
	for _, entry := range entries {
		if _, listed := slices.BinarySearch(snapshot.Files(), path.Join(dir, entry.Name())); listed && mayBeRead(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// linesOf returns what tells a folder from others. A unit that a stack generates has no files, but its name and its template's.
func linesOf(snapshot *repo.Snapshot, folder discover.Root) change.Lines {
	var config, lock []string
	dir := folder.Path
	if template := folder.Module.Template; template != nil {
		config = []string{"unit " + path.Base(dir), "from " + path.Base(template.Dir) + template.Remote.Text}
	}
	for _, name := range inputFiles(snapshot, dir) {
		// A file that cannot be read adds nothing to the likeness.
		content, _ := syntax.ReadFile(snapshot, path.Join(dir, name))
		for line := range strings.Lines(string(content)) {
			if line = strings.TrimSpace(line); name == lockfile.Name {
				lock = append(lock, line)
			} else {
				config = append(config, line)
			}
		}
	}
	distinct := func(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }
	return change.Lines{Config: distinct(config), Lock: distinct(lock)}
}
