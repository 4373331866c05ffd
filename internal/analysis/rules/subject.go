package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// subject is one provider of one lock.
type subject struct {
	audit.Entry
	audits audit.Result
	move   choose.Move
	// errs are the failed lookups of the entry and of its move.
	errs []audit.LookupError
}

func subjectsOf(group *survey.LockGroup, facts Facts) []subject {
	subjects := make([]subject, len(group.Providers))
	for i, p := range group.Providers {
		s := subject{Entry: facts.Audits.Of(group, p), audits: facts.Audits, move: facts.Moves.Of(group, p.Address)}
		s.errs = audit.WithErrors(s.Errors, s.move.Failed)
		if s.Provider.Entry.Conflicted || s.isRefused() {
			// Its hashes cannot be held against anything.
			s.Hashes = audit.HashAudit{}
		}
		subjects[i] = s
	}
	return subjects
}

// finding starts a finding on the subject's entry or, if it has none, on the line that needs it.
func (s subject) finding() Finding {
	return Finding{Roots: s.Group.Dirs, Provider: s.Address, Version: s.Version, Pos: s.Group.PlaceOf(s.Provider)}
}

// findingAt starts a finding on a requirement of the subject.
func (s subject) findingAt(requirement *module.Requirement) Finding {
	return Finding{Roots: s.Need.Roots, Provider: s.Address, Pos: requirement.Pos, Details: origin(requirement)}
}

// wholeOf identifies a finding that keeps the rest of a provider from being checked. Any change to the provider makes it a new one.
func wholeOf(group *survey.LockGroup, p survey.Provider) []string {
	var local []provider.Hash
	for _, pkg := range group.LocalPackages(p.Address) {
		local = append(local, pkg.H1)
	}
	return []string{fmt.Sprintln(p.Entry.Version, p.Entry.Hashes, p.Needed(), p.Need.Constraints, local)}
}

// stays reports whether the lock keeps the subject's entry. What any other lacks is repaired with its replacement.
func (s subject) stays() bool { return s.Group.Keeps(s.Provider) }

// mayBeNeeded reports whether the configuration needs the provider, or has an unread part that may.
func (s subject) mayBeNeeded() bool {
	return s.Fit != survey.Unneeded || len(s.Group.Roots) > 0 && !s.Group.Complete()
}

// isCompared reports whether there is an entry for the engine to go by, and whether its hashes were looked at.
func (s subject) isCompared() bool {
	isSilent := s.Depth.IsSilent() || s.Fit == survey.Misplaced
	return s.HasEntry() && !isSilent && !s.Provider.Entry.Conflicted && !s.isRefused()
}

// isAbsent reports whether the registry denies the provider or its version.
func (s subject) isAbsent() bool {
	return slices.ContainsFunc(s.Errors, func(failed audit.LookupError) bool { return failed.IsAbsent() && failed.Release.Version == s.Version })
}

// isRefused reports whether the release is absent, or failed verification.
func (s subject) isRefused() bool {
	return s.isAbsent() || slices.ContainsFunc(s.Errors, audit.LookupError.IsUntrusted)
}

// unsatisfiable reports whether no entry can be made for the subject until its
// configuration changes, which is then the one thing to report.
func (s subject) unsatisfiable() bool {
	isUnknown := func(failed audit.LookupError) bool { return failed.IsAbsent() && failed.Release.Version.IsZero() }
	return s.Conflict || slices.ContainsFunc(s.Errors, isUnknown)
}
