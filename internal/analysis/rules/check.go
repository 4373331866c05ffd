package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// Check runs every rule, and returns the findings that the policy lets through,
// sorted by place. Only a run over the whole repository, with every registry's
// answer, can tell that an ignore matches nothing.
func Check(facts survey.Facts, policy Policy, whole bool) []Finding {
	s := policy.filter()
	var findings []Finding
	add := func(found []Finding) {
		for _, f := range found {
			if f, kept := s.pass(f); kept {
				findings = append(findings, f)
			}
		}
	}
	for _, group := range facts.Locks {
		add(checkLock(group, facts.Registry))
	}
	for _, rule := range []func(survey.Facts) []Finding{ignoredLock, deadPin, Drift, writableInit} {
		add(rule(facts))
	}
	add(unreadModule(facts, s))
	gaps, allAnswered := unchecked(facts, s)
	add(gaps)
	if whole && allAnswered {
		add(s.unusedIgnores())
	}
	return joinByCause(findings)
}

func checkLock(group survey.LockGroup, registry survey.RegistryFacts) []Finding {
	findings := slices.Concat(invalidLock(group), missingLock(group), wrongRegistry(group))
	for _, root := range group.Roots {
		findings = slices.Concat(findings, invalidConfig(root), missingRequiredVersion(root))
		if !root.Tree.Complete() {
			continue
		}
		for _, need := range root.Needs() {
			if !isUnsatisfiable(group, need.Address) {
				findings = slices.Concat(findings, unpinnedProvider(root, need), floorOnlyProvider(root, need))
			}
		}
	}
	for _, selection := range group.Selections {
		s := subject{group: group, Selection: selection, registry: registry, errs: registry.Errors(group, selection)}
		s.need, _ = group.Need(selection.Address)
		findings = slices.Concat(findings, untrustedPackage(s), unknownProvider(s), conflictingConstraints(s),
			missingProvider(s), versionMismatch(s), unusedProvider(s))
		findings = append(findings, checkHashes(s)...)
	}
	return findings
}

func checkHashes(s subject) []Finding {
	if !s.HasHashes() || s.Entry.Conflicted || s.untrusted() || s.unknown() {
		return nil
	}
	audit := s.registry.Audit(s.group, s.Selection)
	// An entry with an unknown hash is left alone, and one elsewhere that seeds a new lock need only be true.
	if len(audit.Unknown) > 0 || s.Origin == survey.Seeded {
		return unknownHash(s, audit)
	}
	return slices.Concat(missingPlatform(s, audit), missingChecksums(s, audit), unavailablePlatform(s, audit))
}

// joinByCause makes one finding of those that differ only in their roots.
func joinByCause(findings []Finding) []Finding {
	type cause struct {
		rule             ID
		file             string
		line             int
		message, subject string
	}
	var joined []Finding
	places := map[cause]int{}
	for _, f := range findings {
		key := cause{f.Rule, f.Pos.File, f.Pos.Line, f.Message, f.Provider.String() + f.Subject}
		i, seen := places[key]
		if !seen {
			places[key] = len(joined)
			f.Roots = slices.Clone(f.Roots)
			joined = append(joined, f)
			continue
		}
		joined[i].Roots = append(joined[i].Roots, f.Roots...)
		joined[i].Severity = max(joined[i].Severity, f.Severity)
	}
	for i := range joined {
		slices.Sort(joined[i].Roots)
		joined[i].Roots = slices.Compact(joined[i].Roots)
	}
	slices.SortFunc(joined, ByPlace)
	return joined
}
