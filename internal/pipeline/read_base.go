package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/tf/discover"
)

// read gathers the base's facts about the folders that the head has read, and those that the change removes.
func (b *before) read(ctx context.Context, trees survey.Trees, all discover.Layout, head survey.Facts, unseen []string) (survey.Facts, error) {
	now, inHead := change.InventoryOf(head), rolesOf(all)
	isChecked := map[string]bool{}
	for _, folder := range head.Folders {
		isChecked[folder.Path] = true
	}
	// A folder that the head's sparse checkout leaves out is not gone.
	leftOut := map[string]bool{}
	for _, name := range unseen {
		leftOut[path.Dir(name)] = true
	}
	var folders, libraries []discover.Root
	for _, was := range b.layout.Folders() {
		is, isRead := now[b.headPath(was.Path)]
		_, stays := inHead[b.headPath(was.Path)]
		isGone := !stays && b.reached[was.Path] && !leftOut[was.Path]
		switch {
		case was.IsJudged() || was.HasLock:
			if isRead || isGone || isChecked[b.headPath(was.Path)] {
				folders = append(folders, was)
			}
		case is.IsJudged() && was.HasTree():
			// Whether init worked in a folder does not depend on what it was taken for.
			folders = append(folders, was)
		case isRead && was.HasTree(), isGone && was.IsLibrary():
			libraries = append(libraries, was)
		}
	}
	facts, err := b.view.read(ctx, trees, folders, libraries)
	if err != nil {
		return facts, err
	}
	if err := b.view.checkFetched(facts.Locks); err != nil {
		return facts, err
	}
	return b.withContext(ctx, facts, head), nil
}

// checkFetched fails if a partial clone lacks one of the locks. Taken for invalid, it would make each finding on the head's an existing one.
func (v view) checkFetched(groups []survey.LockGroup) error {
	for _, group := range groups {
		if group.Lock.Readable() {
			continue
		}
		if _, err := v.snapshot.ReadFile(group.Lock.Path); errors.Is(err, git.ErrMissingObject) {
			return fmt.Errorf("%w; `git diff` with the base fetches it", err)
		}
	}
	return nil
}

// withContext adds to the base's facts what the rules need of its other folders.
func (b *before) withContext(ctx context.Context, facts, head survey.Facts) survey.Facts {
	isChecked, isRead := map[string]bool{}, survey.LocksByRoot(facts.Locks)
	for _, folder := range head.Folders {
		isChecked[folder.Path] = true
	}
	facts.Folders = only(b.layout, func(dir string) bool { return isChecked[b.headPath(dir)] }).Others
	facts.Unaffected = b.view.reader().Locks(ctx, only(b.layout, func(dir string) bool { return isRead[dir] == nil }).Roots)
	facts.Followed = b.view.followed(ctx, facts, b.view.local)
	if len(head.Inits) > 0 {
		facts.Inits = b.view.inits(ctx)
	}
	return facts
}
