package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// MissingProvider is the rule missing-provider.
var MissingProvider = Rule{
	ID: "missing-provider", Severity: Error, Repair: ByFix, Act: permit.Choose,
	Summary:  "A provider that the root needs has no entry in its lock.",
	Kind:     Lack,
	provider: missingProvider,
}

func missingProvider(s subject) []Finding {
	lock := s.Group.Lock
	if !s.Needed() || !lock.Exists() || lock.Has(s.Address) || len(s.Group.Misplaced(s.Need)) > 0 {
		return nil
	}
	f := s.findingAt(s.Need.Requirements[0])
	f.Message = fmt.Sprintf("%s is needed here, but has no entry in the lock", s.Address.Short())
	f.Common.Many = "providers are needed, but have no entry in their lock"
	f.Details = append(f.Details, "a read-only init fails")
	if meant := s.Need.MistakenFor(s.Group.Needs); meant != nil {
		f = f.meaning(meant, s.Need.Requirements[0])
	}
	if !s.Group.CanChoose() {
		f.Details = append(f.Details, "the entry can be added once all modules can be read, or "+survey.AssumeCompleteHint)
	}
	return []Finding{f.failing(ReadOnlyInit).hiddenIf(s.unsatisfiable())}
}
