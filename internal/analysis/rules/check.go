package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// Checker runs the rules.
type Checker struct {
	Policy Policy
	// Whole says that the facts are those of the whole repository.
	Whole bool
	// Base is nil unless a change is checked.
	Base *Base
	// Stopped may be nil. Once it reports true, no further rule is run, and the findings are only some of those that there are.
	Stopped func() bool
}

// IsStopped reports whether the work must end.
func (c Checker) IsStopped() bool { return c.Stopped != nil && c.Stopped() }

// Base is what the rules know of the state before a change.
type Base struct {
	change.Base
	Policy Policy
	// Loosened lists the ways in which the change relaxes the settings in SettingsFile.
	Loosened     []string
	SettingsFile string
}

// run is the input of a rule that looks at all locks together.
type run struct {
	survey.Facts
	Checker
	rule   Rule
	filter filter
	// onChange lists the rules that run only on a change.
	onChange []ID
}

// apply applies the policy to a part of a finding, before the rule joins it with others.
func (r run) apply(part Finding) (Finding, bool) { return r.filter.apply(r.rule, part) }

// Check runs every rule, and returns the findings that the policy keeps, sorted by place.
func (c Checker) Check(facts survey.Facts) []Finding {
	return joinByCause(slices.DeleteFunc(c.run(list, facts), func(f Finding) bool { return f.hidden }))
}

func (c Checker) run(rules []Rule, facts survey.Facts) []Finding {
	filter := c.Policy.filter()
	filter.comparing = facts.Registry.Comparing
	underBase := filter
	if c.Base != nil {
		underBase = c.Base.Policy.filter()
	}
	var findings []Finding
	add := func(rule Rule, found []Finding) {
		deciding := filter
		if rule.UnderBasePolicy {
			deciding = underBase
		}
		for _, f := range found {
			if f, kept := deciding.apply(rule, f); kept {
				findings = append(findings, f)
			}
		}
	}
	var onChange []ID
	for _, rule := range rules {
		if rule.OnChange {
			onChange = append(onChange, rule.ID)
		}
	}
	rules = slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return r.OnChange && c.Base == nil })
	for _, group := range facts.Locks {
		if c.IsStopped() {
			break
		}
		checkGroup(rules, group, facts.Registry, add)
	}
	for _, rule := range rules {
		if rule.all != nil && !c.IsStopped() {
			add(rule, rule.all(run{facts, c, rule, filter, onChange}))
		}
	}
	return findings
}

func checkGroup(rules []Rule, group survey.LockGroup, registry survey.RegistryFacts, add func(Rule, []Finding)) {
	subjects, needs := subjectsOf(group, registry), completeNeeds(group)
	for _, rule := range rules {
		switch {
		case rule.lock != nil:
			add(rule, rule.lock(group))
		case rule.provider != nil:
			for _, s := range subjects {
				if !s.replaced || rule.AuditsReplaced {
					add(rule, rule.provider(s))
				}
			}
		case rule.root != nil:
			for _, root := range group.Roots {
				add(rule, rule.root(root))
			}
		case rule.need != nil:
			for i, root := range group.Roots {
				for _, need := range needs[i] {
					add(rule, hideIf(isUnsatisfiable(group, need.Address), rule.need(root, need)...))
				}
			}
		}
	}
}

// completeNeeds lists for each root what it needs. A root that was not read completely has none.
func completeNeeds(group survey.LockGroup) [][]survey.Need {
	needs := make([][]survey.Need, len(group.Roots))
	for i, root := range group.Roots {
		if root.Tree.Complete() {
			needs[i] = root.Needs()
		}
	}
	return needs
}

func hideIf(hidden bool, findings ...Finding) []Finding {
	for i := range findings {
		findings[i].hidden = hidden
	}
	return findings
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
			f.Roots, f.claims = slices.Clone(f.Roots), slices.Clip(f.claims)
			joined = append(joined, f)
			continue
		}
		joined[i].Roots = append(joined[i].Roots, f.Roots...)
		joined[i].claims = append(joined[i].claims, f.claims...)
		joined[i].Severity = max(joined[i].Severity, f.Severity)
	}
	for i := range joined {
		slices.Sort(joined[i].Roots)
		joined[i].Roots = slices.Compact(joined[i].Roots)
	}
	slices.SortFunc(joined, ByPlace)
	return joined
}
