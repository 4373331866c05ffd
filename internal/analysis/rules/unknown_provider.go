package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// UnknownProvider is the rule unknown-provider.
var UnknownProvider = Rule{
	ID: "unknown-provider", Severity: Error, Repair: ByHand,
	Summary:        "The registry has no such provider or version.",
	AuditsReplaced: true,
	provider:       unknownProvider,
}

func unknownProvider(s subject) []Finding {
	// An entry that nothing needs is to be dropped, whatever the registry says of it.
	// So is one that does not fit, unless the change adds to it.
	if !s.Needed && !s.replaced && s.group.KnowsAllNeeds() || s.replaced && !s.GainsHashes() {
		return nil
	}
	var findings []Finding
	for _, failed := range s.errs {
		switch {
		case failed.Err.Kind != provider.NotFound || failed.Platform != provider.Platform{}:
		case failed.Release.Version.IsZero():
			findings = append(findings, noSuchProvider(s, failed.Err)...)
		default:
			f := s.finding()
			f.Version, f.unverified = failed.Release.Version, true
			f.Message = fmt.Sprintf("%s does not have %s", failed.Err.Host, failed.Release)
			f.Details = []string{"init fails; if the version was withdrawn, `lock-guard fix --upgrade-provider " + safetext.ShellWord(s.Address.Short()) + "` takes the newest that fits"}
			findings = append(findings, f)
		}
	}
	return findings
}

// noSuchProvider gives a finding for each module that names the provider, as each must change. It concerns the roots that load the module.
func noSuchProvider(s subject, hostErr *provider.Error) []Finding {
	var findings []Finding
	rootOf := map[*module.Requirement]string{}
	for _, root := range s.group.Roots {
		for i := range root.Tree.Requirements {
			rootOf[&root.Tree.Requirements[i]] = root.Path
		}
	}
	var namesakes memo.Map[string, *module.Requirement]
	for _, requirement := range s.need.Requirements {
		f := s.findingAt(requirement)
		f.Roots, f.unverified = []string{rootOf[requirement]}, true
		f.Message = fmt.Sprintf("%s does not have the provider %s", hostErr.Host, s.Address.Short())
		if requirement.ImpliedBy != "" {
			f.Message += ", which " + requirement.ImpliedBy + " implies"
		}
		if meant := namesakes.Get(requirement.Name, func() *module.Requirement { return namesake(s, requirement.Name) }); meant != nil {
			f.Related = []Related{{Pos: meant.Pos, Message: fmt.Sprintf("declares %s, but a module inherits no declaration", meant.Address.Short())}}
			f.Details = append(f.Details, fmt.Sprintf("add `%s = { source = %q }` to this module's required_providers", requirement.Name, meant.Address.Short()))
		} else {
			f.Details = append(f.Details, lines("init fails; give the provider's source in this module's required_providers", hostErr.Hint)...)
		}
		findings = append(findings, f)
	}
	return findings
}

// namesake finds another module's declaration of the provider that a local name probably means, or nil.
func namesake(s subject, name string) *module.Requirement {
	for _, need := range s.group.Needs {
		i := slices.IndexFunc(need.Requirements, func(other *module.Requirement) bool {
			return other.Address != s.Address && other.ImpliedBy == "" && (other.Name == name || other.Address.Type == s.Address.Type)
		})
		if i >= 0 {
			return need.Requirements[i]
		}
	}
	return nil
}
