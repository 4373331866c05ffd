package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// ConflictingConstraints is the rule conflicting-constraints.
var ConflictingConstraints = Rule{
	ID: "conflicting-constraints", Severity: Error, Repair: ByHand,
	Summary:  "No version of a provider, or of the engine, meets all of a root's constraints.",
	Kind:     Lack,
	provider: conflictingConstraints,
	lock:     conflictingEngineConstraints,
}

func conflictingEngineConstraints(group *survey.LockGroup) (findings []Finding) {
	for _, root := range group.Roots {
		conflict := root.EngineConflict()
		if len(conflict) == 0 {
			continue
		}
		var texts []string
		for _, need := range conflict {
			text := fmt.Sprintf("%q", need.Constraint)
			if !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
		f := engineFinding(root, conflict)
		f.Message = fmt.Sprintf("no version of %s fits %s", root.Engine.Title(), strings.Join(texts, " and "))
		f.Details = append(f.Details, "init fails; loosen a constraint, or take a version of the module that fits")
		findings = append(findings, f.failing(Init))
	}
	return findings
}

func conflictingConstraints(s subject) []Finding {
	if !s.Conflict {
		return nil
	}
	constrained := slices.DeleteFunc(slices.Clone(s.Need.Requirements), func(r *module.Requirement) bool { return r.Constraints.IsZero() })
	if len(constrained) == 0 {
		f := s.findingAt(s.Need.Requirements[0])
		f.Message = fmt.Sprintf("%s has no release that is not a prerelease", s.Address.Short())
		f.Details = append(f.Details, "name a prerelease exactly in its version constraint")
		return []Finding{f.failing(Init)}
	}
	f := s.findingAt(constrained[0])
	f.Message = fmt.Sprintf("no published version of %s fits %q", s.Address.Short(), s.Need.Constraints)
	f.Related = asking(constrained[1:])
	if len(s.Group.LocalPackages(s.Address)) > 0 {
		f.Message = fmt.Sprintf("no version of %s in %s fits %q", s.Address.Short(), mirror.PluginDir, s.Need.Constraints)
		f.Details = append(f.Details, "init fails: it does not ask the registry for a provider that has any package there; add a version that fits, or delete the packages")
	} else if newest, found := (provider.Constraints{}).Newest(s.audits.Lists[s.Address].Versions()); found {
		f.Details = append(f.Details, fmt.Sprintf("init fails; loosen a constraint (the newest release is %s)", newest))
	}
	return []Finding{f.failing(Init)}
}

// asking cites some requirements with their constraints.
func asking(requirements []*module.Requirement) (related []Related) {
	for _, requirement := range requirements {
		related = append(related, asksFor(requirement.Pos, requirement.Remote, requirement.Constraints))
	}
	return related
}

// asksFor cites a constraint. remote is its place in a remote module, if it has one.
func asksFor(pos syntax.Pos, remote string, constraint fmt.Stringer) Related {
	return Related{Pos: pos, Message: strings.TrimSpace(fmt.Sprintf("%s asks for %q", remote, constraint))}
}
