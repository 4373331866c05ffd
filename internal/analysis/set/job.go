package set

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Job is the wants of all roots, and which of those roots are held. It is not safe for concurrent use.
type Job struct {
	editor *pin.Editor
	moves  []*move
	byRoot map[string]*move
	// isTried is false while even the edits of held roots are made, to find every line that holds them.
	isTried bool
}

// move is the wants of the folders that use one lock. They are met together or not at all.
type move struct {
	group *survey.LockGroup
	wants []Want
	stays []plan.Stay
}

func (m *move) hold(stays ...plan.Stay) { m.stays = append(m.stays, stays...) }

// NewJob starts with the holds that the wants have.
func NewJob(writer Writer, groups []survey.LockGroup, wants []Want) *Job {
	j := &Job{editor: writer.Editor, byRoot: map[string]*move{}}
	byRoot := survey.LocksByRoot(groups)
	for _, want := range wants {
		m := j.byRoot[want.Root]
		if m == nil {
			m = &move{group: byRoot[want.Root]}
			j.moves = append(j.moves, m)
			for _, dir := range m.group.Dirs {
				j.byRoot[dir] = m
			}
		}
		m.wants = append(m.wants, want)
		for _, hold := range want.Holds {
			m.hold(want.stay(hold))
		}
		for _, splice := range want.splices {
			if writer.Sparse && path.Dir(splice.Pos.File) != want.Root {
				m.hold(want.stay(survey.Hold{Pos: splice.Pos, Reason: "a folder that the sparse checkout leaves out may load this line too"}))
			}
		}
	}
	return j
}

func (j *Job) isMoving(m *move) bool { return m != nil && (len(m.stays) == 0 || !j.isTried) }

func (j *Job) moving() []*move {
	return slices.DeleteFunc(slices.Clone(j.moves), func(m *move) bool { return !j.isMoving(m) })
}

// Changes returns the edits of the roots that are not held.
func (j *Job) Changes() (changes []plan.Change) {
	var splices []pin.Splice
	steps := map[string][]string{}
	for _, m := range j.moving() {
		for _, want := range m.wants {
			for _, splice := range want.edits() {
				splices = append(splices, splice)
				step := want.Source.Short() + ": " + splice.Step
				if !slices.Contains(steps[splice.Pos.File], step) {
					steps[splice.Pos.File] = append(steps[splice.Pos.File], step)
				}
			}
		}
	}
	for _, edit := range j.editor.Apply(splices) {
		changes = append(changes, plan.Change{Path: edit.Path, Before: edit.Before, After: edit.After, Steps: steps[edit.Path]})
	}
	return changes
}

// Moves reports whether a kind of dependency is among the wants.
func (j *Job) Moves(kind change.Kind) bool {
	return slices.ContainsFunc(j.moves, func(m *move) bool {
		return slices.ContainsFunc(m.wants, func(want Want) bool { return want.Source.Kind == kind })
	})
}

// Orders says what fix is to do for the edited folders. A folder that can have no lock moves by its constraints alone.
func (j *Job) Orders(edited []survey.LockGroup) map[string]permit.Order {
	orders := map[string]permit.Order{}
	for i := range edited {
		group := &edited[i]
		m := j.byRoot[group.Dirs[0]]
		if m == nil {
			continue
		}
		var order permit.Order
		if j.isMoving(m) {
			order = m.order(group)
		}
		for _, dir := range group.Dirs {
			orders[dir] = order
		}
	}
	return orders
}

func (m *move) order(edited *survey.LockGroup) permit.Order {
	order := permit.Order{Targets: permit.Targets{}}
	for _, want := range m.wants {
		order.MovesModules = order.MovesModules || want.Call != nil
		_, isNeeded := edited.Need(want.Address)
		if isNeeded {
			order.Targets[want.Address] = &want.Target
		}
	}
	if !edited.Lock.Exists() && edited.Lock.ReadOnly != nil {
		return permit.Order{MovesModules: order.MovesModules}
	}
	makesLock := !edited.Lock.Exists() && len(order.Targets) > 0
	for _, p := range edited.Providers {
		was, _ := m.group.Provider(p.Address)
		if makesLock || p.Fit != survey.Fits && (p.Fit != was.Fit || was.Address.IsZero()) {
			order.Repairs = append(order.Repairs, p.Address)
		}
	}
	return order
}

// HoldUnlocked holds each root whose lock a plan does not bring along. It reports whether there was one.
func (j *Job) HoldUnlocked(orders map[string]permit.Order, planned plan.Plan) (found bool) {
	stays := map[string][]plan.Stay{}
	for _, held := range planned.Held {
		for _, root := range held.Roots {
			stays[root] = append(stays[root], held.Stay)
		}
	}
	after := survey.LocksByRoot(planned.Facts.Locks)
	for _, m := range j.moving() {
		dir := m.wants[0].Root
		for _, address := range lacking(orders[dir], after[dir], planned.Facts) {
			m.holdFor(address, after[dir], stays[dir])
			found = true
		}
	}
	return found
}

