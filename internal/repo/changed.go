package repo

import (
	"bytes"
	"context"
	"slices"

	"github.com/org/lock-guard/internal/repo/git"
)

// Changed lists in order the paths that differ between two snapshots, so both names of a renamed file.
// For the working tree that includes uncommitted changes, and new files that are not ignored.
// A submodule that moved is listed with every file of it that can be read.
func (r *Repo) Changed(ctx context.Context, base, head *Snapshot) ([]string, error) {
	if !r.InGit() {
		return nil, r.notInGit
	}
	changed := map[string]bool{}
	for name := range base.tracked.Differences(head.tracked) {
		changed[name] = true
	}
	markUncommitted(ctx, base, head, changed)
	markUncommitted(ctx, head, base, changed)
	markOverlaid(base, head, changed)
	markOverlaid(head, base, changed)
	var names []string
	for name := range changed {
		names = append(names, name)
		for _, side := range []*Snapshot{base, head} {
			if side.tracked.Find(name).Mode == git.Submodule {
				files, _ := side.walk(ctx, name) // One that is not checked out has only its own name.
				names = append(names, files...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), context.Cause(ctx)
}

// markUncommitted corrects what the index says of side, if that is the working tree.
func markUncommitted(ctx context.Context, side, other *Snapshot, changed map[string]bool) {
	for _, name := range slices.Concat(side.modified, side.untracked) {
		changed[name] = true
	}
	for _, name := range side.modified {
		if ctx.Err() == nil && sameContent(side, other, name) {
			delete(changed, name)
		}
	}
}

// markOverlaid corrects what git says of the files that With has put into side.
func markOverlaid(side, other *Snapshot, changed map[string]bool) {
	for _, name := range side.overlaid {
		if !side.isSeenByGit(name) {
			continue
		}
		content, err := side.ReadFile(name)
		isSame := err == nil && other.isSeenByGit(name) && other.holds(name, content)
		if isSame && side.isExecutable(name) == other.isExecutable(name) {
			delete(changed, name)
		} else {
			changed[name] = true
		}
	}
}

// isSeenByGit reports whether a file is tracked, or is new and not ignored.
func (s *Snapshot) isSeenByGit(name string) bool {
	_, isNew := slices.BinarySearch(s.untracked, name)
	return isNew || s.Tracked(name)
}

func (s *Snapshot) isExecutable(name string) bool { return s.tracked.Find(name).Mode == git.Executable }

// sameContent reports whether a file of the working tree is the one that another snapshot tracks.
// It compares ids, which spares reading the other's content from git.
func sameContent(working, other *Snapshot, name string) bool {
	info, err := working.Lstat(name)
	otherInfo, otherErr := other.Lstat(name)
	if err != nil || otherErr != nil || !info.Mode().IsRegular() || !otherInfo.Mode().IsRegular() {
		return false
	}
	content, err := working.ReadFile(name)
	return err == nil && other.tracked.Find(name).ID.IsBlobOf(content)
}

// Unconverted returns a file's content as git stores it, if the checkout has only turned its line ends into CRLF.
func (s *Snapshot) Unconverted(name string, content []byte) []byte {
	if stored := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")); len(stored) < len(content) && s.tracked.Find(name).ID.IsBlobOf(stored) {
		return stored
	}
	return content
}

// Removed lists the files of a name that `git rm` has taken out of a working tree. Before the first commit, there are none.
func (s *Snapshot) Removed(ctx context.Context, name string) []string {
	if s.commit != "" || !s.repo.InGit() {
		return nil
	}
	removed, _ := s.repo.checkout.Removed(ctx, name)
	return removed
}
