package rules

import "fmt"

// DeprecatedProvider is the rule deprecated-provider.
var DeprecatedProvider = Rule{
	ID: "deprecated-provider", Severity: Notice, Repair: ByHand,
	Summary:  "The registry warns that a provider is archived or has moved.",
	provider: deprecatedProvider,
}

func deprecatedProvider(s subject) []Finding {
	warnings := s.Published.Warnings
	if len(warnings) == 0 || !s.Needed() {
		return nil
	}
	f := s.findingAt(s.Need.Requirements[0])
	f.Version, f.Message = s.Version, fmt.Sprintf("the registry has a warning about %s", s.Address.Short())
	for _, warning := range warnings {
		f.Details = append(f.Details, fmt.Sprintf("it says: %q", warning))
	}
	return []Finding{f}
}
