package rules

import (
	"fmt"
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
)

func missingLock(group survey.LockGroup) []Finding {
	var findings []Finding
	for _, root := range group.Roots {
		if !root.WantsLock() || root.KeptOut() {
			continue
		}
		findings = append(findings, Finding{
			Rule: MissingLock, Severity: limitFor(root), Roots: []string{root.Path}, Pos: root.Tree.Anchor,
			Message: fmt.Sprintf("%s has no lock%s", folderName(root.Path), providersOf(root)),
			Details: []string{missingLockAdvice(root)},
		})
	}
	return findings
}

func folderName(dir string) string {
	if dir == "." {
		return "the top folder"
	}
	return dir
}

func providersOf(root survey.Root) string {
	const named = 3
	needs := root.Needs()
	if len(needs) == 0 {
		return ""
	}
	var names []string
	for _, need := range needs[:min(named, len(needs))] {
		names = append(names, need.Address.Short())
	}
	if len(needs) > named {
		return fmt.Sprintf(" for %s and %d more", strings.Join(names, ", "), len(needs)-named)
	}
	return " for " + strings.Join(names, ", ")
}

func missingLockAdvice(root survey.Root) string {
	switch {
	case root.Probable:
		return "it may be an example or a module; if it is applied, name it in `lock-guard fix PATH` or set root = true for it in .lock-guard.hcl"
	case !root.Tree.Complete():
		return "every init picks versions anew; a lock can be made once all of its modules can be read"
	}
	return "every init picks versions anew, and a read-only init fails"
}
