package rules

import (
	"cmp"
	"fmt"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// UnknownProvider is the rule unknown-provider.
var UnknownProvider = Rule{
	ID: "unknown-provider", Severity: Error, Repair: ByHand,
	Summary:  "The registry has no such provider or version.",
	provider: unknownProvider,
}

func unknownProvider(s subject) []Finding {
	// An entry that nothing needs is to be dropped, whatever the registry says of it.
	if s.Fit == survey.Unneeded && s.Group.KnowsAllNeeds() {
		return nil
	}
	var findings []Finding
	for _, failed := range s.errs {
		// An entry that does not fit is to be dropped too, unless the change adds to it.
		isOutgoing := s.HasEntry() && !s.stays() && s.Fit != survey.Seeded && failed.Release == s.Release()
		switch {
		case !failed.IsAbsent():
		case failed.Release.Version.IsZero():
			findings = append(findings, noSuchProvider(s, failed.Err)...)
		case !isOutgoing || len(s.AddedHashes()) > 0:
			f := s.finding().failing(Init)
			f.Version, f.Effect.Identity = failed.Release.Version, wholeOf(s.Group, s.Provider)
			f.Message = fmt.Sprintf("%s does not have %s", failed.Err.Host, failed.Release)
			ifWithdrawn := "if the version was withdrawn, `lock-guard fix --upgrade-provider " + safetext.ShellWord(s.Address.Short()) + "` takes the newest that fits"
			if s.Group.Migrates(s.Provider) {
				ifWithdrawn = "if that registry has a later version, `lock-guard fix --upgrade` takes it"
			}
			f.Details = lines("init fails; "+ifWithdrawn, keepHostAdvice(s))
			findings = append(findings, f)
		}
	}
	return findings
}

// noSuchProvider gives a finding for each module that names the provider, as each must change. It concerns the roots that load the module.
func noSuchProvider(s subject, hostErr *provider.Error) []Finding {
	var findings []Finding
	rootOf := map[*module.Requirement]string{}
	for _, root := range s.Group.Roots {
		for i := range root.Tree.Requirements {
			rootOf[&root.Tree.Requirements[i]] = root.Path
		}
	}
	var namesakes memo.Map[string, *module.Requirement]
	for _, requirement := range s.Need.Requirements {
		f := s.findingAt(requirement).failing(Init)
		f.Roots, f.Effect.Identity = []string{rootOf[requirement]}, wholeOf(s.Group, s.Provider)
		f.Message = fmt.Sprintf("%s does not have the provider %s", hostErr.Host, s.Address.Short())
		if requirement.ImpliedBy != "" {
			f.Message += ", which " + requirement.ImpliedBy + " implies"
		}
		if meant := namesakes.Get(requirement.Name, func() *module.Requirement { return survey.Namesake(s.Group.Needs, requirement) }); meant != nil {
			f = f.meaning(meant, requirement)
		} else {
			f.Details = append(f.Details, lines("init fails; "+cmp.Or(keepHostAdvice(s), "give the provider's source in this module's required_providers"), hostErr.Hint)...)
		}
		findings = append(findings, f)
	}
	return findings
}

// meaning adds the declaration that a module's requirement was probably meant to share, and how to do so.
func (f Finding) meaning(meant, requirement *module.Requirement) Finding {
	f.Related = append(f.Related, Related{Pos: meant.Pos, Message: fmt.Sprintf("declares %s, but a module inherits no declaration", meant.Address.Short())})
	f.Details = append(f.Details, fmt.Sprintf("add `%s = { source = %q }` to the required_providers of %s", requirement.Name, meant.Address.Short(), moduleOf(requirement)))
	f.Common.Remedy = meant.Address.String()
	return f
}

func moduleOf(requirement *module.Requirement) string {
	if len(requirement.Chain) == 0 {
		return "the root"
	}
	return fmt.Sprintf("module %q", requirement.Chain[len(requirement.Chain)-1].Name)
}
