// Package verdict decides what a run comes to. It is pure: the same facts give the same verdict.
//
// The rules explain one side of a change. What their findings say about a folder, taken together, is its State: which
// steps fail on which platforms, and how far each entry can be trusted. A change passes because the state of each
// folder that it reaches is no worse than at the base, and because all that it brings in was checked. The user's policy
// applies only after that, so no exception can hide that a state has become worse. A full run has no base, and all
// that it finds is new.
package verdict

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// Settings is what the user has decided about findings, on one side of a change.
type Settings struct {
	Policy rules.Policy
	FailOn rules.Severity
}

// Base is the side before a change. Its folders have the paths that the change gives them.
type Base struct {
	rules.Base
	Facts    rules.Facts
	Settings Settings
	// Dropped holds the folders that the change's own settings take out of the check. Only their alarms count.
	Dropped map[string]bool
	// OtherParents holds, for each further parent of a merge, what is new beside that one.
	OtherParents []rules.KeySet
}

// Judge gives verdicts on the head of a change: as it was found, and as it would be once repaired.
type Judge struct {
	Settings Settings
	// Base is nil for a full run.
	Base *Base
	// Whole says that the facts are those of the whole repository.
	Whole bool
	// Gaps are those of the run itself.
	Gaps gap.List
}

// Verdict is what a run comes to. Whoever adds to its Gaps or Setbacks changes its Code and its Review too.
type Verdict struct {
	Facts rules.Facts
	// Findings are those that the policy keeps, joined by cause and sorted by place.
	Findings []rules.Finding
	// New holds all that the change brings. It is nil for a full run.
	New  rules.KeySet
	Gaps gap.List
	// Summary is what the change does to the dependencies.
	change.Summary
	// Edits are what the change does to its files. They matter only if a dependency changes.
	Edits []change.Edit
	// Held are the providers that do not get the version that they need or are asked to take.
	Held     []plan.Held
	Setbacks []Setback
	// FailOn is the head's threshold, and AlarmsFailOn the stricter of the base's and the head's.
	FailOn, AlarmsFailOn rules.Severity
	// Base is nil for a full run.
	Base *Base
}

// Of judges the facts of the head. Once ctx ends, the findings are only some of those that there are.
func (j Judge) Of(ctx context.Context, facts rules.Facts) Verdict {
	v, head := j.describe(facts)
	input := rules.Input{Facts: facts, Gaps: v.Gaps, Policy: j.Settings.Policy}
	earlier := j.Settings
	if j.Base != nil {
		input.Base, earlier = &j.Base.Base, j.Base.Settings
	}
	findings := standAlone(rules.Check(ctx, input))
	if j.Base != nil {
		v.New = j.compareWithBase(ctx, findings, head)
	}
	if unverified := v.AddedHashes - v.VerifiedHashes; unverified > 0 && v.Gaps.Complete() {
		v.Gaps = gap.List{gap.OfRun(gap.Other, gap.ByUser, english.Plural(unverified, "added hash", "")+" could not be verified")}
	}
	v.Findings = j.applyPolicy(findings, earlier.Policy, v.Gaps)
	v.FailOn, v.AlarmsFailOn = j.Settings.FailOn, stricter(j.Settings.FailOn, earlier.FailOn)
	return v
}

// Describe says only what the change does to the dependencies, and what is unknown about that.
func (j Judge) Describe(facts rules.Facts) Verdict {
	v, _ := j.describe(facts)
	return v
}

func (j Judge) describe(facts rules.Facts) (Verdict, change.Inventory) {
	v := Verdict{Facts: facts, Base: j.Base, Gaps: slices.Concat(j.Gaps, facts.Gaps())}
	if j.Base == nil {
		return v, nil
	}
	head := change.InventoryOf(facts.Facts)
	v.Summary = change.Compare(j.Base.Base.Base, head, facts.Facts, facts.Audits)
	v.Gaps = slices.Concat(v.Gaps, gap.InLibraries(facts.Facts, j.Base.Inventory, head), gapsOfChange(v))
	return v, head
}

// Grounds returns the repairs that the findings call for.
func (v Verdict) Grounds() permit.Grounds { return rules.Grounds(v.Findings, v.New) }

// Compared reports whether the run had a base.
func (v Verdict) Compared() bool { return v.Base != nil }

// gapsOfChange lists what is unknown about the base, and about what the change brings.
func gapsOfChange(v Verdict) (gaps gap.List) {
	for _, g := range gap.InFiles(v.Base.Facts.Facts) {
		g.AtBase = true
		gaps = append(gaps, g)
	}
	if !v.Base.Sums.Readable() {
		gaps = append(gaps, gap.OfRun(gap.Other, gap.ByUser, "the base's "+sumfile.Name+" could not be read"))
	}
	for _, group := range v.Facts.Locks {
		for root := range group.CountedRoots() {
			if group.WantsLock() && !group.Untouched {
				gaps = append(gaps, gap.Gap{Kind: gap.Lockless, Folders: []string{root.Path}, Subject: root.Path})
			}
		}
	}
	return gaps
}
