package pipeline

import (
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// InOutage returns a test for the files whose repairs may be missing from the Changes because a host failed, or nil if none did.
func (a *Analysis) InOutage() func(name string) bool {
	doubtful := map[string]bool{}
	for _, group := range a.facts.Locks {
		if a.facts.Registry.LeftUnanswered(group) || slices.ContainsFunc(group.Roots, survey.Root.MetOutage) {
			doubtful[group.Lock.Path], doubtful[sumfile.Name] = true, true
			for _, root := range group.Roots {
				for _, dir := range append([]string{root.Path}, root.Tree.Reads...) {
					doubtful[dir] = true
				}
			}
		}
	}
	if len(doubtful) == 0 {
		return nil
	}
	return func(name string) bool { return doubtful[name] || doubtful[path.Dir(name)] }
}
