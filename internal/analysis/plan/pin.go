package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
)

// Pinner edits configuration without writing it.
type Pinner interface {
	// Edit returns the edits that write into a root those of the pins that can be.
	Edit(root survey.Root, pins []pin.Want) (pin.Result, error)
	// EditModules returns the edits that pin module calls in the files as they are once changes are made.
	EditModules(changes []Change, wants []pin.ModuleWant) pin.ModuleResult
	// Reread returns a reader of the roots' trees as they are once changes are made.
	Reread(changes []Change) func(survey.Root) module.Tree
}

// pin plans the pins, and records them in the locks. An edit is kept only if every root that loads the
// edited folder still needs the same providers and allows their locked versions.
func (p Planner) pin(lockEdits []*lockEdit, found findings) (changes []Change, unpinned []string) {
	edits := map[string][]Change{}
	for _, e := range lockEdits {
		for _, root := range e.group.Roots {
			if p.IsStopped() {
				return nil, nil
			}
			made, refused := p.edit(root, e.pinsFor(root, found))
			unpinned = append(unpinned, refused...)
			if len(made) > 0 && !slices.ContainsFunc(made, func(c Change) bool { return p.Frozen[c.Path] }) {
				edits[root.Path] = made
			}
		}
	}
	for len(edits) > 0 {
		changes = slices.Concat(slices.Collect(maps.Values(edits))...)
		pinned, harmful := p.tryPins(lockEdits, changes, edits)
		if len(harmful) == 0 {
			for e, group := range pinned {
				e.adoptPins(group)
			}
			return changes, unpinned
		}
		for _, dir := range harmful {
			delete(edits, dir)
			unpinned = append(unpinned, dir+" was not pinned: the pins would clash with a root that loads it, or with a file that its wrapper supplies")
		}
	}
	return nil, unpinned
}

func (p Planner) edit(root survey.Root, pins []pin.Want) (changes []Change, refused []string) {
	if len(pins) == 0 {
		return nil, nil
	}
	result, err := p.Pinner.Edit(root, pins)
	if err != nil {
		return nil, []string{fmt.Sprintf("%s was not pinned: %s", root.Path, err)}
	}
	for _, refusal := range result.Refusals {
		refused = append(refused, fmt.Sprintf("%s was not pinned in %s: %s", refusal.Address.Short(), root.Path, refusal.Problem))
		pins = slices.DeleteFunc(pins, func(want pin.Want) bool { return want.Address == refusal.Address })
	}
	var steps []string
	for _, want := range pins {
		steps = append(steps, fmt.Sprintf("%s: pinned to %q", want.Address.Short(), want.Constraint))
	}
	for _, edit := range result.Edits {
		// Where a root's pins go into several files, the first tells of them all.
		changes = append(changes, Change{Path: edit.Path, Before: edit.Before, After: edit.After, Steps: steps})
		steps = nil
	}
	return changes, refused
}

// tryPins rereads the groups that the changes bear on, and returns the folders whose edits do harm.
func (p Planner) tryPins(lockEdits []*lockEdit, changes []Change, edits map[string][]Change) (pinned map[*lockEdit]survey.LockGroup, harmful []string) {
	treeOf := p.Pinner.Reread(changes)
	pinned = map[*lockEdit]survey.LockGroup{}
	// A tree reads an edited folder as a module, or one of its files through a link.
	editedBy := map[string]string{}
	for dir, made := range edits {
		editedBy[dir] = dir
		for _, change := range made {
			editedBy[change.Path] = dir
		}
	}
	for _, e := range lockEdits {
		var edited []string
		for _, root := range e.group.Roots {
			for _, name := range root.Tree.Reads {
				if dir, found := editedBy[name]; found {
					edited = append(edited, dir)
				}
			}
		}
		if len(edited) == 0 {
			continue
		}
		if pinned[e] = e.group.WithTrees(treeOf); !e.keepsMeaning(pinned[e]) {
			harmful = append(harmful, edited...)
		}
	}
	slices.Sort(harmful)
	return pinned, slices.Compact(harmful)
}

func (e *lockEdit) pinsFor(root survey.Root, found findings) []pin.Want {
	if e.group.Untouched {
		return nil
	}
	var pins []pin.Want
	for _, need := range root.Needs() {
		version, locked := e.version(need.Address)
		if locked && (!e.narrow || e.group.Concerns(need.Address)) && need.Constraints.Allows(version) && found.broken([]string{root.Path}, need.Address, rules.UnpinnedProvider, rules.FloorOnlyProvider) {
			pins = append(pins, pin.Want{Address: need.Address, Constraint: fmt.Sprintf("~> %d.%d", version.Major(), version.Minor())})
		}
	}
	return pins
}

// keepsMeaning reports whether a pinned group needs the same providers, and still allows their locked versions.
func (e *lockEdit) keepsMeaning(pinned survey.LockGroup) bool {
	return pinned.Complete() == e.group.Complete() && slices.EqualFunc(e.group.Needs, pinned.Needs, func(was, is survey.Need) bool {
		version, locked := e.version(was.Address)
		return was.Address == is.Address && (!locked || was.Constraints.Allows(version) == is.Constraints.Allows(version))
	})
}

func (e *lockEdit) adoptPins(pinned survey.LockGroup) {
	writable := !slices.ContainsFunc(e.entries, func(entry lockfile.Entry) bool { return entry.Conflicted })
	for i, need := range pinned.Needs {
		if _, locked := e.version(need.Address); writable && locked && need.Constraints.String() != e.group.Needs[i].Constraints.String() {
			e.note("%s: recorded the constraints %q", need.Address.Short(), need.Constraints)
		}
	}
	e.group, e.pinned = pinned, true
}
