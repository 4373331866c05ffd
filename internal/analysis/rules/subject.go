package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// subject is one provider of one site.
type subject struct {
	survey.Choice
	site survey.Site
	// need is zero for a provider that is locked but not needed.
	need     survey.Need
	known    survey.Knowledge
	failures []survey.Failure
}

// finding starts a finding on the subject's entry or, if it has none, on the line that needs it.
func (s subject) finding(rule ID) Finding {
	f := Finding{Rule: rule, Roots: s.site.Dirs, Provider: s.Address, Version: s.Version}
	switch {
	case s.HeldIn != "":
		f.Pos = syntax.Pos{File: s.HeldIn, Line: s.Held.Line}
	case s.Replaces.Line != 0 && s.Origin == survey.OtherRegistry:
		f.Pos = s.site.Lock.At(s.Replaces.Line)
	default:
		f.Pos = s.need.Requirements[0].Pos
	}
	return f
}

// findingAt starts a finding on a requirement of the subject.
func (s subject) findingAt(rule ID, requirement module.Requirement) Finding {
	return Finding{Rule: rule, Roots: s.need.Roots, Provider: s.Address, Pos: requirement.Pos, Details: origin(requirement)}
}

// unknown reports whether the registry denies the provider or the chosen version.
func (s subject) unknown() bool {
	return slices.ContainsFunc(s.failures, func(f survey.Failure) bool {
		return f.Fault.Kind == provider.NotFound && f.Platform == provider.Platform{} && f.Release.Version == s.Version
	})
}

// distrusted reports whether the chosen release failed verification.
func (s subject) distrusted() bool {
	return slices.ContainsFunc(s.failures, func(f survey.Failure) bool {
		return f.Fault.Kind == provider.Untrusted && f.Release == s.Release()
	})
}

// hopeless reports whether no entry can be made for the subject until its
// configuration changes, which is then the one thing to report.
func (s subject) hopeless() bool {
	return s.Conflict || s.Setback != nil && s.Setback.Fault.Kind == provider.NotFound && s.Setback.Release.Version.IsZero()
}

func isHopeless(site survey.Site, address provider.Address) bool {
	return slices.ContainsFunc(site.Choices, func(c survey.Choice) bool {
		return c.Address == address && subject{Choice: c}.hopeless()
	})
}
