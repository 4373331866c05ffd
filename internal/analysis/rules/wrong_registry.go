package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// WrongRegistry is the rule wrong-registry.
var WrongRegistry = Rule{
	ID: "wrong-registry", Severity: Error, Repair: ByFix, Act: permit.Migrate,
	Summary: "The lock was written for the other engine.",
	Kind:    Lack,
	lock:    wrongRegistry,
}

// wrongRegistry gives one finding for a lock, on its first misplaced entry.
func wrongRegistry(group *survey.LockGroup) []Finding {
	var names []string
	line := 0
	for _, need := range group.Needs {
		misplaced := group.Misplaced(need)
		if len(misplaced) > 0 {
			names, line = append(names, need.Address.Short()), cmp.Or(line, misplaced[0].Line)
		}
	}
	if len(names) == 0 {
		return nil
	}
	other := group.Engine.Other()
	message := fmt.Sprintf("this lock is %s's, but the root is for %s", other.Title(), group.Engine.Title())
	remedy := fmt.Sprintf("if the root is for %s after all, set engine to %s", other.Title(), other)
	switch {
	case !slices.ContainsFunc(group.Providers, group.Migrates):
		message = fmt.Sprintf("this lock also has %s's entries, but the root is for %s", other.Title(), group.Engine.Title())
		remedy = "a read-only init fails until those are dropped"
	case !group.CanChoose():
		remedy = "the entries can be moved once all modules can be read, or " + survey.AssumeCompleteHint
	}
	return []Finding{{
		Roots: group.Dirs, Pos: group.Lock.At(line), Message: message,
		Details: []string{
			fmt.Sprintf("it locks %s on %s, where %s does not look", strings.Join(names, ", "), other.DefaultHost(), group.Engine.Command()),
			remedy,
		},
		Effect: Effect{Fails: []Failure{{Step: ReadOnlyInit}}},
	}}
}

// keepHostAdvice is for a provider that the other engine's registry has, and this one's lacks. It is empty for any other.
func keepHostAdvice(s subject) string {
	old := s.Address.On(s.Group.Engine.Other().DefaultHost())
	if !s.Group.Migrates(s.Provider) || s.Group.Engine.Reroutes(old) {
		return ""
	}
	return fmt.Sprintf("to keep it where it is, spell out the host in each module that requires it: source = %q", old)
}
