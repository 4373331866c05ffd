package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// sumsOf returns a snapshot's sum file, which is parsed once.
func (s *Session) sumsOf(snapshot *repo.Snapshot) survey.Sums {
	return s.sums.Get(snapshot, func() survey.Sums { return survey.ReadSums(snapshot) })
}

// wantsSums reports whether an analysis needs the modules' packages hashed as their hosts serve them.
func (s *Session) wantsSums(settings settings, request Request) bool {
	movesOnly := request.Repair && request.Base == nil && (len(settings.UpgradeProviders) > 0 || settings.VersionsFrom != "")
	sums := s.sumsOf(request.Head)
	sums.Merged = s.mergedSums(request)
	return !settings.Installed && !movesOnly && (sums.Enforced() || !sums.Exists && settings.LockModules && request.Repair)
}

// mergedSums returns the sum file of the request's merge, if there is one. The base may have gained or changed it since the branch began.
func (s *Session) mergedSums(request Request) *sumfile.File {
	if request.Merged == nil {
		return nil
	}
	if sums := s.sumsOf(request.Merged); sums.Enforced() {
		return &sums.File
	}
	return nil
}

// sumPolicy says what fix may do to the sum file. A line is unused only if every root of the repository was read to the end.
func (a *Analysis) sumPolicy() plan.SumPolicy {
	isUnknown := func(group survey.LockGroup) bool {
		return slices.ContainsFunc(group.Roots, func(root survey.Root) bool {
			return !root.Tree.Complete() || slices.ContainsFunc(root.Tree.Remotes, func(r module.Remote) bool { return r.NoSum != "" || r.Stale })
		})
	}
	settings := a.head.settings
	seesAll := a.planner.Whole && a.base == nil && !a.LacksBase() && !a.head.snapshot.IsSparse() && !settings.Offline
	// Another run may check what these leave out.
	seesAll = seesAll && slices.Equal(settings.Globs, []string{"**"}) && !settings.Given("engine")
	return plan.SumPolicy{
		Create: settings.LockModules, DropUnused: seesAll && !slices.ContainsFunc(a.facts.Locks, isUnknown),
		Migrate: a.base == nil && !a.LacksBase() && !settings.Installed, Accept: a.request.Accept,
	}
}

// acceptedLines returns the lines of the sum file that names stand for, of those that a checked root uses.
func (a *Analysis) acceptedLines(names []string) (map[sumfile.Key]bool, error) {
	if !a.facts.Sums.Exists {
		return nil, usagef("accept-module: there is no %s; `lock-guard fix --lock-modules` writes it", sumfile.Name)
	}
	accepted := map[sumfile.Key]bool{}
	for _, name := range names {
		asSource := parseModuleName(name)
		known, matched, changed := map[string]bool{}, false, false
		for _, pkg := range a.facts.Packages() {
			key := cmp.Or(pkg.Key, pkg.TagKey)
			source := change.ModuleSource(pkg.Origin)
			known[source.Short()] = true
			bare := strings.TrimSuffix(name, "@"+key.Version)
			isVersion := asSource.Version == "" || asSource.Version == pkg.Origin.Version
			isKey := name == rules.AcceptName(key) || sumfile.Key{Source: bare, Version: key.Version}.Masked() == key.Masked()
			if isKey || source.HasName(bare) || asSource.names(source) && isVersion {
				_, contradicted := a.facts.Sums.Contradicted(pkg)
				accepted[key.Masked()], matched, changed = true, true, changed || contradicted || pkg.Unverified()
			}
		}
		switch name = safetext.Code(name); {
		case !matched && a.base != nil:
			return nil, usagef("accept-module: no root that the change touches calls %s; leave out --since", name)
		case !matched:
			return nil, usagef("accept-module: no root calls %s%s", name, nearestName(name, slices.Sorted(maps.Keys(known))))
		case !changed:
			a.Note("accept-module: " + name + " has no line that differs from what its host serves")
		}
	}
	return accepted, nil
}

// changedLines returns the masked keys whose lines differ between two sum files.
func changedLines(before, now survey.Sums) map[sumfile.Key]bool {
	changed := map[sumfile.Key]bool{}
	for _, line := range slices.Concat(before.Entries, now.Entries) {
		was, _ := before.Find(line.Key)
		is, _ := now.Find(line.Key)
		if was.Content != is.Content || was.Partial != is.Partial {
			changed[line.Key.Masked()] = true
		}
	}
	return changed
}

