package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// UnusedProvider is the rule unused-provider.
var UnusedProvider = Rule{
	ID: "unused-provider", Severity: Warning, Repair: ByPrune, Act: permit.Drop,
	Summary:  "The lock has an entry that the configuration does not need.",
	Kind:     Lack,
	provider: unusedProvider,
}

// unusedProvider reports each root that does not need an entry. Where roots share a lock, another one may.
// It counts no step as failing, since that depends on the state, which we do not read.
func unusedProvider(s subject) []Finding {
	needs := make(map[string]bool, len(s.Need.Roots))
	for _, root := range s.Need.Roots {
		needs[root] = true
	}
	var roots []string
	for _, root := range s.Group.Roots {
		if root.Complete() && !needs[root.Path] {
			roots = append(roots, root.Path)
		}
	}
	entries := s.Group.Lock.Find(s.Address)
	if len(roots) == 0 || len(entries) == 0 || s.Fit == survey.Misplaced {
		return nil
	}
	f := s.finding()
	f.Message = fmt.Sprintf("%s is locked, but the configuration does not need it", s.Address.Short())
	if _, twinIsNeeded := s.Group.Need(s.Address.On(s.Group.Engine.DefaultHost())); twinIsNeeded && !s.Needed() {
		f.Message = fmt.Sprintf("%s is locked, but %s does not use that registry", s.Address, s.Group.Engine.Title())
	}
	f.Details = []string{"a read-only init fails unless the state still uses it; once it does not, `lock-guard fix --prune` drops it"}
	if s.Needed() || !s.Group.KnowsAllNeeds() {
		f.Roots, f.Pos = roots, s.Group.Lock.At(entries[0].Line)
		f.Details = []string{"a read-only init fails there; the lock is shared, so fix keeps the entry: give the root a lock of its own, or require the provider in it"}
	}
	f.Common = Common{"entries are not needed", f.Details[0]}
	return []Finding{f}
}
