package gap

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// InLibraries lists the unread modules that a change brings into modules that no root is seen to call. Their caller
// may lie in another repository, or in a file that could not be read.
func InLibraries(facts survey.Facts, base, head change.Inventory) (gaps List) {
	if len(facts.Libraries) == 0 {
		return nil
	}
	known := map[string]bool{}
	for _, folder := range base {
		for _, call := range folder.Modules {
			known[call.Identity()] = true
		}
	}
	for _, group := range facts.Libraries {
		for _, root := range group.Roots {
			for _, g := range inRoot(root, group.Lock, facts) {
				comesIn := func(call module.Remote) bool {
					return call.Unread && call.Pos == g.Pos && !known[call.Identity()]
				}
				if g.Kind == UnreadSource && slices.ContainsFunc(head[root.Path].Modules, comesIn) {
					gaps = append(gaps, g)
				}
			}
		}
	}
	return gaps
}
