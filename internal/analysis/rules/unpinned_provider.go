package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// UnpinnedProvider is the rule unpinned-provider.
var UnpinnedProvider = Rule{
	ID: "unpinned-provider", Severity: Warning, Repair: ByPin, Act: permit.Constrain,
	Summary: "No module of a root constrains a provider's version.",
	Kind:    Lack,
	need:    unpinnedProvider,
}

func unpinnedProvider(root survey.Root, need survey.Need) []Finding {
	if !need.Constraints.IsZero() {
		return nil
	}
	f := pinFinding(root, need, need.Requirements[0])
	f.Message = fmt.Sprintf("%s has no version constraint", need.Address.Short())
	if implied := need.Requirements[0].ImpliedBy; implied != "" {
		f.Message = fmt.Sprintf("%s is only implied, by %s, and has no version constraint", need.Address.Short(), implied)
	}
	f.Common.Many = "uses of a provider have no version constraint"
	return []Finding{f}
}

const pinByHand = `give it a constraint such as "~> MAJOR.MINOR"`

// pinFinding starts a finding on the root's own line that brings in a
// provider, since a pin belongs in the root. It shows the way to cause.
func pinFinding(root survey.Root, need survey.Need, cause *module.Requirement) Finding {
	f := Finding{Severity: limitFor(root), Roots: []string{root.Path}, Provider: need.Address, Pos: entrance(need.Requirements[0])}
	switch {
	case cause.Remote != "":
		f.Details = origin(cause)
	case len(cause.Chain) > 0:
		f.Related = []Related{{Pos: cause.Pos, Message: "required here, through " + Chain(cause.Chain)}}
	}
	if meant := need.MistakenFor(root.Needs()); meant != nil {
		return f.meaning(meant, cause)
	}
	advice := "an upgrade may take any major version; `lock-guard fix --pin` writes a ceiling into the root"
	if root.Module.Source != nil || root.Probable {
		advice = "an upgrade may take any major version; " + pinByHand
	}
	f.Details, f.Common.Remedy = append(f.Details, advice), advice
	return f
}

// entrance is the line of the root module through which a requirement comes in.
func entrance(requirement *module.Requirement) syntax.Pos {
	if len(requirement.Chain) > 0 {
		return requirement.Chain[0].Pos
	}
	return requirement.Pos
}
