package pipeline

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path"
	"sync"
	"time"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/verbose"
)

// BaseAt returns the commit to compare the working tree with: where HEAD left
// the revision or, if the history is too shallow to tell, the revision itself.
func (s *Session) BaseAt(ctx context.Context, revision string) (*repo.Snapshot, error) {
	return s.forkOf(ctx, revision, "HEAD")
}

// forkOf is BaseAt for the branch that ends in tip.
func (s *Session) forkOf(ctx context.Context, revision, tip string) (*repo.Snapshot, error) {
	defer s.countListing(time.Now())
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	base, err := s.repo.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	if head, err := s.repo.Resolve(ctx, tip); err == nil {
		if fork, err := s.repo.MergeBase(ctx, base, head); err == nil {
			base = fork
		}
	}
	return s.repo.Commit(ctx, base)
}

func (s *Session) commitAt(ctx context.Context, revision string) (*repo.Snapshot, error) {
	id, err := s.repo.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	return s.repo.Commit(ctx, id)
}

// baseline is the base of a change. It is checked under the head's settings, so
// that adopting a stricter policy shows what the base has and does not fail on it.
type baseline struct {
	view   view
	layout discover.Layout
	files  changedFiles
	// renamed holds the new path of each folder that the change moves, and renamedFrom the old one.
	renamed, renamedFrom map[string]string
	// leftOut holds the folders with a changed file that the head's sparse checkout leaves out.
	leftOut map[string]bool
	// everywhere returns the layout of the whole base, whatever the run's paths and globs.
	everywhere func() discover.Layout

	// The rest is set by compareSettings and read.
	rules.Base
	facts survey.Facts
	// failOn is that of the base's own settings.
	failOn      rules.Severity
	settingsErr error
}

// selected is what a run looks at.
type selected struct {
	// all is the layout within the run's paths and globs. checked is the part that the change can affect.
	all, checked discover.Layout
	unaffected   []discover.Root
	// base is nil if there is none, and then baseErr says why, if one was given.
	base    *baseline
	baseErr error
}

// selectFolders finds what to check. It asks hosts only about Terragrunt stacks and their units.
func (v *view) selectFolders(ctx context.Context, base *repo.Snapshot) (s selected, err error) {
	if base != nil {
		var files []string
		if files, s.baseErr = v.session.repo.Changed(ctx, base, v.snapshot); s.baseErr == nil {
			v.changed = new(v.index(files))
		}
	}
	s.all, err = v.layout(ctx, nil)
	s.checked = s.all
	if v.changed == nil || err != nil && !isNoMatch(err) {
		return s, err
	}
	if s.base, s.baseErr = v.baseline(ctx, base, &s.all); s.baseErr != nil {
		return s, err
	}
	// A change may remove the last root.
	if err != nil && len(s.base.layout.Dirs()) == 0 {
		return s, err
	}
	s.checked, s.unaffected = v.split(ctx, s.all, s.base.files)
	return s, context.Cause(ctx)
}

func isNoMatch(err error) bool { return errors.As(err, new(*discover.NoMatchError)) }

// baseline finds what a change touches. It adds to head the former roots that stay roots.
func (v view) baseline(ctx context.Context, snapshot *repo.Snapshot, head *discover.Layout) (*baseline, error) {
	b := &baseline{view: v.session.view(snapshot, v.settings), files: *v.changed}
	b.view.listsOnly, b.view.changed = v.listsOnly, v.changed
	b.Sums = v.session.sumsOf(snapshot)
	// What is installed does not depend on the change, and a new sum file must cover every root.
	b.files.everything = b.files.everything || v.settings.Installed || !b.Sums.Enforced() && v.session.sumsOf(v.snapshot).Enforced()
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
	var err error
	if b.layout, err = b.view.layout(ctx, nil); err != nil && !isNoMatch(err) {
		return nil, err
	}
	b.leftOut = map[string]bool{}
	for name := range b.files.files {
		if _, err := v.snapshot.Lstat(name); errors.Is(err, treefs.ErrOutsideSparse) && mayBeRead(path.Base(name)) && v.session.scope.mayHold(name) {
			b.leftOut[path.Dir(name)] = true
		}
	}
	b.everywhere = sync.OnceValue(func() discover.Layout { return b.view.everywhere(ctx) })
	b.findRenames(ctx, v, *head)
	if former := b.demotedRoots(*head); len(former) > 0 {
		if *head, err = v.layout(ctx, former); err != nil {
			return nil, err
		}
	}
	b.files.dirs = reclassified(b.layout, *head)
	b.compareSettings(ctx, v, *head)
	v.markRelinkedLocks(b.files, *head, snapshot)
	if err := v.markIgnoreChanges(ctx, b.files, *head, snapshot); err != nil {
		return nil, err
	}
	verbose.Log(ctx, "compare with the base", slog.Int("changed_files", len(b.files.files)), slog.Int("renamed_folders", len(b.renamed)),
		slog.Bool("affects_every_root", b.files.everything))
	return b, nil
}

func (b *baseline) headPath(dir string) string { return cmp.Or(b.renamed[dir], dir) }

func (b *baseline) basePath(dir string) string { return cmp.Or(b.renamedFrom[dir], dir) }

// demotedRoots returns the base's roots that the head's files make less of a root, as discover.Request.FormerRoots.
func (b *baseline) demotedRoots(head discover.Layout) map[string]bool {
	roles, former := rolesOf(head), map[string]bool{}
	for _, root := range b.layout.Roots {
		if now, exists := roles[b.headPath(root.Path)]; exists && (!now.root || now.probable && !root.Probable) {
			former[b.headPath(root.Path)] = !root.Probable
		}
	}
	return former
}
