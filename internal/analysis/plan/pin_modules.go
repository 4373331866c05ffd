package plan

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/module"
)

// pinModules adds to changes the exact versions of the repository's registry calls.
func (p Planner) pinModules(lockEdits []*lockEdit, found findings, changes []Change) (all []Change, unpinned []string) {
	var wants []pin.ModuleWant
	for _, e := range lockEdits {
		for root := range e.group.CountedRoots() {
			for _, call := range root.Tree.Remotes {
				// A range has a key only if its registry has just resolved it.
				resolved := call.Ref == module.RefRange && call.InRepository && !call.Unread && !call.Key.IsZero()
				if resolved && !e.group.Untouched && found[rules.Key{Rule: rules.UnpinnedModule.ID, Root: root.Path, Subject: change.ModuleSource(call.Origin).String()}] {
					wants = append(wants, pin.ModuleWant{Call: call, Version: call.Version})
				}
			}
		}
	}
	if len(wants) == 0 {
		return changes, nil
	}
	result := p.Pinner.EditModules(changes, wants)
	for _, refusal := range result.Refusals {
		unpinned = append(unpinned, fmt.Sprintf("%s was not pinned: %s", change.ModuleSource(refusal.Call.Origin).Short(), refusal.Problem))
		wants = slices.DeleteFunc(wants, func(want pin.ModuleWant) bool { return want.Call.CallPos == refusal.Call.CallPos })
	}
	steps := map[string][]string{}
	for _, want := range wants {
		step := fmt.Sprintf("%s: pinned to %s", change.ModuleSource(want.Call.Origin).Short(), want.Version)
		if file := want.Call.CallPos.File; !slices.Contains(steps[file], step) {
			steps[file] = append(steps[file], step)
		}
	}
	for _, edit := range result.Edits {
		i := slices.IndexFunc(changes, func(c Change) bool { return c.Path == edit.Path })
		if i < 0 {
			i, changes = len(changes), append(changes, Change{Path: edit.Path, Before: edit.Before})
		}
		changes[i].After, changes[i].Steps = edit.After, slices.Concat(changes[i].Steps, steps[edit.Path])
	}
	return changes, slices.Compact(slices.Sorted(slices.Values(unpinned)))
}
