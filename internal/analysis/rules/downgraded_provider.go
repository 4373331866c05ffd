package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// DowngradedProvider is the rule downgraded-provider.
var DowngradedProvider = Rule{
	ID: "downgraded-provider", Severity: Warning, Repair: ByHand,
	Summary:  "A change locks a lower version than the base's.",
	OnChange: true,
	provider: downgradedProvider,
}

func downgradedProvider(s subject) (findings []Finding) {
	for i, was := range s.Base {
		isInUse := s.stays() || s.Fit == survey.Seeded
		if !isInUse || was.Version.IsZero() || s.Version.Compare(was.Version) >= 0 {
			continue
		}
		f := s.finding()
		f.Roots = s.Group.Dirs[i : i+1]
		f.Message = fmt.Sprintf("%s goes down from %s to %s", s.Address.Short(), was.Version, s.Version)
		f.Details = []string{"state that the higher version has written may not load; if that version was never applied, this is safe"}
		findings = append(findings, f)
	}
	return findings
}
