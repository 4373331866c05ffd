package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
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
	// commands holds, by the place of a finding, the command that leaves its version, without the roots.
	commands := map[int]string{}
	for _, group := range slices.Concat(r.Locks, r.Libraries) {
		for _, use := range usesIn(group) {
			f := use.finding()
			f.Effect.Identity = []string{use.source.String() + " " + use.version}
			if p, found := group.Provider(use.address); found {
				f.Version = versionInUse(&group, p, r)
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
			if ban.byVersion && !use.isNested && slices.ContainsFunc(group.Roots, survey.Root.IsJudged) {
				commands[len(findings)] = wayOut(use, f.Version, r.Policy)
			}
			findings = append(findings, f)
		}
	}
	return withRemedies(findings, commands)
}

// withRemedies gives a command just the roots that have the denied version, so that it moves no other.
func withRemedies(findings []Finding, commands map[int]string) []Finding {
	paths := map[string][]string{}
	for i, command := range commands {
		for _, root := range findings[i].Roots {
			paths[command] = append(paths[command], safetext.ShellPath(root))
		}
	}
	for i := range findings {
		remedy := "remove it, or change the policy"
		command, exists := commands[i]
		if exists {
			remedy = "to leave it, run `" + command + " " + strings.Join(slices.Compact(slices.Sorted(slices.Values(paths[command]))), " ") + "`"
		}
		findings[i].Details = append(findings[i].Details, "its host was not asked for it, and fix does not lock it; "+remedy)
	}
	return findings
}

// wayOut gives the command that leaves a denied version: within its major, unless all of that is denied.
func wayOut(u use, denied provider.Version, policy Policy) string {
	isAllowed := func(rest string) bool {
		v, _ := provider.ParseVersion(fmt.Sprint(denied.Major(), rest))
		_, forbidden := policy.Sources.forbids(cmp.Or(u.unmasked, u.source), v)
		return !forbidden
	}
	name := u.source.Short()
	if isAllowed(".0.0") || isAllowed(".9999.0") {
		name += fmt.Sprint("@", denied.Major())
	}
	return "lock-guard set " + safetext.ShellWord(name)
}

// versionInUse returns the version that a lock keeps for a provider. If it keeps none, and
// the policy forbids each that fits, it is the one that init selects.
func versionInUse(group *survey.LockGroup, p survey.Provider, r Input) provider.Version {
	if !p.LacksVersion() || group.Keeps(p) {
		return p.Version
	}
	versions := r.Audits.ListFor(group, p.Address).Versions()
	isChoice := func(v provider.Version) bool {
		_, forbidden := r.Policy.Sources.forbids(change.ProviderSource(p.Address), v)
		return p.Need.Constraints.Allows(v) && !forbidden
	}
	if slices.ContainsFunc(versions, isChoice) {
		return provider.Version{}
	}
	newest, _ := p.Need.Constraints.Newest(versions)
	return newest
}
