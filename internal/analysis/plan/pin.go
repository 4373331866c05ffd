package plan

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Pinner edits configuration without writing it.
type Pinner interface {
	// Edit returns the edits that write into a root those of the pins that can be.
	Edit(root survey.Root, pins []pin.Want) (pin.Result, error)
	// EditModules returns the edits that pin module calls in the files as they are once changes are made.
	EditModules(changes []Change, wants []pin.ModuleWant) pin.ModuleResult
	// Reread returns a reader of the roots' trees as they are once changes are made.
	Reread(ctx context.Context, changes []Change) func(survey.Root) module.Tree
	// Users reads each folder of the repository that loads one of the changed files, or may.
	Users(ctx context.Context, changes []Change) []survey.LockGroup
	// OlderVersions lists the other releases that a registry call allows, the newest first.
	OlderVersions(ctx context.Context, call module.Remote) []string
	// DeadPins returns the requirements in the repository's folders that no root loads.
	DeadPins(ctx context.Context) []module.Requirement
}

// rootPin is a constraint for a root, and the locked version that it is made from.
type rootPin struct {
	pin.Want
	locked provider.Version
}

// pin plans the pins, and records them in the locks. An edit is kept only if every root that loads the
// edited folder still needs the same providers and allows their locked versions.
func (p Planner) pin(ctx context.Context, lockEdits []*lockEdit) (changes []Change, notes []string) {
	if !p.may(permit.Edit{Act: permit.Constrain}) {
		return nil, nil
	}
	edits, pins := map[string][]Change{}, map[string][]rootPin{}
	for _, e := range lockEdits {
		for root := range e.group.CountedRoots() {
			if ctx.Err() != nil {
				return nil, nil
			}
			made, written, refused := p.edit(root, e.pinsFor(root))
			notes = append(notes, refused...)
			if len(made) > 0 {
				edits[root.Path], pins[root.Path] = made, written
			}
		}
	}
	lockEdits = slices.Concat(lockEdits, p.outsiders(ctx, lockEdits, slices.Concat(slices.Collect(maps.Values(edits))...)))
	for len(edits) > 0 {
		changes = slices.Concat(slices.Collect(maps.Values(edits))...)
		pinned, harmful := p.tryPins(ctx, lockEdits, changes, edits)
		if len(harmful) == 0 {
			for e, group := range pinned {
				e.adoptPins(group)
			}
			return changes, append(notes, p.notesOnDeadPins(ctx, pins)...)
		}
		for _, dir := range harmful {
			delete(edits, dir)
			delete(pins, dir)
			notes = append(notes, dir+" was not pinned: the pins would clash with a root that loads it, or with a file that its wrapper supplies")
		}
	}
	return nil, notes
}

// outsiders returns an edit that changes nothing for each lock which is not checked, though its folders load an edited file.
func (p Planner) outsiders(ctx context.Context, checked []*lockEdit, changes []Change) (others []*lockEdit) {
	groups := make([]survey.LockGroup, len(checked))
	for i, e := range checked {
		groups[i] = e.group
	}
	for _, group := range p.uncheckedUsers(ctx, groups, changes) {
		others = append(others, &lockEdit{Planner: p, group: group, entries: group.Lock.Entries, stays: true})
	}
	return others
}

func (p Planner) uncheckedUsers(ctx context.Context, checked []survey.LockGroup, changes []Change) []survey.LockGroup {
	if len(changes) == 0 || p.Permit.Sight == permit.SeesAll && !p.Permit.Intent.Goal.IsNarrow() {
		return nil
	}
	isChecked := survey.LocksByRoot(checked)
	return slices.DeleteFunc(p.Pinner.Users(ctx, changes), func(group survey.LockGroup) bool {
		return !slices.ContainsFunc(group.Roots, func(root survey.Root) bool { return isChecked[root.Path] == nil })
	})
}

func (p Planner) edit(root survey.Root, pins []rootPin) (changes []Change, written []rootPin, refused []string) {
	if len(pins) == 0 {
		return nil, nil, nil
	}
	wants := make([]pin.Want, len(pins))
	for i, each := range pins {
		wants[i] = each.Want
	}
	result, err := p.Pinner.Edit(root, wants)
	if err != nil {
		return nil, nil, []string{fmt.Sprintf("%s was not pinned: %s", root.Path, err)}
	}
	for _, refusal := range result.Refusals {
		refused = append(refused, fmt.Sprintf("%s was not pinned in %s: %s", refusal.Address.Short(), root.Path, refusal.Problem))
		pins = slices.DeleteFunc(pins, func(want rootPin) bool { return want.Address == refusal.Address })
	}
	steps := p.stepsByFile(root, pins, result.Edits)
	for _, edit := range result.Edits {
		changes = append(changes, Change{Path: edit.Path, Before: edit.Before, After: edit.After, Steps: steps[edit.Path]})
	}
	return changes, pins, refused
}

