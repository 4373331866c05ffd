package pipeline

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/verbose"
)

// reach is the two sides of a run, and which of their folders it looks at.
type reach struct {
	request Request
	head    view
	// all is the head's layout within the run's paths and globs. checked is the part that the change can affect.
	all, checked discover.Layout
	// before is nil for a full run.
	before *before
}

// before is the base of a change. It is read under the head's settings, so that
// adopting a stricter policy shows what the base has and does not fail on it.
type before struct {
	view   view
	layout discover.Layout
	files  changedFiles
	// losesReads says that the change takes away a file or alters a link, of which the head's reads then have no record.
	losesReads bool
	// renamed holds the new path of each folder that the change moves.
	renamed map[string]string
	// reached holds the base's folders that the change removes, or whose files it takes away.
	reached map[string]bool
	relaxed relaxed
}

func (b *before) headPath(dir string) string { return cmp.Or(b.renamed[dir], dir) }

// reach finds what to check. It asks hosts only about Terragrunt stacks and their units.
func (s *Session) reach(ctx context.Context, request Request, depth depth) (reach, error) {
	r := reach{request: request}
	settings, changed, err := s.settingsFor(ctx, request, depth)
	if err != nil {
		return r, err
	}
	r.head = s.view(request.Head, settings, changed)
	r.head.base = request.Base
	r.all, err = r.head.layout(ctx, nil)
	r.checked = r.all
	if request.Base == nil || err != nil && !isNoMatch(err) {
		r.head = r.head.settled(r.all)
		return r, err
	}
	b, baseErr := r.head.before(ctx, request.Base, r.all)
	switch {
	case baseErr != nil:
		return r, baseError{baseErr}
	case err != nil && len(b.layout.Dirs()) == 0:
		// Only a change that removes the last root may leave none.
		return r, err
	}
	r.before = b
	return r.narrowed(ctx)
}

// before discovers the base, and pairs its folders with those of the head.
func (v view) before(ctx context.Context, snapshot *repo.Snapshot, head discover.Layout) (*before, error) {
	b := &before{view: v.session.view(snapshot, v.settings, v.changed), files: *v.changed}
	same := func(name string) bool {
		if b.files.files[name] || !snapshot.Tracked(name) || !v.snapshot.Tracked(name) {
			return false
		}
		// A sparse checkout may leave the file out.
		_, err := v.snapshot.Lstat(name)
		return err == nil
	}
	b.view.loader.Reuse(v.loader, same)
	b.view.locks.Reuse(v.locks, same)
	b.losesReads = v.changed.takeAway(snapshot, v.snapshot)
	if !b.losesReads {
		b.view.twin = v.folders
	}
	var err error
	b.layout, err = b.view.layout(ctx, nil)
	if err != nil && !isNoMatch(err) {
		return nil, err
	}
	b.findRenames(ctx, v, head)
	return b, nil
}

// narrowed returns the reach with only those folders checked that the change bears on, at the base or at the head.
func (r reach) narrowed(ctx context.Context) (_ reach, err error) {
	b, s := r.before, r.head.session
	if former := b.demotedRoots(r.all); len(former) > 0 {
		r.all, err = r.head.layout(ctx, former)
		if err != nil {
			return r, err
		}
	}
	b.reached = b.reachedAtBase(ctx, r.all)
	b.files.dirs = reclassified(b.layout, r.all)
	for dir := range b.reached {
		b.files.dirs[b.headPath(dir)] = true
	}
	r.head.markRelinkedLocks(b.files, r.all, b.view.snapshot)
	if err := r.head.markIgnoreChanges(ctx, b.files, r.all, b.view.snapshot); err != nil {
		return r, baseError{err}
	}
	// What is installed does not depend on the change, and a new sum file must cover every root.
	gainsSums := !s.sumsOf(b.view.snapshot).Enforced() && s.sumsOf(r.head.snapshot).Enforced()
	b.files.everything = b.files.everything || r.head.settings.Installed || gainsSums
	b.relaxed = b.relaxedBy(ctx, r.head, r.all)
	b.layout = b.withDropped(ctx)
	r.checked = merge(b.relaxed.dropped, r.head.affected(ctx, r.all, b.files))
	r.checked.Notes = r.all.Notes
	r.head, b.view = r.head.settled(r.all), b.view.settled(b.layout)
	verbose.Log(ctx, "compare with the base", slog.Int("changed_files", len(b.files.files)), slog.Int("renamed_folders", len(b.renamed)),
		slog.Bool("affects_every_root", b.files.everything))
	return r, context.Cause(ctx)
}

// reachedAtBase finds the base's folders that read what the change touches, where the head cannot show that.
// The head has no record of a file that is gone, of where a link used to lead, or of a folder that is gone itself.
func (b *before) reachedAtBase(ctx context.Context, layout discover.Layout) map[string]bool {
	inHead := rolesOf(layout)
	folders := slices.DeleteFunc(b.layout.Folders(), func(folder discover.Root) bool {
		_, stays := inHead[b.headPath(folder.Path)]
		return stays && !b.losesReads
	})
	return b.view.reached(ctx, folders, b.files)
}

// demotedRoots returns the base's roots that the head's files make less of a root, as discover.View.FormerRoots.
func (b *before) demotedRoots(head discover.Layout) map[string]bool {
	roles, former := rolesOf(head), map[string]bool{}
	for _, root := range b.layout.Roots {
		now, exists := roles[b.headPath(root.Path)]
		if exists && now.isLessThan(root) {
			former[b.headPath(root.Path)] = !root.Probable
		}
	}
	return former
}

// unaffected returns those of some folders that would be judged, and are not checked.
func (r reach) unaffected(folders []discover.Root) []discover.Root {
	checked := rolesOf(r.checked)
	return slices.DeleteFunc(slices.Clone(folders), func(root discover.Root) bool {
		_, isChecked := checked[root.Path]
		return isChecked || !root.IsJudged()
	})
}
