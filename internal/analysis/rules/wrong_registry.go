package rules

import (
	"fmt"
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// WrongRegistry is the rule wrong-registry.
var WrongRegistry = Rule{
	ID: "wrong-registry", Severity: Error, Repair: ByFix,
	Summary: "The lock was written for the other engine.",
	Kind:    Lack,
	lock:    wrongRegistry,
}

// wrongRegistry gives one finding for a lock, on its first misplaced entry.
func wrongRegistry(group *survey.LockGroup) []Finding {
	var names []string
	line := 0
	for _, need := range group.Needs {
		if misplaced := group.Misplaced(need); len(misplaced) > 0 {
			names = append(names, need.Address.Short())
			if line == 0 {
				line = misplaced[0].Line
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	other := group.Engine.Other()
	remedy := fmt.Sprintf("if the root is for %s after all, set engine to %s", other.Title(), other)
	if !group.CanChoose() {
		remedy = "the entries can be moved once all modules can be read, or " + survey.AssumeCompleteHint
	}
	return []Finding{{
		Roots: group.Dirs, Pos: group.Lock.At(line),
		Message: fmt.Sprintf("this lock is %s's, but the root is for %s", other.Title(), group.Engine.Title()),
		Details: []string{
			fmt.Sprintf("it locks %s on %s, where %s does not look", strings.Join(names, ", "), other.DefaultHost(), group.Engine.Command()),
			remedy,
		},
		Effect: Effect{Fails: []Failure{{Step: ReadOnlyInit}}},
	}}
}
