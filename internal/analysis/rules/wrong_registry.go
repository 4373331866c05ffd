package rules

import (
	"fmt"
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// wrongRegistry gives one finding for a lock, on its first misplaced entry.
func wrongRegistry(site survey.Site) []Finding {
	var names []string
	line := 0
	for _, need := range site.Needs {
		if misplaced := site.Misplaced(need); len(misplaced) > 0 {
			names = append(names, need.Address.Short())
			if line == 0 {
				line = misplaced[0].Line
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	other := site.Engine.Other()
	return []Finding{{
		Rule: WrongRegistry, Roots: site.Dirs, Pos: site.Lock.At(line),
		Message: fmt.Sprintf("this lock is %s's, but the root is for %s", other.Title(), site.Engine.Title()),
		Details: []string{
			fmt.Sprintf("it locks %s on %s, where %s does not look", strings.Join(names, ", "), other.DefaultHost(), site.Engine.Command()),
			fmt.Sprintf("if the root is for %s after all, set engine to %s", other.Title(), other),
		},
	}}
}
