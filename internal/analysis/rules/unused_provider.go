package rules

import (
	"fmt"
)

// UnusedProvider is the rule unused-provider.
var UnusedProvider = Rule{
	ID: "unused-provider", Severity: Warning, Repair: ByPrune,
	Summary:  "The lock has an entry that the configuration does not need.",
	provider: unusedProvider,
}

func unusedProvider(s subject) []Finding {
	if s.Needed || !s.group.KnowsAllNeeds() {
		return nil
	}
	f := s.finding()
	f.Message = fmt.Sprintf("%s is locked, but the configuration does not need it", s.Address.Short())
	if _, twinIsNeeded := s.group.Need(s.Address.On(s.group.Engine.DefaultHost())); twinIsNeeded {
		f.Message = fmt.Sprintf("%s is locked, but %s does not use that registry", s.Address, s.group.Engine.Title())
	}
	f.Details = []string{"a read-only init fails unless the state still uses it; once it does not, `lock-guard fix --prune` drops it"}
	return []Finding{f}
}
