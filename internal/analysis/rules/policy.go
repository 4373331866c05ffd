package rules

import (
	"path"
	"slices"

	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Policy is what the user has decided about the rules.
type Policy struct {
	// Severities replace the rules' defaults.
	Severities map[ID]Severity
	Ignores    []Ignore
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
	Pos     syntax.Pos
}

// Reports reports whether the policy would keep a finding of a rule on a provider, for one of the folders.
func (p Policy) Reports(rule Rule, dirs []string, address provider.Address) bool {
	_, kept := p.filter().apply(rule, Finding{Roots: dirs, Provider: address})
	return kept
}

func (p Policy) filter() filter { return filter{Policy: p, used: make([]bool, len(p.Ignores))} }

// filter applies a policy, and remembers which ignores it has used.
type filter struct {
	Policy
	used []bool
}

// apply returns a rule's finding with its severity and without its ignored roots, and whether it is kept.
// A rule sets a finding's severity only to lower it. The policy can lower it further, but not raise it.
func (s filter) apply(rule Rule, f Finding) (Finding, bool) {
	f.Rule = rule.ID
	severity, set := s.Severities[rule.ID]
	if !set {
		severity = rule.Severity
	}
	if f.Severity == Off || severity < f.Severity {
		f.Severity = severity
	}
	kept := f.Severity != Off
	for i, ignore := range s.Ignores {
		if !ignore.concerns(f) {
			continue
		}
		roots := slices.DeleteFunc(slices.Clone(f.Roots), ignore.covers)
		whole := ignore.coversPlace(f.Pos) || len(roots) == 0 && len(f.Roots) > 0
		s.used[i] = s.used[i] || whole || len(roots) < len(f.Roots)
		kept = kept && !whole
		f.Roots = roots
	}
	return f, kept
}

func (i Ignore) concerns(f Finding) bool {
	if i.AnyHost {
		f.Provider.Host = i.Provider.Host
	}
	return i.Rule == f.Rule && (i.Provider.IsZero() || i.Provider == f.Provider)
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
