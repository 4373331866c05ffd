package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// FloorOnlyProvider is the rule floor-only-provider.
var FloorOnlyProvider = Rule{
	ID: "floor-only-provider", Severity: Warning, Repair: ByPin, Act: permit.Constrain,
	Summary: "A root's constraints on a provider have no ceiling.",
	Kind:    Lack,
	need:    floorOnlyProvider,
}

func floorOnlyProvider(root survey.Root, need survey.Need) []Finding {
	if need.Constraints.IsZero() || need.Constraints.HasCeiling() {
		return nil
	}
	floor := slices.IndexFunc(need.Requirements, func(r *module.Requirement) bool { return !r.Constraints.IsZero() })
	f := pinFinding(root, need, need.Requirements[floor])
	f.Message = fmt.Sprintf("%s has no ceiling: %q", need.Address.Short(), need.Constraints)
	f.Common.Many = "constraints on a provider have no ceiling"
	return []Finding{f}
}
