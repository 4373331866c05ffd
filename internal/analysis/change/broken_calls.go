package change

import (
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// BrokenCall is a module block that a change moves to a version which it does not fit.
type BrokenCall struct {
	// Dir is the folder whose tree has the call.
	Dir  string
	Call module.Remote
	// From is the version that it leaves. It is empty if that is of another package.
	From string
	// Misfits leaves out those that the block had before.
	Misfits []module.Misfit
}

// BrokenCalls holds each moved call against its new version. It parses the callers of those alone.
func BrokenCalls(base Inventory, head survey.Facts) []BrokenCall {
	now := InventoryOf(head)
	return slices.Concat(iter.Map(slices.Sorted(maps.Keys(now)), func(dir *string) []BrokenCall { return brokenIn(*dir, base[*dir], now[*dir]) })...)
}

func brokenIn(dir string, was, is Folder) (broken []BrokenCall) {
	moved, _, came := pairCalls(was, is)
	for _, now := range came {
		i := slices.IndexFunc(was.Modules, func(before module.Remote) bool { return sameName(before, now) })
		if i >= 0 {
			moved = append(moved, callPair{was.Modules[i], now})
		}
	}
	for _, call := range moved {
		misfits := call.now.Misfits()
		if len(misfits) == 0 {
			continue
		}
		old := call.before.Misfits()
		misfits = slices.DeleteFunc(misfits, func(now module.Misfit) bool {
			return slices.ContainsFunc(old, func(before module.Misfit) bool { return before.Part == now.Part })
		})
		found := BrokenCall{Dir: dir, Call: call.now, Misfits: misfits}
		if samePackage(call.before, call.now) {
			found.From = call.before.Version
		}
		broken = append(broken, found)
	}
	return broken
}
