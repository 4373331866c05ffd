package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// Unchecked is the rule unchecked.
var Unchecked = Rule{
	ID: "unchecked", Severity: Error, Repair: ByHand,
	Summary: "A host could not be reached or refused access, or a change brings in what could not be read.",
	Kind:    Inconclusive,
	all:     unchecked,
}

// unchecked gives a finding for each gap that a host or the user could have closed. Join makes one of those of a host.
func unchecked(r Input) (findings []Finding) {
	isStray := map[string]bool{}
	for _, group := range r.Locks {
		isStray[group.Dirs[0]] = group.Lock.Kind == survey.Stray
	}
	// A root where init has not run cannot be planned, so that is only a notice, unless nothing at all was checked.
	someInstalled := hasInstalledModules(r.Facts)
	for i := range r.Gaps {
		g := &r.Gaps[i]
		f := Finding{Roots: g.Folders, Provider: g.Release.Address, Version: g.Release.Version, Subject: g.Host, Effect: Effect{Gap: g, Identity: g.Identity}}
		switch g.Kind {
		case gap.Provider:
			f.Effect.Trust = SomeUnverified
		case gap.Package:
		case gap.Date:
			// The date of a release whose age the policy waives would change nothing.
			if r.Policy.Waives(choose.AgeLimit, g.Folders, g.Release) {
				continue
			}
		case gap.Installed, gap.NotInitialised:
			f.Subject, f.Message, f.Effect.Lasting = "installed", g.Cause, true
			if someInstalled {
				f.Severity = Notice
			}
		case gap.LeftOut:
			f.Subject, f.Message, f.Details = "left out", g.Cause, lines(g.Hint)
		default:
			continue
		}
		if g.Remedy == gap.NoHost || isStray[g.Folders[0]] {
			f.Severity = Notice
		}
		findings = append(findings, f)
	}
	return findings
}

func hasInstalledModules(facts Facts) bool {
	for _, group := range facts.Locks {
		for _, root := range group.Roots {
			if root.Installed != nil && len(root.Tree.Remotes) > 0 && !root.Installed.NotInitialised {
				return true
			}
		}
	}
	return false
}

// Unproved turns the finding on an unread part into the one that says that a change cannot pass without it.
func Unproved(f Finding) Finding {
	f.Rule, f.Effect.Hidden = Unchecked.ID, false
	advice := "this change cannot be proved safe without it"
	switch g := f.Effect.Gap; {
	case g == nil:
		advice = "this change deletes a lock's entry that the file may need; repair the file, or keep the entry"
	case g.Kind == gap.UnreadSource || g.Kind == gap.UnreadText:
		advice += "; " + survey.AssumeCompleteHint
	}
	f.Details = append(slices.Clip(f.Details), advice)
	return f
}
