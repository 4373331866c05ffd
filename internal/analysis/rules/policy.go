package rules

import (
	"path"
	"slices"
	"time"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Policy is what the user has decided about the rules.
type Policy struct {
	// Severities replace the rules' defaults.
	Severities map[ID]Severity
	Ignores    []Ignore
	Sources    SourcePolicy
	// MinimumAge is how long ago a locked release must have been published.
	MinimumAge time.Duration
	// Today is the moment by which an Ignore expires and a release ages.
	Today time.Time
}

// Ignore silences one rule, for some folders or one provider.
type Ignore struct {
	Rule ID
	// Paths is empty for every folder.
	Paths []discover.Pattern
	// Provider is zero for every provider.
	Provider provider.Address
	// AnyHost says that Provider was written without a host.
	AnyHost bool
	// Versions is zero for every version.
	Versions provider.Constraints
	// Until is the last day on which it holds, or zero.
	Until time.Time
	Pos   syntax.Pos
}

// Reports reports whether the policy would keep a finding of a rule on a release, for one of the folders.
func (p Policy) Reports(rule Rule, dirs []string, id provider.ReleaseID) bool {
	_, kept := p.filter().apply(rule, Finding{Roots: dirs, Provider: id.Address, Version: id.Version})
	return kept
}

// Waives reports whether the policy silences the rule behind a limit on the choice of a version.
func (p Policy) Waives(limit survey.Limit, group survey.LockGroup, id provider.ReleaseID) bool {
	rule := [...]Rule{survey.AgeLimit: YoungRelease, survey.FollowsLimit: UntestedVersion, survey.PlatformLimit: UnavailablePlatform}[limit]
	return !p.Reports(rule, group.Dirs, id)
}

func (p Policy) severityOf(rule Rule) Severity {
	if severity, set := p.Severities[rule.ID]; set {
		return severity
	}
	return rule.Severity
}

func (p Policy) hasExpired(ignore Ignore) bool {
	return !ignore.Until.IsZero() && !p.Today.Before(ignore.Until.AddDate(0, 0, 1))
}

func (p Policy) filter() filter { return filter{Policy: p, used: make([]bool, len(p.Ignores))} }

// filter applies a policy, and remembers which ignores it has used.
type filter struct {
	Policy
	used []bool
	// comparing makes it record the claims of each finding.
	comparing bool
}

// apply returns a rule's finding with its severity and without its ignored roots, and whether it is kept.
// A rule sets a finding's severity only to lower it. The policy can lower it further, but not raise it.
func (s filter) apply(rule Rule, f Finding) (Finding, bool) {
	f.Rule = rule.ID
	if severity := s.severityOf(rule); f.Severity == Off || severity < f.Severity {
		f.Severity = severity
	}
	kept := f.Severity != Off
	for i, ignore := range s.Ignores {
		if !ignore.concerns(f) || s.hasExpired(ignore) {
			continue
		}
		roots := slices.DeleteFunc(slices.Clone(f.Roots), ignore.covers)
		whole := ignore.coversPlace(f.Pos) || len(roots) == 0 && len(f.Roots) > 0
		s.used[i] = s.used[i] || whole || len(roots) < len(f.Roots)
		kept = kept && !whole
		f.Roots = roots
	}
	if s.comparing && f.claims == nil {
		f.claims = claimsOf(f)
	}
	return f, kept
}

func (i Ignore) concerns(f Finding) bool {
	if i.AnyHost {
		f.Provider.Host = i.Provider.Host
	}
	versionFits := i.Versions.IsZero() || !f.Version.IsZero() && i.Versions.Admits(f.Version)
	return i.Rule == f.Rule && versionFits && (i.Provider.IsZero() || i.Provider == f.Provider)
}

// covers reports whether dir matches a pattern, or lies below a folder that does.
func (i Ignore) covers(dir string) bool {
	for {
		if slices.ContainsFunc(i.Paths, func(p discover.Pattern) bool { return p.Match(dir) }) {
			return true
		}
		if dir = path.Dir(dir); dir == "." || dir == "/" {
			return false
		}
	}
}

// coversPlace reports whether the ignore holds for a finding at pos, whatever
// its roots. The repository's top holds files that speak for other folders, such
// as .gitignore, so naming it does not cover those.
func (i Ignore) coversPlace(pos syntax.Pos) bool {
	return len(i.Paths) == 0 || pos.File != "" && path.Dir(pos.File) != "." && i.covers(pos.File)
}
