package set

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// HoldHarmful compares the folders before and after the Changes. It holds each root that is not as it
// should be, or whose edits bear on a folder that is to stay. It reports whether the Changes are now others.
func (j *Job) HoldHarmful(before, after change.Inventory) (changed bool) {
	moving := j.moving()
	// victims holds the folders that stay, by the source and the file of the edits that bear on them.
	victims := map[blame][]string{}
	for _, dir := range slices.Sorted(maps.Keys(before)) {
		was, is, m := before[dir], after[dir], j.byRoot[dir]
		switch {
		case was.Root == nil || is.Root == nil:
		case j.isMoving(m):
			m.prove(was, is)
		default:
			for _, source := range append(sideEffects(was, is), engineEffect(was, is)...) {
				for _, b := range blamed(moving, source, was.Root) {
					victims[b] = append(victims[b], dir)
				}
			}
		}
	}
	for _, m := range moving {
		changed = j.spare(m, victims) || len(m.stays) > 0 || changed
	}
	j.isTried = true
	return changed
}

// blame is the edits of one dependency in one file.
type blame struct {
	source change.Source
	file   string
}

// blamed returns the edits that may have changed a dependency of a folder, as narrowly as that can be told.
func blamed(moving []*move, source change.Source, victim *survey.Root) []blame {
	reads := slices.Concat(victim.Reads, victim.Tree.Reads, victim.Setup.Files())
	for _, each := range victim.WorkflowPins() {
		reads = append(reads, each.Pos.File)
	}
	all := map[blame]bool{}
	for _, m := range moving {
		for _, want := range m.wants {
			for _, splice := range want.edits() {
				all[blame{want.Source, splice.Pos.File}] = true
			}
		}
	}
	suspects := slices.Collect(maps.Keys(all))
	isUnread := func(b blame) bool {
		return !slices.Contains(reads, b.file) && !slices.Contains(reads, path.Dir(b.file))
	}
	for _, isCleared := range []func(blame) bool{isUnread, func(b blame) bool { return b.source != source }} {
		fewer := slices.DeleteFunc(slices.Clone(suspects), isCleared)
		if len(fewer) > 0 {
			suspects = fewer
		}
	}
	return suspects
}

// spare holds a move for each of its edits that has a victim. It reports whether it dropped an extra instead.
func (j *Job) spare(m *move, victims map[blame][]string) (dropped bool) {
	for i, want := range m.wants {
		m.wants[i].extras = slices.DeleteFunc(want.extras, func(splice pin.Splice) bool { return victims[blame{want.Source, splice.Pos.File}] != nil })
		dropped = dropped || len(m.wants[i].extras) < len(want.extras)
		for _, splice := range want.splices {
			dirs := slices.Compact(victims[blame{want.Source, splice.Pos.File}])
			if len(dirs) == 0 {
				continue
			}
			why := "is not among the folders that move"
			if j.byRoot[dirs[0]] != nil {
				why = "is held back"
			}
			reason := fmt.Sprintf("changing this line would also move or break %s, which %s", safetext.List(dirs, 3), why)
			if len(dirs) > 1 {
				reason = fmt.Sprintf("changing this line would also move or break %s, which stay", safetext.List(dirs, 3))
			}
			m.hold(want.stay(survey.Hold{Pos: splice.Pos, Reason: reason}))
		}
	}
	return dropped
}

// sideEffects returns the providers and modules of a folder that the edits of the repository's own lines move or break.
func sideEffects(was, is change.Folder) (sources []change.Source) {
	for address, before := range was.Providers {
		old, now := was.Root.OwnConstraints(address), is.Root.OwnConstraints(address)
		locked := before.Entry.Version
		isPushedOut := !locked.IsZero() && old.Admits(locked) && !now.Admits(locked)
		// With no entry that fits, init goes by the constraints.
		isSteered := (locked.IsZero() || !old.Admits(locked)) && old.String() != now.String()
		if isPushedOut || isSteered {
			sources = append(sources, change.ProviderSource(address))
		}
	}
	for _, before := range was.Modules {
		now := callIn(is.Root, before)
		if before.InRepository && (now == nil || now.Identity() != before.Identity() && (now.Version != before.Version || now.Unread)) {
			sources = append(sources, change.ModuleSource(before.Origin))
		}
	}
	return sources
}

func callIn(root *survey.Root, call module.Remote) *module.Remote {
	i := slices.IndexFunc(root.Tree.Remotes, func(other module.Remote) bool {
		return slices.Equal(other.Names, call.Names) && other.CallPos.File == call.CallPos.File && other.Path == call.Path
	})
	if i < 0 {
		return nil
	}
	return &root.Tree.Remotes[i]
}

