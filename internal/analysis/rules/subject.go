package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// subject is one provider of one lock.
type subject struct {
	survey.Selection
	group survey.LockGroup
	// need is zero for a provider that is locked but not needed.
	need     survey.Need
	registry survey.RegistryFacts
	errs     []survey.LookupError
	// audit is zero unless the subject has an entry that can be held against its release.
	audit survey.HashAudit
	// completable says that what the entry lacks is reported: the engine uses it, and holds no unknown hash.
	// On a change, an unknown hash may be old and must not hide what is new.
	completable bool
	// replaced says that it is one of the group's Replaced.
	replaced bool
}

func subjectsOf(group survey.LockGroup, registry survey.RegistryFacts) []subject {
	audited := group.Audited()
	subjects := make([]subject, len(audited))
	for i, selection := range audited {
		s := subject{replaced: i >= len(group.Selections), group: group, Selection: selection, registry: registry, errs: registry.Errors(group, selection)}
		s.need, _ = group.Need(s.Address)
		if s.HasHashes() && !s.Entry.Conflicted && !s.untrusted() && !s.unknown() {
			s.audit = registry.Audit(group, selection)
			s.completable = (s.Origin == survey.Locked || s.EntryFile == group.LockInEffect().Path) && (len(s.audit.Unknown) == 0 || registry.Comparing)
		}
		subjects[i] = s
	}
	return subjects
}

// finding starts a finding on the subject's entry or, if it has none, on the line that needs it.
func (s subject) finding() Finding {
	f := Finding{Roots: s.group.Dirs, Provider: s.Address, Version: s.Version}
	switch {
	case s.EntryFile != "":
		f.Pos = syntax.Pos{File: s.EntryFile, Line: s.Entry.Line}
	case s.Replaces.Line != 0 && s.Origin == survey.OtherRegistry:
		f.Pos = s.group.Lock.At(s.Replaces.Line)
	default:
		f.Pos = s.need.Requirements[0].Pos
	}
	return f
}

// findingAt starts a finding on a requirement of the subject.
func (s subject) findingAt(requirement *module.Requirement) Finding {
	return Finding{Roots: s.need.Roots, Provider: s.Address, Pos: requirement.Pos, Details: origin(requirement)}
}

// unknown reports whether the registry denies the provider or the chosen version.
func (s subject) unknown() bool {
	return slices.ContainsFunc(s.errs, func(f survey.LookupError) bool {
		return f.Err.Kind == provider.NotFound && f.Platform == provider.Platform{} && f.Release.Version == s.Version
	})
}

// untrusted reports whether the chosen release failed verification.
func (s subject) untrusted() bool {
	return slices.ContainsFunc(s.errs, func(f survey.LookupError) bool {
		return f.Err.Kind == provider.Untrusted && f.Release == s.Release()
	})
}

// unsatisfiable reports whether no entry can be made for the subject until its
// configuration changes, which is then the one thing to report.
func (s subject) unsatisfiable() bool {
	return s.Conflict || s.MoveError != nil && s.MoveError.Err.Kind == provider.NotFound && s.MoveError.Release.Version.IsZero()
}

func isUnsatisfiable(group survey.LockGroup, address provider.Address) bool {
	return slices.ContainsFunc(group.Selections, func(c survey.Selection) bool {
		return c.Address == address && subject{Selection: c}.unsatisfiable()
	})
}
