package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// ForbiddenSource is the rule forbidden-source.
var ForbiddenSource = Rule{
	ID: "forbidden-source", Severity: Error, Repair: ByHand,
	Summary: "A provider or module is outside the allowed sources, or is denied.",
	all:     forbiddenSource,
}

func forbiddenSource(r Input) (findings []Finding) {
	if r.Policy.Sources.IsZero() {
		return nil
	}
	for _, group := range slices.Concat(r.Locks, r.Libraries) {
		for _, use := range usesIn(group) {
			f := use.finding()
			f.Effect.Identity = []string{use.source.String() + " " + use.version}
			if p, found := group.Provider(use.address); found {
				f.Version = versionInUse(&group, p, r.Moves)
				f.Effect.Identity = wholeOf(&group, p)
			}
			ban, forbidden := r.Policy.Sources.forbids(cmp.Or(use.unmasked, use.source), f.Version)
			if !forbidden {
				continue
			}
			name := use.source.Short()
			if ban.byVersion {
				name += " " + f.Version.String()
			}
			f.Message, f.Subject = fmt.Sprintf("the %s %s %s", use.source.Kind, name, ban.cause), name
			f.Related = []Related{{Pos: ban.pos, Message: "the policy is set here"}}
			f.Details = append(f.Details, "its host was not asked for it, and fix does not lock it; remove it, or change the policy")
			findings = append(findings, f)
		}
	}
	return findings
}

// versionInUse returns the version that a lock keeps for a provider, or else the one that fix would give it.
func versionInUse(group *survey.LockGroup, p survey.Provider, moves choose.Moves) provider.Version {
	if p.LacksVersion() && !group.Keeps(p) {
		return moves.Of(group, p.Address).To
	}
	return p.Version
}
