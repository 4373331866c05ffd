package rules

import (
	"cmp"
	"fmt"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/tf/provider"
)

// ForbiddenSource is the rule forbidden-source.
var ForbiddenSource = Rule{
	ID: "forbidden-source", Severity: Error, Repair: ByHand,
	Summary: "A provider or module is outside the allowed sources, or is denied.",
	all:     forbiddenSource,
}

func forbiddenSource(r run) (findings []Finding) {
	if r.Policy.Sources.IsZero() {
		return nil
	}
	for _, group := range r.Locks {
		versions := map[provider.Address]provider.Version{}
		for _, sel := range group.Selections {
			versions[sel.Address] = sel.Version
		}
		for _, use := range usesIn(group) {
			f := use.finding()
			if use.source.Kind == change.ProviderKind {
				f.Version = versions[f.Provider]
			}
			ban, forbidden := r.Policy.Sources.forbids(cmp.Or(use.unmasked, use.source), f.Version)
			if !forbidden {
				continue
			}
			name := use.source.Short()
			if ban.byVersion {
				name += " " + f.Version.String()
			}
			f.Message, f.Subject, f.unverified = fmt.Sprintf("the %s %s %s", use.source.Kind, name, ban.cause), name, true
			f.about = []string{use.source.String() + " " + use.version}
			f.Related = []Related{{Pos: ban.pos, Message: "the policy is set here"}}
			f.Details = append(f.Details, "its host was not asked for it, and fix does not lock it; remove it, or change the policy")
			findings = append(findings, f)
		}
	}
	return findings
}
