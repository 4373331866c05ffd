package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/verbose"
)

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
	for _, group := range b.facts.Locks {
		// Taken for invalid, such a lock would make each finding on the head's an existing one.
		if lock := group.LockInEffect(); !lock.Readable() {
			if _, err := b.view.snapshot.ReadFile(lock.Path); errors.Is(err, git.ErrMissingObject) {
				return fmt.Errorf("%w; `git diff` with the base fetches it", err)
			}
		}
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

// findings checks the base, as far as its findings could match those of the plan. It looks up nothing else.
// Once stopped reports true, the rest of the base stays unchecked.
func (b *baseline) findings(ctx context.Context, head survey.Facts, planned plan.Plan, stopped func() bool) rules.BaseFindings {
	if stopped() {
		return nil
	}
	defer verbose.Start(ctx, "check the base")()
	type use struct {
		dir     string
		address provider.Address
	}
	// needsPackages has a key for each use that has a finding.
	needsPackages := map[use]bool{}
	for _, state := range []plan.State{planned.Before, planned.After} {
		for _, f := range state.Findings {
			if rule := f.Rule.Rule(); !rule.NeverExisting && !rule.OnChange && !rule.ComparesLocks {
				for _, dir := range f.Roots {
					needsPackages[use{dir, f.Provider}] = needsPackages[use{dir, f.Provider}] || rule.NeedsPackages
				}
			}
		}
	}
	facts := b.facts
	_, others := partition(b.layout, func(dir string) bool {
		_, compared := b.Inventory[b.headPath(dir)]
		return compared
	})
	facts.Unaffected = b.view.reader().Locks(ctx, discover.Layout{Roots: others})
	facts.Followed = b.view.followed(ctx, facts, func() discover.Layout { return b.view.everywhere(ctx) })
	if len(head.Inits) > 0 {
		facts.Inits = b.view.inits()
	}
	resolver := b.view.resolver(ctx)
	resolver.Comparing, resolver.Learnt, resolver.Select = true, head.Registry.Releases, survey.SelectNewest
	resolver.Skip = func(group survey.LockGroup, address provider.Address) bool {
		return !slices.ContainsFunc(group.Dirs, func(dir string) bool {
			_, used := needsPackages[use{b.headPath(dir), address}]
			return used
		})
	}
	resolver.Unchanged = b.unchanged(head, b.headPath)
	resolver.SkipPackages = func(group survey.LockGroup, address provider.Address) bool {
		return !slices.ContainsFunc(group.Dirs, func(dir string) bool { return needsPackages[use{b.headPath(dir), address}] })
	}
	facts.Registry = resolver.Resolve(ctx, facts)
	b.facts = facts
	return rules.Checker{Policy: b.view.settings.Policy, Stopped: stopped}.CheckBase(facts, b.headPath)
}

// unchanged returns the test of whether the change leaves a provider's packages alone in every folder of a group.
func (b *baseline) unchanged(head survey.Facts, headPath func(dir string) string) func(survey.LockGroup, provider.Address) bool {
	after := change.InventoryOf(survey.Facts{Locks: head.Locks})
	return func(group survey.LockGroup, address provider.Address) bool {
		return !slices.ContainsFunc(group.Dirs, func(dir string) bool {
			was, is := b.Inventory[headPath(dir)], after[headPath(dir)]
			return !slices.Equal(was.Platforms, is.Platforms) || !was.Providers[address].SamePackages(is.Providers[address])
		})
	}
}

// notChecked says what is unknown about the base, and about the versions of the changed roots.
func (b *baseline) notChecked(head survey.Facts) (causes []string) {
	for _, cause := range b.facts.NotChecked() {
		causes = append(causes, "at the base, "+cause)
	}
	if !b.Sums.Readable() {
		causes = append(causes, "the base's "+sumfile.Name+" could not be read")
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
