package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/tf/discover"
)

// LooserThan lists the ways in which the policy hides or lowers what base reports.
// basePath gives the former path of a renamed folder, and may be nil.
func (p Policy) LooserThan(base Policy, basePath func(dir string) string) (ways []string) {
	for _, rule := range list {
		if was, is := base.severityOf(rule), p.severityOf(rule); is < was {
			ways = append(ways, fmt.Sprintf("%s goes from %s to %s", rule.ID, was, is))
		}
	}
	for _, ignore := range p.Ignores {
		if !p.hasExpired(ignore) && !slices.ContainsFunc(base.Ignores, func(old Ignore) bool { return old.includes(ignore, basePath) }) {
			ways = append(ways, fmt.Sprintf("the ignore block on line %d hides more of %s", ignore.Pos.Line, ignore.Rule))
		}
	}
	if p.MinimumAge < base.MinimumAge {
		ways = append(ways, fmt.Sprintf("minimum-release-age goes from %s to %s", age(base.MinimumAge), age(p.MinimumAge)))
	}
	return append(ways, p.Sources.looserThan(base.Sources)...)
}

// includes reports whether i certainly hides all that other does.
func (i Ignore) includes(other Ignore, basePath func(string) string) bool {
	isOutside := func(pattern discover.Pattern) bool {
		if basePath != nil && basePath(pattern.String()) != pattern.String() {
			return !i.covers(basePath(pattern.String()))
		}
		same := slices.ContainsFunc(i.Paths, func(own discover.Pattern) bool { return own.String() == pattern.String() })
		return !same && (pattern.FixedPart() == "." || !i.covers(pattern.FixedPart()))
	}
	if i.AnyHost {
		other.Provider.Host = i.Provider.Host
	}
	return i.Rule == other.Rule &&
		(i.Provider.IsZero() || i.Provider == other.Provider && (i.AnyHost || !other.AnyHost)) &&
		i.Versions.Includes(other.Versions) &&
		(i.Until.IsZero() || !other.Until.IsZero() && !other.Until.After(i.Until)) &&
		(len(i.Paths) == 0 || len(other.Paths) > 0 && !slices.ContainsFunc(other.Paths, isOutside))
}

func (p SourcePolicy) looserThan(base SourcePolicy) (ways []string) {
	for _, kind := range []change.Kind{change.ProviderKind, change.ModuleKind} {
		was, wasLimited := base.Allowed[kind]
		is, limited := p.Allowed[kind]
		if wasLimited && !limited {
			ways = append(ways, fmt.Sprintf("sources now allows all %ss", kind))
		}
		for _, pattern := range is {
			if wasLimited && !slices.ContainsFunc(was, func(old SourcePattern) bool { return old.includes(pattern) }) {
				ways = append(ways, fmt.Sprintf("sources now allows the %ss %q", kind, pattern.text))
			}
		}
	}
	for _, old := range base.Denied {
		if !slices.ContainsFunc(p.Denied, func(deny Deny) bool {
			return deny.Pattern.includes(old.Pattern) && deny.Versions.Includes(old.Versions)
		}) {
			ways = append(ways, fmt.Sprintf("deny %q is gone, or denies less", old.Pattern.text))
		}
	}
	return ways
}
