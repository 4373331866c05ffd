package repo

import (
	"context"
	"errors"
	"fmt"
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
	for _, pair := range [][2]*Snapshot{{base, head}, {head, base}} {
		for name, entry := range pair[0].tracked {
			if pair[1].tracked[name] != entry {
				changed[name] = true
			}
		}
	}
	if err := errors.Join(r.markUncommitted(ctx, base, head, changed), r.markUncommitted(ctx, head, base, changed)); err != nil {
		return nil, fmt.Errorf("cannot list the changes: %w", err)
	}
	var names []string
	for name := range changed {
		names = append(names, name)
		for _, side := range []*Snapshot{base, head} {
			if side.tracked[name].Mode == git.Submodule {
				files, _ := side.walk(ctx, name) // One that is not checked out has only its own name.
				names = append(names, files...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), ctx.Err()
}

// markUncommitted corrects what the index says of side, if that is the working tree.
func (r *Repo) markUncommitted(ctx context.Context, side, other *Snapshot, changed map[string]bool) error {
	if side.commit != "" {
		return nil
	}
	modified, err := r.checkout.Modified(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Concat(modified, side.untracked) {
		changed[name] = true
	}
	for _, name := range modified {
		if sameContent(side, other, name) {
			delete(changed, name)
		}
	}
	return nil
}

// sameContent reports whether a file of the working tree is the one that another snapshot tracks.
// It compares ids, which spares reading the other's content from git.
func sameContent(working, other *Snapshot, name string) bool {
	info, err := working.Lstat(name)
	otherInfo, otherErr := other.Lstat(name)
	if err != nil || otherErr != nil || !info.Mode().IsRegular() || !otherInfo.Mode().IsRegular() || info.Size() != otherInfo.Size() {
		return false
	}
	content, err := working.ReadFile(name)
	return err == nil && other.tracked[name].ID.IsBlobOf(content)
}
