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
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// sumsOf returns a snapshot's sum file, which is parsed once.
func (s *Session) sumsOf(snapshot *repo.Snapshot) survey.Sums {
	return s.sums.Get(snapshot, func() survey.Sums { return survey.ReadSums(snapshot) })
}

// sumsFor returns a snapshot's sum file, with those of the request's base and merge. The branch that
// is merged into may have gained or changed its file since the head's began.
func (s *Session) sumsFor(snapshot *repo.Snapshot, request Request) survey.Sums {
	enforcedIn := func(other *repo.Snapshot) *sumfile.File {
		if other == nil || !s.sumsOf(other).Enforced() {
			return nil
		}
		return new(s.sumsOf(other).File)
	}
	sums := s.sumsOf(snapshot)
	sums.Merged, sums.Base = enforcedIn(request.Merged), enforcedIn(request.Base)
	return sums
}

// wantsSums reports whether a run needs the modules' packages hashed as their hosts serve them.
func (s *Session) wantsSums(settings settings, request Request) bool {
	repairs, sums := request.Purpose == ToRepair, s.sumsFor(request.Head, request)
	intent := settings.Intent()
	movesOnly := repairs && request.Base == nil && intent.Goal.IsNarrow() && intent.Goal.Moves() && !request.movesModules
	creates := repairs && !sums.Exists && permit.Permit{Intent: intent}.Ask(permit.Edit{Act: permit.CreateSums}).Granted
	return !settings.Installed && !movesOnly && (sums.Guards() || creates)
}

// sight says how much of the repository's modules the run has seen.
func (r reading) sight() permit.Sight {
	isUnknown := func(group survey.LockGroup) bool {
		return slices.ContainsFunc(group.Roots, func(root survey.Root) bool {
			return !root.Complete() || slices.ContainsFunc(root.Tree.Remotes, func(call module.Remote) bool { return call.NoSum != "" || call.Stale })
		})
	}
	settings := r.head.settings
	// Another run may check what these leave out.
	isNarrowed := settings.HasGlobs() || settings.Given("engine") || r.head.snapshot.IsSparse()
	switch {
	case r.base != nil || r.request.BaseUnread || settings.Installed:
		return permit.SeesLittle
	case !r.isWhole() || isNarrowed || settings.Offline || slices.ContainsFunc(r.facts.Locks, isUnknown):
		return permit.SeesSome
	}
	return permit.SeesAll
}

// acceptedLines returns the lines of the sum file that names stand for, of those that a checked root uses.
func (r reading) acceptedLines(names []string) (accepted map[sumfile.Key]bool, notes []string, err error) {
	if !r.facts.Sums.Exists {
		return nil, nil, usagef("accept-module: there is no %s; `lock-guard fix --lock-modules` writes it", sumfile.Name)
	}
	accepted = map[sumfile.Key]bool{}
	for _, name := range names {
		asSource := parseModuleName(name)
		known, matched, changed := map[string]bool{}, false, false
		for _, pkg := range r.facts.Packages() {
			key := cmp.Or(pkg.Key, pkg.TagKey)
			source := change.ModuleSource(pkg.Origin)
			known[source.Short()] = true
			bare := strings.TrimSuffix(name, "@"+key.Version)
			isVersion := asSource.Version == "" || asSource.Version == pkg.Origin.Version
			isKey := name == rules.AcceptName(key) || sumfile.Key{Source: bare, Version: key.Version}.Masked() == key.Masked()
			if isKey || source.HasName(bare) || asSource.names(source) && isVersion {
				_, contradicted := r.facts.Sums.Contradicted(pkg)
				accepted[key.Masked()], matched, changed = true, true, changed || contradicted || pkg.Unverified()
			}
		}
		switch name = safetext.Code(name); {
		case !matched && r.base != nil:
			return nil, nil, usagef("accept-module: no root that the change touches calls %s; leave out --since", name)
		case !matched:
			return nil, nil, usagef("accept-module: no root calls %s%s", name, nearestName(name, slices.Sorted(maps.Keys(known))))
		case !changed:
			notes = append(notes, "accept-module: "+name+" has no line that differs from what its host serves")
		}
	}
	return accepted, notes, nil
}

// noteOnSums says why a sum file that the user asks for is not there, does not cover every root, or will not reach CI.
func (r *Result) noteOnSums() []string {
	if r.plan.Facts.Sums.Exists && !r.head.snapshot.Tracked(sumfile.Name) {
		// If git cannot tell, it has said so about the locks.
		ignored, _ := r.head.snapshot.Ignored(context.Background(), []string{sumfile.Name})
		if rule, found := ignored[sumfile.Name]; found {
			return []string{fmt.Sprintf("%s:%d keeps %s out of git, so no other checkout locks a module; add `!%[3]s` below that line", rule.File, rule.Line, sumfile.Name)}
		}
	}
	if lines := r.unmigratedLines(); len(lines) > 0 {
		command := "lock-guard fix"
		if r.head.settings.HasGlobs() {
			command += " --globs '**'"
		}
		return []string{fmt.Sprintf("%s stays at format 1, since %s %s could not be verified; `%s`, run online at the top, verifies each line that a root uses; delete any other",
			sumfile.Name, english.PluralWord(len(lines), "line", ""), safetext.List(lines, 10), command)}
	}
	asked := r.planner.Permit.Ask(permit.Edit{Act: permit.RestoreSums})
	switch {
	case r.facts.Sums.Exists || asked == permit.Answer{}:
		return nil
	case asked.Refusal != nil:
		return []string{"there is no " + sumfile.Name + " yet, so no module is locked; fix does not write it, since " + asked.Refusal.Reason}
	case !r.repairs() || !r.plan.Facts.Sums.Exists:
		return []string{"there is no " + sumfile.Name + " yet, so no module is locked; `lock-guard fix --lock-modules` writes it, when run without since"}
	case r.base == nil && !r.isWhole():
		return []string{sumfile.Name + " has the modules of the checked roots only; run `lock-guard fix` at the top to add the others"}
	}
	return nil
}

// unmigratedLines returns the numbers of the lines that kept a repair from rewriting the sum file in the newest format.
func (r *Result) unmigratedLines() (lines []string) {
	after := r.plan.Facts
	mayConvert := r.planner.Permit.Ask(permit.Edit{Act: permit.ConvertSums}).Granted
	if !r.repairs() || !mayConvert || after.Sums.Version != sumfile.Version1 {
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