// engineEffect returns a folder's engine if the edits move or break it.
func engineEffect(was, is change.Folder) []change.Source {
	samePin := func(a, b toolchain.Pin) bool { return a.Version == b.Version }
	sameNeed := func(a, b module.EngineRequirement) bool { return fmt.Sprint(a.Constraint) == fmt.Sprint(b.Constraint) }
	before, now := was.Root, is.Root
	keepsPins := slices.EqualFunc(before.Pins(), now.Pins(), samePin) && slices.EqualFunc(before.OtherPins(), now.OtherPins(), samePin)
	stillFits := len(now.Pins()) > 0 && len(engineHolds(before, now)) == 0
	if keepsPins && (stillFits || slices.EqualFunc(before.EngineNeeds(), now.EngineNeeds(), sameNeed)) {
		return nil
	}
	return []change.Source{change.EngineSource(before.Engine)}
}

// engineHolds names the lines on which a root's engine fails, unless it did so before.
func engineHolds(before, now *survey.Root) (holds []survey.Hold) {
	failing := func(root *survey.Root) []module.EngineRequirement {
		needs := root.EngineConflict()
		for _, each := range root.Pins() {
			needs = append(needs, root.EngineRefusers(each.Version)...)
		}
		return needs
	}
	if len(failing(before)) > 0 {
		return nil
	}
	for _, need := range failing(now) {
		hold := survey.Asking(need.Pos, need.Remote, need.Constraint)
		hold.Reason += " of " + now.Engine.Title() + ", which would then not fit; name the engine too, to move it"
		holds = append(holds, hold)
	}
	return holds
}

// prove holds a move unless one of its folders gets what it wants, and nothing else.
func (m *move) prove(was, is change.Folder) {
	wants := slices.DeleteFunc(slices.Clone(m.wants), func(want Want) bool { return want.Root != was.Root.Path })
	wanted, cause, changes := map[change.Source]bool{}, m.wantFor(change.Source{}), false
	for _, want := range wants {
		wanted[want.Source] = true
		changes = changes || len(want.splices) > 0 || want.From != want.To && want.From != ""
		for _, hold := range want.unmet(is) {
			// A line that cannot be edited has been named, and a call has but one.
			if !slices.ContainsFunc(want.Holds, func(known survey.Hold) bool { return known.Pos == hold.Pos || known.Pos.IsZero() || want.Call != nil }) {
				m.hold(want.stay(hold))
			}
		}
	}
	var holds []survey.Hold
	for _, source := range sideEffects(was, is) {
		if !wanted[source] {
			holds = append(holds, survey.Hold{Pos: cause.place(), Reason: "changing this would also move " + source.Short()})
		}
	}
	if !wanted[change.EngineSource(was.Root.Engine)] {
		holds = append(holds, engineHolds(was.Root, is.Root)...)
	}
	if changes && is.Root.HidesNeeds() {
		holds = append(holds, unreadHold(is))
	}
	for _, hold := range holds {
		m.hold(cause.stay(hold))
	}
}

func unreadHold(is change.Folder) survey.Hold {
	hold := *is.Group.UnreadHold()
	hold.Unanswered = is.Root.MetOutage()
	if len(is.Root.Tree.Problems) > 0 {
		hold = holdOf(is.Root.Tree.Problems[0])
	}
	return hold
}

// unmet names each line that still keeps a folder from what it wants.
func (w Want) unmet(is change.Folder) (holds []survey.Hold) {
	v := w.Target.Version
	switch w.Source.Kind {
	case change.ModuleKind:
		now := callIn(is.Root, *w.Call)
		if now != nil && now.Version != w.Ref && !now.Unread {
			holds = append(holds, survey.Hold{Pos: w.Call.CallPos, Reason: "this call would get " + now.Version + ", as its line is shared or computed"})
		}
	case change.EngineKind:
		for _, need := range is.Root.EngineRefusers(v) {
			holds = append(holds, survey.Asking(need.Pos, need.Remote, need.Constraint))
		}
		for _, each := range is.Root.Pins() {
			if each.Version != v {
				holds = append(holds, survey.Hold{Pos: each.Pos, Reason: "this pin could not be changed"})
			}
		}
	case change.ProviderKind:
		for _, need := range is.Root.Needs() {
			if need.Address == w.Address && !v.IsZero() && !need.Constraints.Allows(v) {
				holds = need.Holds(v)
			}
		}
	}
	return holds
}
