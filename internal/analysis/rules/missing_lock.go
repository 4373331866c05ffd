package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
)

// MissingLock is the rule missing-lock.
var MissingLock = Rule{
	ID: "missing-lock", Severity: Error, Repair: ByFix, Act: permit.Choose,
	Summary: "A root needs providers and has no lock.",
	Kind:    Lack,
	lock:    missingLock,
}

func missingLock(group *survey.LockGroup) (findings []Finding) {
	for root := range group.CountedRoots() {
		if group.Lock.Exists() || len(root.Tree.Requirements) == 0 {
			continue
		}
		f := Finding{
			Severity: limitFor(root), Roots: []string{root.Path}, Pos: root.Tree.Anchor,
			Message: fmt.Sprintf("%s has no lock%s", folderName(root.Path), providersOf(root)),
			Common:  Common{"roots have no lock", missingLockAdvice(root)}, Details: []string{missingLockAdvice(root)},
		}
		f = f.failing(ReadOnlyInit).hiddenIf(root.KeptOut())
		if isSeedRefused(group, root) {
			f = f.failing(Init)
			f.Details = append(f.Details, "init fails on the lock that comes with its source, in "+group.Seed.Path)
		}
		findings = append(findings, f)
	}
	return findings
}

// isSeedRefused reports whether a wrapper gives the engine a lock that is invalid, or that has a version which does not fit.
func isSeedRefused(group *survey.LockGroup, root survey.Root) bool {
	isMismatched := func(p survey.Provider) bool { return p.Fit == survey.Unlocked && group.Seed.Has(p.Address) }
	isGiven := root.SeedServes || group.Seed.Kind == survey.Shipped
	return isGiven && (len(group.Seed.Problems) > 0 || slices.ContainsFunc(group.Providers, isMismatched))
}

func providersOf(root survey.Root) string {
	var names []string
	for _, need := range root.Needs() {
		names = append(names, need.Address.Short())
	}
	if len(names) == 0 {
		return ""
	}
	return " for " + safetext.List(names, 3)
}

func missingLockAdvice(root survey.Root) string {
	switch {
	case root.Probable:
		return "it may be an example or a module; if it is applied, name it in `lock-guard fix PATH` or set root = true for it in .lock-guard.hcl"
	case root.NoNewLock != "":
		return "every init selects the newest versions; " + root.NoNewLock
	case root.Basis == discover.Undecided:
		return "every init selects the newest versions; " + survey.EngineHint
	case root.HidesNeeds():
		return "every init selects the newest versions; a lock can be made once all of its modules can be read, or " + survey.AssumeCompleteHint
	}
	return "every init selects the newest versions, and a read-only init fails"
}
