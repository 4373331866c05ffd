package choose

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// Some locks are of use only if all of their entries are written: a new one, one with a merge conflict, and one
// that moves to the other engine's registry. Half of such a lock would suit no engine.

func isAllOrNothing(group *survey.LockGroup) bool {
	return !group.Lock.Exists() || group.Lock.IsUnclear() || slices.ContainsFunc(group.Providers, group.Migrates)
}

// keepWhole gives up every move of such a lock if one of its providers gets no entry. It reports whether that undid a move.
func (r *round) keepWhole(groups []survey.LockGroup, opens []*open) (changed bool) {
	holds := map[*survey.LockGroup]*survey.Hold{}
	for i := range groups {
		group := &groups[i]
		if r.moves.Stays(group) || !isAllOrNothing(group) {
			continue
		}
		lacking := slices.IndexFunc(group.Providers, func(p survey.Provider) bool { return !r.settle(group, p) })
		if lacking >= 0 {
			r.moves.stay[group.Dirs[0]], holds[group] = true, partialHold(group, group.Providers[lacking])
		}
	}
	for _, o := range opens {
		hold := holds[o.Group]
		if hold == nil || r.moves.Of(o.Group, o.Address).To.IsZero() {
			continue
		}
		// The findings say why a lock that nobody asked for is not made.
		if !o.Group.Lock.Exists() && (o.Target == nil || !o.Target.Named) {
			hold = nil
		}
		r.moves.set(o.Group, o.Address, heldBy(hold))
		o.refused, changed = true, true
	}
	return changed
}

// settle adopts the entry that is at hand for a provider, if it needs that, and reports whether the provider then lacks nothing.
func (r *round) settle(group *survey.LockGroup, p survey.Provider) bool {
	move, repair := r.moves.Of(group, p.Address), permit.RepairOf(group, p)
	isDropped := p.Fit == survey.Unneeded && r.Permit.Ask(permit.Edit{Act: permit.Drop, Group: group, Provider: p.Address}).Granted
	isAtHand := repair.Act == permit.Resolve || p.Fit == survey.Seeded && !p.LacksVersion()
	switch {
	case !move.To.IsZero(), isDropped, repair.Act == permit.AddPlatforms:
		return true
	case p.Fit == survey.Misplaced:
		twin := p.Address.On(group.Engine.DefaultHost())
		return !p.Entry.Conflicted || r.Permit.Ask(permit.Edit{Act: permit.Migrate, Group: group, Provider: twin}).Granted
	case isAtHand:
		target := r.Permit.Targets(group)[p.Address]
		isHeld := len(move.Holds) > 0 && target != nil && target.Named
		move.Adopts = !isHeld && r.Permit.Ask(repair).Granted && r.audits.Of(group, p).CanCreate()
		r.moves.set(group, p.Address, move)
		return move.Adopts
	}
	// A conflict can be resolved in a lock that has other faults.
	isMerelyFaulty := group.Lock.Exists() && !p.Entry.Conflicted
	return isMerelyFaulty && !slices.ContainsFunc(group.Providers, group.Migrates)
}

// partialHold says why a lock stays, in which one provider gets no entry.
func partialHold(group *survey.LockGroup, lacking survey.Provider) *survey.Hold {
	switch {
	case !group.Lock.Exists():
		return &survey.Hold{Pos: group.Roots[0].Tree.Anchor, Reason: "it has no lock, and not all of its providers were locked; `lock-guard fix` makes one"}
	case group.Lock.IsUnclear():
		return group.Lock.InvalidHold()
	}
	reason := fmt.Sprintf("%s gets no entry for %s, and a lock moves to %s whole or not at all", lacking.Address.Short(), group.Engine.Title(), group.Engine.DefaultHost())
	return &survey.Hold{Pos: group.PlaceOf(lacking), Reason: reason}
}
