package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// run is the input of a rule that looks at all locks together.
type run struct {
	survey.Facts
	rule   Rule
	filter filter
	// whole says that the facts are those of the whole repository.
	whole bool
}

// apply applies the policy to a part of a finding, before the rule joins it with others.
func (r run) apply(part Finding) (Finding, bool) { return r.filter.apply(r.rule, part) }

// Check runs every rule, and returns the findings that the policy keeps, sorted by place.
// whole says that the facts are those of the whole repository.
func Check(facts survey.Facts, policy Policy, whole bool) []Finding {
	return check(list, facts, policy, whole)
}

// CompareLocks runs only the rules that compare locks, on groups of which nothing else was read.
func CompareLocks(groups []survey.LockGroup, policy Policy) []Finding {
	return check(slices.DeleteFunc(All(), func(r Rule) bool { return !r.ComparesLocks }), survey.Facts{Locks: groups}, policy, false)
}

func check(rules []Rule, facts survey.Facts, policy Policy, whole bool) []Finding {
	filter := policy.filter()
	var findings []Finding
	add := func(rule Rule, found []Finding) {
		for _, f := range found {
			if f, kept := filter.apply(rule, f); kept {
				findings = append(findings, f)
			}
		}
	}
	for _, group := range facts.Locks {
		checkGroup(rules, group, facts.Registry, add)
	}
	for _, rule := range rules {
		if rule.all != nil {
			add(rule, rule.all(run{facts, rule, filter, whole}))
		}
	}
	return joinByCause(findings)
}

func checkGroup(rules []Rule, group survey.LockGroup, registry survey.RegistryFacts, add func(Rule, []Finding)) {
	subjects, needs := subjectsOf(group, registry), obtainableNeeds(group)
	for _, rule := range rules {
		switch {
		case rule.lock != nil:
			add(rule, rule.lock(group))
		case rule.provider != nil:
			for _, s := range subjects {
				add(rule, rule.provider(s))
			}
		case rule.root != nil:
			for _, root := range group.Roots {
				add(rule, rule.root(root))
			}
		case rule.need != nil:
			for i, root := range group.Roots {
				for _, need := range needs[i] {
					add(rule, rule.need(root, need))
				}
			}
		}
	}
}

// obtainableNeeds lists for each root what it needs and can get. A root that was not read completely has none.
func obtainableNeeds(group survey.LockGroup) [][]survey.Need {
	needs := make([][]survey.Need, len(group.Roots))
	for i, root := range group.Roots {
		if root.Tree.Complete() {
			needs[i] = slices.DeleteFunc(root.Needs(), func(need survey.Need) bool { return isUnsatisfiable(group, need.Address) })
		}
	}
	return needs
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