// widenForSums adds to the checked folders the roots that use a changed line of the sum file, and reports
// whether there are any. It reads the other roots' modules only for a line that no checked root uses.
func (a *Analysis) widenForSums(ctx context.Context, found *selected) bool {
	if found.base == nil || !a.facts.Sums.Enforced() || len(found.unaffected) == 0 {
		return false
	}
	pending := changedLines(found.base.Sums, a.facts.Sums)
	if len(pending) > 0 {
		inUse := a.facts.KeysInUse()
		maps.DeleteFunc(pending, func(key sumfile.Key, _ bool) bool { return inUse[key] })
	}
	if len(pending) == 0 {
		return false
	}
	unhashed := a.head
	unhashed.settings.sums = false
	reader := a.head.reader()
	reader.Trees = unhashed.newLoader(a.head.snapshot, a.head.session.fetcher)
	users, inDoubt := map[string]bool{}, false
	for _, group := range reader.Locks(ctx, discover.Layout{Roots: found.unaffected}) {
		inDoubt = inDoubt || slices.ContainsFunc(group.Roots, hidesPackages)
		for key := range (survey.Facts{Locks: []survey.LockGroup{group}}).KeysInUse() {
			for _, dir := range group.Dirs {
				users[dir] = users[dir] || pending[key]
			}
		}
	}
	if inDoubt {
		a.markNotChecked("it is unknown whether other roots use the changed lines of " + sumfile.Name)
	}
	added, unaffected := partition(discover.Layout{Roots: found.unaffected}, func(dir string) bool { return users[dir] })
	found.checked, found.unaffected = merge(found.checked, added), unaffected
	return len(added.Roots) > 0
}

// hidesPackages reports whether a root calls a package that may call others, and that could have been read.
func hidesPackages(root survey.Root) bool {
	return slices.ContainsFunc(root.Tree.Remotes, func(call module.Remote) bool { return call.Unread && call.Ref != "" })
}

// noteOnSums says why a sum file that the user asks for is not there, does not cover every root, or will not reach CI.
func (a *Analysis) noteOnSums(ctx context.Context) []string {
	if a.plan.After.Facts.Sums.Exists && !a.head.snapshot.Tracked(sumfile.Name) {
		// If git cannot tell, it has said so about the locks.
		ignored, _ := a.head.snapshot.Ignored(context.WithoutCancel(ctx), []string{sumfile.Name})
		if rule, found := ignored[sumfile.Name]; found {
			return []string{fmt.Sprintf("%s:%d keeps %s out of git, so no other checkout locks a module; add `!%[3]s` below that line", rule.File, rule.Line, sumfile.Name)}
		}
	}
	if lines := a.unmigratedLines(); len(lines) > 0 {
		command := "lock-guard fix"
		if !slices.Equal(a.head.settings.Globs, []string{"**"}) {
			command += " --globs '**'"
		}
		return []string{fmt.Sprintf("%s stays at format 1, since %s %s could not be verified; `%s`, run online at the top, verifies each line that a root uses; delete any other",
			sumfile.Name, english.PluralWord(len(lines), "line", ""), safetext.List(lines, 10), command)}
	}
	switch creates := a.repair && a.plan.After.Facts.Sums.Exists; {
	case a.facts.Sums.Exists || !a.head.settings.LockModules || a.request.IsNarrow():
		return nil
	case !creates:
		return []string{"there is no " + sumfile.Name + " yet, so no module is locked; `lock-guard fix --lock-modules` writes it, when run without since"}
	case a.base == nil && !a.planner.Whole:
		return []string{sumfile.Name + " has the modules of the checked roots only; run `lock-guard fix` at the top to add the others"}
	}
	return nil
}

// unmigratedLines returns the numbers of the lines that kept a repair from rewriting the sum file in the newest format.
func (a *Analysis) unmigratedLines() (lines []string) {
	after := a.plan.After.Facts
	if !a.repair || !a.planner.MayMigrate() || after.Sums.Version != sumfile.Version1 {
		return nil
	}
	verified := after.VerifiedLines()
	for _, line := range after.Sums.Entries {
		if _, found := verified[line.Key]; line.Partial && !found {
			lines = append(lines, strconv.Itoa(line.Line))
		}
	}
	return lines
}
