package pipeline

import (
	"bytes"
	"context"
	"io/fs"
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
func (b *baseline) findRenames(ctx context.Context, head view, layout discover.Layout) {
	inBase, added := rolesOf(b.layout), change.Contents{}
	for _, dir := range layout.Dirs() {
		if _, existed := inBase[dir]; !existed && len(inputFiles(b.view.snapshot, dir)) == 0 {
			added[dir] = linesOf(head.snapshot, dir)
		}
	}
	if len(added) == 0 {
		return
	}
	inHead, removed := rolesOf(layout), change.Contents{}
	for _, dir := range b.everywhere().Dirs() {
		if _, exists := inHead[dir]; !exists && b.files.touches(dir) && len(inputFiles(head.snapshot, dir)) == 0 {
			removed[dir] = linesOf(b.view.snapshot, dir)
		}
	}
	b.renamed, b.renamedFrom = map[string]string{}, change.Renames(removed, added)
	for to, from := range b.renamedFrom {
		b.renamed[from] = to
		for _, name := range inputFiles(head.snapshot, to) {
			before, _ := syntax.ReadFile(b.view.snapshot, path.Join(from, name))
			if now, _ := syntax.ReadFile(head.snapshot, path.Join(to, name)); bytes.Equal(before, now) {
				delete(b.files.edited, path.Join(to, name))
			}
		}
	}
	if len(b.renamed) == 0 {
		return
	}
	// Edited settings name the folders by their new paths. Otherwise, what a folder needs in its new place is the change's doing.
	if b.editsSettings() {
		b.view.settings.Options = b.view.settings.SeenAs(b.headPath)
	}
	moved, _ := partition(b.view.everywhere(ctx), func(dir string) bool { return b.renamed[dir] != "" })
	stayed, _ := partition(b.layout, func(dir string) bool { return b.renamed[dir] == "" })
	b.layout = merge(stayed, moved)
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

func linesOf(snapshot *repo.Snapshot, dir string) change.Lines {
	var config, lock []string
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
