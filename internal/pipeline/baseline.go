package pipeline

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// BaseAt returns the commit to compare the working tree with: where HEAD left
// the revision or, if the history is too shallow to tell, the revision itself.
func (s *Session) BaseAt(ctx context.Context, revision string) (*repo.Snapshot, error) {
	base, err := s.repo.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	if head, err := s.repo.Resolve(ctx, "HEAD"); err == nil {
		if fork, err := s.repo.MergeBase(ctx, base, head); err == nil {
			base = fork
		}
	}
	return s.repo.Commit(ctx, base)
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

// selectFolders finds what to check. It asks no host.
func (v view) selectFolders(ctx context.Context, base *repo.Snapshot) (s selected, err error) {
	s.all, err = v.layout(ctx, nil)
	s.checked = s.all
	if base == nil || err != nil && !isNoMatch(err) {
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
	return s, nil
}

func isNoMatch(err error) bool { return errors.As(err, new(*discover.NoMatchError)) }

// baseline finds what a change touches. It adds to head the former roots that stay roots.
func (v view) baseline(ctx context.Context, snapshot *repo.Snapshot, head *discover.Layout) (*baseline, error) {
	files, err := v.session.repo.Changed(ctx, snapshot, v.snapshot)
	if err != nil {
		return nil, err
	}
	b := &baseline{view: v.session.view(snapshot, v.settings), files: v.index(files)}
	b.view.loader.Reuse(v.loader, func(name string) bool {
		if b.files.files[name] || !snapshot.Tracked(name) || !v.snapshot.Tracked(name) {
			return false
		}
		// A sparse checkout may leave the file out.
		_, err := v.snapshot.Lstat(name)
		return err == nil
	})
	if b.layout, err = b.view.layout(ctx, nil); err != nil && !isNoMatch(err) {
		return nil, err
	}
	b.leftOut = map[string]bool{}
	for _, name := range files {
		if _, err := v.snapshot.Lstat(name); errors.Is(err, repo.ErrOutsideSparse) && mayBeRead(path.Base(name)) && v.session.scope.mayHold(name) {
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
	verbose.Log(ctx, "compare with the base", slog.Int("changed_files", len(files)), slog.Int("renamed_folders", len(b.renamed)),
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

// read gathers the base's facts about the folders that the head checks, and those that the change removes.
func (b *baseline) read(ctx context.Context, all discover.Layout, head survey.Facts) (err error) {
	inHead, compared := rolesOf(all), map[string]bool{}
	for _, group := range head.Locks {
		for _, dir := range group.Dirs {
			compared[dir] = true
		}
	}
	for _, folder := range head.Folders {
		compared[folder.Path] = true
	}
	for _, dir := range b.layout.Dirs() {
		if _, exists := inHead[b.headPath(dir)]; !exists && b.files.touches(dir) && !b.leftOut[dir] {
			compared[dir] = true
		}
	}
	checked, _ := partition(b.layout, func(dir string) bool { return compared[b.headPath(dir)] })
	if b.facts, err = b.view.read(ctx, checked, nil); err != nil {
		return err
	}
	b.Inventory, b.Files = change.Inventory{}, b.files.edited
	for dir, folder := range change.InventoryOf(b.facts) {
		if compared[b.headPath(dir)] {
			b.Inventory[b.headPath(dir)] = folder
		}
	}
	b.Sources = change.SourcesOf(b.facts.Locks)
	b.widenSources(ctx, change.SourcesOf(head.Locks))
	return nil
}

// widenSources reads more of the base until it is clear which of the head's sources are new to it.
func (b *baseline) widenSources(ctx context.Context, head change.Sources) {
	add := func(trees survey.Trees) {
		reader := b.view.reader()
		reader.Trees = trees
		maps.Copy(b.Sources, change.SourcesOf(reader.Locks(ctx, b.everywhere())))
	}
	if !head.Within(b.Sources) {
		add(b.view.local)
	}
	// The locks name the providers at every depth. Only a module can hide inside the other roots' remote modules.
	for source := range head.NewAmong(b.Sources) {
		if source.Kind == change.ModuleKind {
			add(b.view.loader)
			return
		}
	}
}

// findings checks the base, as far as its findings could match the given ones. It looks up nothing else.
func (b *baseline) findings(ctx context.Context, head survey.Facts, findings []rules.Finding) rules.BaseFindings {
	defer verbose.Start(ctx, "check the base")()
	type use struct {
		dir     string
		address provider.Address
	}
	uses := map[use]bool{}
	for _, f := range findings {
		if rule := f.Rule.Rule(); !rule.NeverExisting && !rule.OnChange && !rule.ComparesLocks {
			for _, dir := range f.Roots {
				uses[use{dir, f.Provider}] = true
			}
		}
	}
	facts := b.facts
	_, others := partition(b.layout, func(dir string) bool {
		_, compared := b.Inventory[b.headPath(dir)]
		return compared
	})
	facts.Unaffected = b.view.reader().Locks(ctx, discover.Layout{Roots: others})
	if len(head.Inits) > 0 {
		facts.Inits = b.view.inits()
	}
	resolver := b.view.resolver()
	resolver.Comparing, resolver.Learnt = true, head.Registry.Releases
	resolver.Skip = func(group survey.LockGroup, address provider.Address) bool {
		return !slices.ContainsFunc(group.Dirs, func(dir string) bool { return uses[use{b.headPath(dir), address}] })
	}
	facts.Registry = resolver.Resolve(ctx, facts.Locks)
	b.facts = facts
	return rules.Checker{Policy: b.view.settings.Policy}.CheckBase(facts, b.headPath)
}

// notChecked says what is unknown about the base, and about the versions of the changed roots.
func (b *baseline) notChecked(head survey.Facts) (causes []string) {
	for _, cause := range b.facts.NotChecked() {
		causes = append(causes, "at the base, "+cause)
	}
	if b.settingsErr != nil {
		causes = append(causes, "the base's configuration file could not be read, so the defaults stood in for it")
	}
	if len(b.leftOut) > 0 {
		causes = append(causes, "the sparse checkout leaves out changed files in "+safetext.List(slices.Sorted(maps.Keys(b.leftOut)), 5))
	}
	lockless := 0
	for _, group := range head.Locks {
		for _, root := range group.Roots {
			if root.WantsLock() && b.files.touchesRoot(root) {
				lockless++
			}
		}
	}
	if lockless > 0 {
		causes = append(causes, "no lock tells the versions of "+english.Plural(lockless, "changed root", ""))
	}
	return causes
}
