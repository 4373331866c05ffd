package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// UnusedProvider is the rule unused-provider.
var UnusedProvider = Rule{
	ID: "unused-provider", Severity: Warning, Repair: ByPrune,
	Summary:           "The lock has an entry that the configuration does not need.",
	NeedsReadableRoot: true,
	provider:          unusedProvider,
}

// unusedProvider reports each root that does not need an entry. Where roots share a lock, another one may.
func unusedProvider(s subject) []Finding {
	needs := make(map[string]bool, len(s.need.Roots))
	for _, root := range s.need.Roots {
		needs[root] = true
	}
	var roots []string
	for _, root := range s.group.Roots {
		if root.Tree.Complete() && !needs[root.Path] {
			roots = append(roots, root.Path)
		}
	}
	entries := s.group.Lock.Find(s.Address)
	if len(roots) == 0 || len(entries) == 0 || !s.Needed && s.Origin != survey.Locked {
		return nil
	}
	f := s.finding()
	f.Message = fmt.Sprintf("%s is locked, but the configuration does not need it", s.Address.Short())
	if _, twinIsNeeded := s.group.Need(s.Address.On(s.group.Engine.DefaultHost())); twinIsNeeded && !s.Needed {
		f.Message = fmt.Sprintf("%s is locked, but %s does not use that registry", s.Address, s.group.Engine.Title())
	}
	f.Details = []string{"a read-only init fails unless the state still uses it; once it does not, `lock-guard fix --prune` drops it"}
	if s.Needed || !s.group.KnowsAllNeeds() {
		f.Roots, f.Pos = roots, s.group.Lock.At(entries[0].Line)
		f.Details = []string{"a read-only init fails there; the lock is shared, so fix keeps the entry: give the root a lock of its own, or require the provider in it"}
	}
	return []Finding{f}
}
