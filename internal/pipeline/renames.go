package pipeline

import (
	"bytes"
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
func (b *baseline) findRenames(head view, layout discover.Layout) {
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
	b.renamed = map[string]string{}
	for to, from := range change.Renames(removed, added) {
		b.renamed[from] = to
		for _, name := range inputFiles(head.snapshot, to) {
			before, _ := syntax.ReadFile(b.view.snapshot, path.Join(from, name))
			if now, _ := syntax.ReadFile(head.snapshot, path.Join(to, name)); bytes.Equal(before, now) {
				delete(b.files.edited, path.Join(to, name))
			}
		}
	}
	moved, _ := partition(b.everywhere(), func(dir string) bool { return b.renamed[dir] != "" })
	b.layout = merge(b.layout, moved)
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
	lines := map[bool][]string{}
	for _, name := range inputFiles(snapshot, dir) {
		// A file that cannot be read adds nothing to the likeness.
		content, _ := syntax.ReadFile(snapshot, path.Join(dir, name))
		for line := range strings.Lines(string(content)) {
			lines[name == lockfile.Name] = append(lines[name == lockfile.Name], strings.TrimSpace(line))
		}
	}
	distinct := func(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }
	return change.Lines{Config: distinct(lines[false]), Lock: distinct(lines[true])}
}