// lacking returns the providers of an order that do not have the entry which it asks for.
// A folder that had no lock loses nothing if it gets none, as long as its constraints can be met.
func lacking(order permit.Order, after *survey.LockGroup, facts rules.Facts) (addresses []provider.Address) {
	for _, address := range slices.Concat(slices.SortedFunc(maps.Keys(order.Targets), provider.Address.Compare), order.Repairs) {
		p, _ := after.Provider(address)
		target := order.Targets[address]
		isMet := p.Fit == survey.Fits && (target == nil || p.Version == target.Version)
		if !after.Lock.Exists() {
			move := facts.Moves.Of(after, address)
			isMet = !facts.Audits.Of(after, p).Conflict && (target == nil || move.Withheld || p.Version == target.Version)
		}
		if p.Needed() && !isMet {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// holdFor records why a provider got no entry: as the plan says, or else by each of its constraints.
func (m *move) holdFor(address provider.Address, after *survey.LockGroup, planned []plan.Stay) {
	source := change.ProviderSource(address)
	want := m.wantFor(source)
	var holds []survey.Hold
	for _, stay := range planned {
		if stay.Source == source {
			holds = append(holds, stay.Hold)
		}
	}
	need, _ := after.Need(address)
	for _, requirement := range need.Requirements {
		if len(planned) == 0 && !requirement.Constraints.IsZero() {
			hold := survey.Asking(requirement.Pos, requirement.Remote, requirement.Constraints)
			hold.Reason += ", and no version was found that fits all of its constraints; name it too, to move them"
			holds = append(holds, hold)
		}
	}
	if len(holds) == 0 && len(planned) == 0 {
		holds = []survey.Hold{{Pos: after.Lock.At(0), Reason: "no entry could be made; `lock-guard fix` says why"}}
	}
	if len(holds) == 0 {
		m.hold(want.stay(planned[0].Hold))
	}
	for _, hold := range holds {
		if want.Source != source {
			hold.Reason = "for " + source.Short() + ", " + hold.Reason
		}
		m.hold(want.stay(hold))
	}
}

// wantFor returns the want for a source or else, since that must then be its cause, the first that edits a file.
func (m *move) wantFor(source change.Source) Want {
	own := slices.IndexFunc(m.wants, func(want Want) bool { return want.Source == source })
	if own < 0 {
		own = slices.IndexFunc(m.wants, func(want Want) bool { return len(want.splices) > 0 })
	}
	return m.wants[max(own, 0)]
}

// Without returns what is left of a plan if some files, and all that change together with them, stay as they were before.
func (j *Job) Without(before survey.Facts, planned plan.Plan, unchanged map[string]bool) plan.Plan {
	undone := map[string]*survey.LockGroup{}
	for _, m := range j.moving() {
		if slices.ContainsFunc(m.files(before.Sums.Path), func(name string) bool { return unchanged[name] }) {
			m.hold(m.wantFor(change.Source{}).stay(survey.Hold{Reason: "a file that moves with it could not be written"}))
			undone[m.group.Dirs[0]] = m.group
		}
	}
	facts := &planned.Facts
	facts.Locks = slices.Clone(facts.Locks)
	for i, group := range facts.Locks {
		facts.Locks[i] = *cmp.Or(undone[group.Dirs[0]], &group)
	}
	if unchanged[before.Sums.Path] {
		facts.Sums = before.Sums
	}
	facts.BrokenCalls = slices.DeleteFunc(slices.Clone(facts.BrokenCalls), func(call change.BrokenCall) bool { return !j.isMoving(j.byRoot[call.Dir]) })
	planned.Changes = slices.DeleteFunc(slices.Clone(planned.Changes), func(c plan.Change) bool { return unchanged[c.Path] })
	planned.Held = j.Held()
	return planned
}

// files lists all that the move may change. sums is the sum file.
func (m *move) files(sums string) []string {
	files := []string{m.group.Lock.Path}
	for _, want := range m.wants {
		for _, splice := range want.edits() {
			files = append(files, splice.Pos.File)
		}
		if want.Call != nil && len(want.splices) > 0 {
			files = append(files, sums)
		}
	}
	return files
}

// Bound returns some files with all those of a plan that must stay as they are if these do, so that each root moves whole or not at all.
func (j *Job) Bound(planned plan.Plan, failed map[string]bool) map[string]bool {
	bound, isPlanned := maps.Clone(failed), plan.ContentsOf(planned.Changes)
	for count := 0; count < len(bound); {
		count = len(bound)
		for _, m := range j.moving() {
			files := slices.DeleteFunc(m.files(planned.Facts.Sums.Path), func(name string) bool { return isPlanned[name] == nil })
			if !slices.ContainsFunc(files, func(name string) bool { return bound[name] }) {
				continue
			}
			for _, name := range files {
				bound[name] = true
			}
		}
	}
	return bound
}

// Held lists every cause for which a root stays.
func (j *Job) Held() []plan.Held {
	roots := map[plan.Stay][]string{}
	for _, m := range j.moves {
		stays := slices.Clone(m.stays)
		for _, want := range slices.DeleteFunc(slices.Clone(m.wants), func(want Want) bool { return len(want.Holds) > 0 }) {
			for _, limit := range want.Limits {
				stays = append(stays, plan.Stay{Source: want.Source, Version: cmp.Or(want.From, want.To), Hold: limit})
			}
		}
		for _, stay := range stays {
			for _, root := range m.group.Roots {
				roots[stay] = append(roots[stay], root.Path)
			}
		}
	}
	return plan.HeldOf(roots)
}
