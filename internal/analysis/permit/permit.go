// Package permit decides what fix may change. Whatever chooses a version or plans a file asks Permit.Ask.
//
// An edit is made if something calls for it and nothing refuses it. A finding calls for its repair, and the user calls
// for a move. The options can refuse an edit, and so can the lock that it is for. A refusal carries its reason.
package permit

import (
	"cmp"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// Permit is what one run may change. The zero value is that of a plain fix of some folders, before its verdict.
type Permit struct {
	Intent  Intent
	Old     OldFaults
	Sight   Sight
	Offline bool
	Grounds Grounds

	// targets names a lock by its first folder, since the path of a shipped one is not its own.
	targets map[string]Targets
	aim     Aim
}

// OldFaults says what fix does about the faults that the base of a change has too.
type OldFaults int

// The ways to treat old faults, from the most repair to the least.
const (
	// MendOld repairs them as any other.
	MendOld OldFaults = iota
	// MendOldHashes adds the hashes that they lack, but makes no entry, moves no version and locks no module.
	MendOldHashes
	// LeaveOld repairs none.
	LeaveOld
)

// Sight says how much of the repository's modules a run has seen.
type Sight int

// The kinds of sight.
const (
	// SeesSome: the run is about some folders, or could not read all.
	SeesSome Sight = iota
	// SeesAll: every root was read to the end, so what none of them uses is unused.
	SeesAll
	// SeesLittle: the run is about a change, or about what is installed.
	SeesLittle
)

// Answer says whether an edit is made. It is zero for one that nothing calls for.
type Answer struct {
	Granted bool
	// Refusal is why an edit is not made, though it is called for. It has a position unless the options are the cause.
	Refusal *survey.Hold
}

// Ask decides whether fix may make an edit.
func (p Permit) Ask(e Edit) Answer {
	if !p.isCalledFor(e) {
		return Answer{}
	}
	refusal := cmp.Or(p.refusalByOptions(e), refusalByLock(e))
	return Answer{Granted: refusal == nil, Refusal: refusal}
}

// On returns the permit with other grounds.
func (p Permit) On(grounds Grounds) Permit {
	p.Grounds = grounds
	return p
}

func (p Permit) isCalledFor(e Edit) bool {
	isKind := e.Provider.IsZero() && e.Module == "" && e.Act != Rewrite
	switch {
	case !p.Intent.Extras.include(e.Act), e.Group != nil && e.Group.Untouched:
		return false
	case e.Act == ReplaceSum:
		return p.aim.Accepted[e.Line.Masked()]
	case isKind || !e.Act.needsFinding():
		return true
	}
	age, isAsked := p.Grounds.ageOf(e), !e.Provider.IsZero() && p.Concerns(e.Group, e.Provider)
	switch {
	case isAsked && e.Act == Choose && e.Group.Lock.Has(e.Provider):
		return true
	case age != Old || isAsked:
		return age != NotFound
	case e.Act.picksVersion() || e.Act == LockModule:
		return p.Old == MendOld
	}
	return p.Old != LeaveOld
}

// include reports whether an act is one that fix always makes, or one that the user has switched on.
func (x Extras) include(act Act) bool {
	switch act {
	case Drop:
		return x.Prune
	case Constrain:
		return x.Pin
	case ConstrainModule:
		return x.PinModules
	case CreateSums, RestoreSums:
		return x.LockModules
	}
	return true
}

func (p Permit) refusalByOptions(e Edit) *survey.Hold {
	var reason string
	switch {
	case p.Intent.Goal == HashesOnly && !slices.Contains([]Act{AddPlatforms, AddChecksums, Resolve, Rewrite, Refresh}, e.Act):
		reason = "hashes-only is set"
	case p.Intent.Goal.IsNarrow() && !p.isNamed(e):
		reason = "this run changes only what it names"
	case e.Act == ConstrainModule && p.Offline:
		reason = "an offline run cannot tell what a range resolves to today"
	case e.Act == DropSums && p.Sight != SeesAll, (e.Act == CreateSums || e.Act == ConvertSums) && p.Sight == SeesLittle:
		reason = "this run does not see every root's modules"
	default:
		return nil
	}
	return &survey.Hold{Reason: reason}
}

// isNamed reports whether a narrow goal covers an edit. An extra that names no provider is asked for by its own option.
func (p Permit) isNamed(e Edit) bool {
	switch {
	case e.Act == Drop, e.Act == ConstrainModule, e.Act == ReplaceSum:
		return true
	case e.Act == LockModule:
		return p.aim.Orders[e.Root].MovesModules
	case e.Act == DropSums:
		return p.aim.Retired[e.Line.Masked()]
	case e.Provider.IsZero():
		makesLock := e.Act == Choose && e.Group != nil && len(p.aim.Orders[e.Group.Dirs[0]].Repairs) > 0
		return e.Act == Constrain || makesLock
	}
	return p.Concerns(e.Group, e.Provider)
}

func refusalByLock(e Edit) *survey.Hold {
	if e.Group == nil || !e.Act.writesLock() {
		return nil
	}
	group, lock := e.Group, e.Group.Lock
	needsConstraints := e.Act == Choose || e.Act == Migrate
	switch {
	case !lock.Readable():
		return lock.InvalidHold()
	case needsConstraints && !group.CanChoose():
		return group.UnreadHold()
	case lock.ReadOnly != nil:
		return lock.ReadOnly
	case e.Act == Drop && !group.Complete():
		return group.UnreadHold()
	case (needsConstraints || e.Act == Drop) && lock.UsedElsewhere:
		return &survey.Hold{Pos: lock.At(0), Reason: "a folder that is not checked may use this lock; check them together, as a run at the top with no PATH does"}
	case e.Act == Choose:
		return cmp.Or(harmToUnit(e), harmToOtherUser(e))
	case e.Act == AddPlatforms, e.Act == AddChecksums, e.Act == Refresh:
		return harmToUnit(e)
	}
	return nil
}