// stepsByFile tells of each pin with the file that it goes into, since one file may be written and another not.
func (p Planner) stepsByFile(root survey.Root, pins []rootPin, edits []pin.Edit) map[string][]string {
	steps := map[string][]string{}
	for _, want := range pins {
		own := edits
		if len(edits) > 1 {
			// The root has just been read, and this pin was not refused.
			alone, _ := p.Pinner.Edit(root, []pin.Want{want.Want})
			own = alone.Edits
		}
		for _, edit := range own {
			steps[edit.Path] = append(steps[edit.Path], fmt.Sprintf("%s: pinned to %q", want.Address.Short(), want.Constraint))
		}
	}
	return steps
}

// tryPins rereads the groups that the changes bear on, and returns the folders whose edits do harm.
func (p Planner) tryPins(ctx context.Context, lockEdits []*lockEdit, changes []Change, edits map[string][]Change) (pinned map[*lockEdit]survey.LockGroup, harmful []string) {
	treeOf, edited := p.Pinner.Reread(ctx, changes), indexEdits(changes)
	pinned = map[*lockEdit]survey.LockGroup{}
	editedFor := map[string]string{}
	for dir, made := range edits {
		for _, change := range made {
			editedFor[change.Path] = dir
		}
	}
	for _, e := range lockEdits {
		read := edited.readBy(e.group)
		if len(read) == 0 {
			continue
		}
		pinned[e] = e.group.WithTrees(treeOf)
		if !e.keepsMeaning(pinned[e]) {
			for _, name := range read {
				harmful = append(harmful, editedFor[name])
			}
		}
	}
	slices.Sort(harmful)
	return pinned, slices.Compact(harmful)
}

func (e *lockEdit) pinsFor(root survey.Root) (pins []rootPin) {
	for _, need := range root.Needs() {
		version, locked := e.version(need.Address)
		edit := permit.Edit{Act: permit.Constrain, Group: &e.group, Root: root.Path, Provider: need.Address}
		// A pin would cement a provider that nobody meant.
		if locked && need.Constraints.Allows(version) && need.MistakenFor(root.Needs()) == nil && e.may(edit) {
			pins = append(pins, rootPin{pin.Want{Address: need.Address, Constraint: fmt.Sprintf("~> %d.%d", version.Major(), version.Minor())}, version})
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
	for i, need := range pinned.Needs {
		_, locked := e.version(need.Address)
		isOther := need.Constraints.String() != e.group.Needs[i].Constraints.String()
		if locked && isOther && !e.stays && e.mayDo(permit.Refresh, need.Address) {
			e.note("%s: recorded the constraints %q", need.Address.Short(), need.Constraints)
		}
	}
	e.group = pinned
}

// editedFiles holds the paths of edited configuration files, by each name under which a tree may list one: its own, and its folder's.
type editedFiles map[string][]string

func indexEdits(changes []Change) editedFiles {
	edited := editedFiles{}
	for _, change := range changes {
		for _, name := range []string{change.Path, path.Dir(change.Path)} {
			edited[name] = append(edited[name], change.Path)
		}
	}
	return edited
}

// readBy lists those of the files that a group's roots read.
func (edited editedFiles) readBy(group survey.LockGroup) (files []string) {
	for _, root := range group.Roots {
		for _, name := range root.Tree.Reads {
			files = append(files, edited[name]...)
		}
	}
	return files
}

// Prerequisites returns, by the path of a change, the locks that must be written before it. A pin is chosen
// to fit the repaired locks, and may exclude what an old one holds. Nothing in a lock needs a pin: init ignores the recorded constraints.
func (p Plan) Prerequisites() map[string][]string {
	locks, facts := map[string][]string{}, p.Facts.Facts
	edited := indexEdits(configurationChanges(facts, p.Changes))
	if len(edited) == 0 {
		return locks
	}
	for _, group := range facts.Locks {
		for _, name := range edited.readBy(group) {
			locks[name] = append(locks[name], group.Lock.Path)
		}
	}
	return locks
}
