package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
)

// MissingLock is the rule missing-lock.
var MissingLock = Rule{
	ID: "missing-lock", Severity: Error, Repair: ByFix,
	Summary:           "A root needs providers and has no lock.",
	NeedsReadableRoot: true,
	root:              missingLock,
}

func missingLock(root survey.Root) []Finding {
	if !root.WantsLock() {
		return nil
	}
	return []Finding{{
		Severity: limitFor(root), Roots: []string{root.Path}, Pos: root.Tree.Anchor,
		Message: fmt.Sprintf("%s has no lock%s", folderName(root.Path), providersOf(root)),
		Common:  "the root has no lock", Details: []string{missingLockAdvice(root)}, hidden: root.KeptOut(),
	}}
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
	case root.HidesNeeds():
		return "every init selects the newest versions; a lock can be made once all of its modules can be read, or " + survey.AssumeCompleteHint
	}
	return "every init selects the newest versions, and a read-only init fails"
}
