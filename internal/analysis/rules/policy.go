package rules

import (
	"path"
	"slices"
	"time"

	"github.com/org/lock-guard/internal/analysis/choose"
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
	_, kept := p.Filter().Apply(rule.Severity, Finding{Rule: rule.ID, Roots: dirs, Provider: id.Address, Version: id.Version})
	return kept
}

// Waives reports whether the policy silences the rule behind a limit on the choice of a version.
func (p Policy) Waives(limit choose.Limit, dirs []string, id provider.ReleaseID) bool {
	rule := [...]Rule{choose.AgeLimit: YoungRelease, choose.FollowsLimit: UntestedVersion, choose.PlatformLimit: UnavailablePlatform, choose.LossLimit: UnavailablePlatform}[limit]
	return !p.Reports(rule, dirs, id)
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

// Filter returns a filter that has used no ignore yet.
func (p Policy) Filter() Filter {
	return Filter{Policy: p, used: make([]bool, len(p.Ignores)), byRule: map[ID]*ignoreIndex{}}
}

// Filter applies a policy, and remembers which ignores it has used.
type Filter struct {
	Policy
	used   []bool
	byRule map[ID]*ignoreIndex
}

// Apply returns a finding with its severity and without its ignored roots, and whether it is kept. usual is the severity
// unless the user has set the rule's. A rule sets a finding's own only to lower it, and the policy cannot raise that.
func (s Filter) Apply(usual Severity, f Finding) (Finding, bool) {
	severity, isSet := s.Severities[f.Rule]
	if !isSet {
		severity = usual
	}
	if f.Severity == Off || severity < f.Severity {
		f.Severity = severity
	}
	kept := f.Severity != Off
	if s.byRule[f.Rule] == nil {
		s.byRule[f.Rule] = s.indexIgnores(f.Rule)
	}
	ignores := s.byRule[f.Rule]
	use := func(i int) bool {
		concerns := s.Ignores[i].concerns(f.Provider, f.Version)
		s.used[i] = s.used[i] || concerns
		return concerns
	}
	for _, i := range ignores.coveringPlace(f.Pos) {
		kept = !use(i) && kept
	}
	if ignores.hasPaths && len(f.Roots) > 0 {
		// Only the first ignore that covers a root is used by it.
		f.Roots = slices.DeleteFunc(slices.Clone(f.Roots), func(root string) bool { return slices.ContainsFunc(ignores.covering(root), use) })
		kept = kept && len(f.Roots) > 0
	}
	return f, kept
}

func (i Ignore) concerns(address provider.Address, version provider.Version) bool {
	if i.AnyHost {
		address.Host = i.Provider.Host
	}
	return (i.Provider.IsZero() || i.Provider == address) && (i.Versions.IsZero() || !version.IsZero() && i.Versions.Admits(version))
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
