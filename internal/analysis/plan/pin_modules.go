package plan

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/module"
)

// moduleWant is the pin of a call to what it resolves to today in one root.
type moduleWant struct {
	pin.ModuleWant
	root string
	// conflicts says that with this version, no release of some provider fits the root.
	conflicts bool
}

// moduleWants lists the repository's registry calls that may be pinned.
func (p Planner) moduleWants(facts rules.Facts) (wants []moduleWant) {
	if !p.may(permit.Edit{Act: permit.ConstrainModule}) {
		return nil
	}
	for i := range facts.Locks {
		group := &facts.Locks[i]
		for root := range group.CountedRoots() {
			for _, call := range root.Tree.Remotes {
				// A range has a key only if its registry has just resolved it.
				resolved := call.Ref == module.RefRange && call.InRepository && !call.Unread && !call.Key.IsZero()
				edit := permit.Edit{Act: permit.ConstrainModule, Group: group, Root: root.Path, Module: change.ModuleSource(call.Origin).String()}
				if resolved && p.may(edit) {
					wants = append(wants, moduleWant{pin.ModuleWant{Call: call, Version: call.Version}, root.Path, conflictsWith(call, root.Tree, group, facts)})
				}
			}
		}
	}
	return wants
}

// pinModules adds to changes the exact versions of the repository's registry calls. It pins none that breaks a root.
func (p Planner) pinModules(facts rules.Facts, changes []Change) (all []Change, unpinned []string) {
	wants, broken := p.moduleWants(facts), map[string]bool{}
	for _, want := range wants {
		if want.conflicts {
			broken[want.Call.CallPos.String()] = true
			unpinned = append(unpinned, fmt.Sprintf("%s was not pinned: %s: %s conflicts with what %s asks of its providers, and no older release is known to suit all roots that load it; run fix on all of them, or choose one by hand",
				change.ModuleSource(want.Call.Origin).Short(), want.Call.CallPos, want.Version, want.root))
		}
	}
	var sound []pin.ModuleWant
	for _, want := range wants {
		if !broken[want.Call.CallPos.String()] {
			sound = append(sound, want.ModuleWant)
		}
	}
	all, refusals := p.withModulePins(changes, sound)
	return all, slices.Compact(slices.Sorted(slices.Values(append(unpinned, refusals...))))
}

// withModulePins returns some changes with further ones that pin calls, and why any call is not pinned.
func (p Planner) withModulePins(changes []Change, wants []pin.ModuleWant) (all []Change, unpinned []string) {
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
		file, step := want.Call.CallPos.File, fmt.Sprintf("%s: pinned to %s", change.ModuleSource(want.Call.Origin).Short(), want.Version)
		if want.Version != want.Call.Version {
			step += ", since " + want.Call.Version + " conflicts with a root's providers"
		}
		if !slices.Contains(steps[file], step) {
			steps[file] = append(steps[file], step)
		}
	}
	var pins []Change
	for _, edit := range result.Edits {
		pins = append(pins, Change{Path: edit.Path, Before: edit.Before, After: edit.After, Steps: steps[edit.Path]})
	}
	return Then(changes, pins), unpinned
}
