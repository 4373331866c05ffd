package rules

import (
	"context"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// Facts is everything that the rules may know of one side of a change.
type Facts struct {
	survey.Facts
	Audits audit.Result
	Moves  choose.Moves
	// BrokenCalls are among those that a change, or set, moves.
	BrokenCalls []change.BrokenCall
}

// Gaps lists what the facts leave unknown.
func (f Facts) Gaps() gap.List {
	return slices.Concat(gap.InFiles(f.Facts), gap.InProviders(f.Locks, f.Audits, f.Moves), gap.InSums(f.Facts))
}

// Base is what the rules about a change know of the state before it.
type Base struct {
	change.Base
	// Loosened lists the ways in which the change relaxes the settings in SettingsFile.
	Loosened     []string
	SettingsFile string
}

// Input is all that the rules are run on.
type Input struct {
	Facts
	// Gaps are those of the facts and of the run.
	Gaps   gap.List
	Policy Policy
	// Base is nil unless a change is checked.
	Base *Base
}

// Check runs every rule. The findings are not yet joined or held against the policy, and each has a severity only
// if that is lower than its rule's. Once ctx ends, they are only some of those that there are.
func Check(ctx context.Context, in Input) (findings []Finding) {
	rules := slices.DeleteFunc(All(), func(r Rule) bool { return r.OnChange && in.Base == nil })
	for i := range in.Locks {
		if ctx.Err() != nil {
			return findings
		}
		findings = checkGroup(findings, rules, &in.Locks[i], in.Facts)
	}
	for _, rule := range rules {
		if rule.all != nil && ctx.Err() == nil {
			findings = add(findings, rule, rule.all(in))
		}
	}
	return findings
}

// AcrossLocks runs the rules that compare roots on every lock, checked or not. A change to one root can
// bring such a finding to light in another, where the base had it all along.
func AcrossLocks(facts survey.Facts) []Finding {
	in := Input{Facts: Facts{Facts: survey.Facts{Locks: slices.Concat(facts.Locks, facts.Unaffected), Followed: facts.Followed}}}
	return add(add(nil, UntestedVersion, untestedVersion(in)), VersionDrift, versionDrift(in))
}

func add(findings []Finding, rule Rule, found []Finding) []Finding {
	for _, f := range found {
		f.Rule = rule.ID
		findings = append(findings, f)
	}
	return findings
}

func checkGroup(findings []Finding, rules []Rule, group *survey.LockGroup, facts Facts) []Finding {
	subjects, first := subjectsOf(group, facts), len(findings)
	for _, rule := range rules {
		if rule.lock != nil {
			findings = add(findings, rule, rule.lock(group))
		}
		for _, s := range subjects {
			if rule.provider != nil {
				findings = add(findings, rule, rule.provider(s))
			}
		}
	}
	for root := range group.CountedRoots() {
		findings = checkRoot(findings, rules, root, subjects)
	}
	for i, f := range findings[first:] {
		rule := f.Rule.Rule()
		if group.IsDoubtful() && rule.Kind != Alarm {
			f.Severity = Notice
		}
		edit := permit.Edit{Act: rule.Act, Group: group, Provider: f.Provider}
		f.Details = append(slices.Clip(f.Details), aboutRepair(edit, facts.Audits.Permit, subjects)...)
		findings[first+i] = f
	}
	return findings
}

func checkRoot(findings []Finding, rules []Rule, root survey.Root, subjects []subject) []Finding {
	var needs []survey.Need
	if root.Complete() {
		needs = root.Needs()
	}
	for _, rule := range rules {
		if rule.root != nil {
			findings = add(findings, rule, rule.root(root))
		}
		for i := 0; rule.need != nil && i < len(needs); i++ {
			isMoot := func(s subject) bool { return s.Address == needs[i].Address && s.unsatisfiable() }
			for _, f := range rule.need(root, needs[i]) {
				findings = add(findings, rule, []Finding{f.hiddenIf(slices.ContainsFunc(subjects, isMoot))})
			}
		}
	}
	return findings
}
