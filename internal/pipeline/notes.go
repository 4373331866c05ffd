package pipeline

import (
	"fmt"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
)

// notesOn returns what the user should know about a run, apart from its findings.
func (s *Session) notesOn(v *Analysis) []string {
	var notes []string
	if v.cutShort != nil {
		notes = append(notes, v.cutShort.Error()+"; this is the report on what was finished")
	}
	if why := s.repo.WhyNotInGit(); why != nil {
		notes = append(notes, why.Error()+", so ignored-lock was not checked")
	}
	if links := s.repo.FlatLinks(); len(links) > 0 {
		notes = append(notes, "this clone has core.symlinks off, so git wrote these links as plain files: "+safetext.List(links, 3)+
			"; they were read as links, but init fails on them here until you turn that setting on and check them out again")
	}
	releases := v.facts.Registry.Releases
	var mirrored []string
	for _, id := range slices.SortedFunc(maps.Keys(releases), provider.ReleaseID.Compare) {
		if notes = append(notes, releaseNotes(releases[id])...); releases[id].Trust == provider.FromMirror {
			mirrored = append(mirrored, id.Address.Short())
		}
	}
	if len(mirrored) > 0 {
		notes = append(notes, "a mirror served "+safetext.List(slices.Compact(mirrored), 3)+"; it has no signed checksums, so the hashes show what it serves, "+
			"and not that the publisher built it, who signed it or when")
	}
	if v.base != nil && v.base.SettingsFile != "" && len(v.baseFindings) > 0 && slices.ContainsFunc(v.facts.Locks, func(g survey.LockGroup) bool { return g.Untouched }) {
		notes = append(notes, "the changed settings were checked in every root, but fix repairs the roots that the change does not touch only when run without since")
	}
	return slices.Concat(notes, v.outdatedNotes(), v.plan.Unpinned, s.registry.Warnings())
}

func releaseNotes(release survey.Release) []string {
	var notes []string
	switch release.Trust {
	case provider.SignedByExpiredKey:
		notes = append(notes, fmt.Sprintf("%s is signed by a key that has since expired, which the engines accept", release.ID))
	case provider.Keyless:
		notes = append(notes, fmt.Sprintf("%s is not signed: its registry has no key for it", release.ID))
	}
	if misreported := release.Misreported(); len(misreported) > 0 {
		notes = append(notes, fmt.Sprintf("the registry reports a false h1 of %s for %s; the package's own was used, and no other reported h1 of that release",
			release.ID, provider.JoinPlatforms(misreported)))
	}
	return notes
}

// guessedEngines lists the roots that get their first lock for an engine which nothing names.
func guessedEngines(roots []discover.Root, changes []plan.Change) (dirs []string) {
	created := map[string]bool{}
	for _, c := range changes {
		created[c.Path] = c.Before == nil
	}
	for _, root := range roots {
		if root.Module.EngineGuessed && created[root.LockPath()] {
			dirs = append(dirs, root.Path)
		}
	}
	return dirs
}
