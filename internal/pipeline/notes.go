package pipeline

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
)

// notesOn returns what the user should know about a run, apart from its findings.
func (r *Result) notesOn(shown report.Report) []string {
	s, settings := r.head.session, r.head.settings
	notes := slices.Concat(r.notes, r.wish.notes)
	refusal := r.planner.Permit.Ask(permit.Edit{Act: permit.ConstrainModule}).Refusal
	if refusal != nil && r.repairs() {
		notes = append(notes, "no module was pinned, since "+refusal.Reason)
	}
	if settings.FollowsInstallation() && settings.Given("provider-installation") && !s.registry.HasInstallation() {
		notes = append(notes, "provider-installation is set, but the CLI configuration has no such block, so each provider's own registry was asked")
	}
	isUntouched := func(group survey.LockGroup) bool { return group.Untouched }
	if settings.former != nil && shown.Tally().Existing > 0 && slices.ContainsFunc(r.facts.Locks, isUntouched) {
		notes = append(notes, "the changed settings were checked in every root, but fix repairs the roots that the change does not touch only when run without since")
	}
	return slices.Concat(notes, s.notesOnRepository(), notesOnReleases(shown.Facts), r.notesOnNewest(shown), r.plan.Notes,
		s.registry.Warnings(), r.noteOnSums(), notesOnChanges(shown))
}

func (s *Session) notesOnRepository() (notes []string) {
	if why := s.repo.WhyNotInGit(); why != nil {
		notes = append(notes, why.Error()+", so ignored-lock was not checked")
	}
	if links := s.repo.FlatLinks(); len(links) > 0 {
		notes = append(notes, "this clone has core.symlinks off, so git wrote these links as plain files: "+safetext.List(links, 3)+
			"; they were read as links, but init fails on them here until you turn that setting on and check them out again")
	}
	return notes
}

// notesOnReleases is about the releases that the head locks, or would lock.
func notesOnReleases(facts rules.Facts) (notes []string) {
	releases := facts.Audits.ReleasesOfHead()
	var mirrored, reported []string
	for _, release := range releases {
		notes = append(notes, releaseNotes(release)...)
		if release.Trust == provider.FromMirror {
			mirrored = append(mirrored, release.ID.Address.Short())
		}
		if facts.Audits.RestsOnReports(release.ID) {
			reported = append(reported, release.ID.Address.Short())
		}
	}
	if len(mirrored) > 0 {
		notes = append(notes, "a mirror served "+safetext.List(slices.Compact(mirrored), 3)+"; it has no signed checksums, so the hashes show what it serves, "+
			"and not that the publisher built it, who signed it or when")
	}
	if len(reported) > 0 {
		notes = append(notes, "h1 hashes of "+safetext.List(slices.Compact(reported), 3)+" are as OpenTofu's registry reported them; verify = \"download\" computes each")
	}
	return notes
}

func notesOnChanges(shown report.Report) (notes []string) {
	unmatched := 0
	for _, c := range shown.Changes {
		unmatched += c.Unmatched
	}
	if unmatched > 0 {
		notes = append(notes, "the old hashes of "+english.Plural(unmatched, "replaced entry", "replaced entries")+" were not matched with platforms, so a "+
			"platform that is not wanted may be lost; add it to platforms to keep it")
	}
	for _, engine := range []provider.Engine{provider.Terraform, provider.OpenTofu} {
		guessed := guessedFor(engine, shown.Roots, shown.Changes)
		if len(guessed) > 0 {
			notes = append(notes, fmt.Sprintf("nothing names the engine of %s, so %s was guessed; for %s, set engine to %s and run fix again",
				safetext.List(guessed, 5), engine.Title(), engine.Other().Title(), engine.Other()))
		}
	}
	return notes
}

func releaseNotes(release audit.Release) []string {
	var notes []string
	switch release.Trust {
	case provider.SignedByExpiredKey:
		notes = append(notes, fmt.Sprintf("%s is signed by a key that has since expired, which the engines accept", release.ID))
	case provider.SignedOutOfDate:
		notes = append(notes, fmt.Sprintf("the signature of %s has expired, which only OpenTofu accepts", release.ID))
	case provider.Keyless:
		notes = append(notes, fmt.Sprintf("%s is not signed: its registry has no key for it", release.ID))
	}
	if misreported := release.Misreported(); len(misreported) > 0 {
		notes = append(notes, fmt.Sprintf("the registry reports a false h1 of %s for %s; the package's own was used, and no other reported h1 of that release",
			release.ID, provider.JoinPlatforms(misreported)))
	}
	return notes
}

// guessedFor lists the roots that get their first lock for an engine, though nothing names it.
func guessedFor(engine provider.Engine, roots []discover.Root, changes []plan.Change) (dirs []string) {
	created := map[string]bool{}
	for _, c := range changes {
		created[c.Path] = c.Before == nil
	}
	for _, root := range roots {
		if root.Engine == engine && root.Module.EngineGuessed && created[root.LockPath()] {
			dirs = append(dirs, root.Path)
		}
	}
	return dirs
}
