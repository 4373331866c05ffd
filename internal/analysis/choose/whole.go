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
		hold := r.obstacleToWhole(group)
		if hold != nil {
			r.moves.stay[group.Dirs[0]], holds[group] = true, hold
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
		withheld := heldBy(hold)
		withheld.Withheld = true
		r.moves.set(o.Group, o.Address, withheld)
		o.refused, changed = true, true
	}
	return changed
}

// obstacleToWhole says why a lock cannot be made whole, or is nil if it can.
func (r *round) obstacleToWhole(group *survey.LockGroup) *survey.Hold {
	migrates := slices.ContainsFunc(group.Providers, group.Migrates)
	for _, p := range group.Providers {
		if !r.settle(group, p) {
			return partialHold(group, p)
		}
		cause := ""
		if migrates {
			cause = r.whyLeftBehind(group, p)
		}
		if cause != "" {
			return &survey.Hold{Pos: group.PlaceOf(p), Reason: cause}
		}
	}
	return nil
}

// whyLeftBehind says why an entry would stay on the old registry, and so fail the new engine's read-only init. It is empty for any other.
func (r *round) whyLeftBehind(group *survey.LockGroup, p survey.Provider) string {
	switch {
	case p.Address.Host != group.Engine.Other().DefaultHost():
	case p.Needed() && group.Engine.Reroutes(p.Address):
		return fmt.Sprintf("%s's read-only init fails on %s; write its source without the host", group.Engine.Title(), p.Address)
	case p.Fit != survey.Unneeded || r.isDropped(group, p):
	case group.Complete():
		return fmt.Sprintf("%s would stay behind, since the configuration does not need it; once the state does not either, add --prune", p.Address)
	default:
		return fmt.Sprintf("%s would stay behind, since only what was not read may need it", p.Address)
	}
	return ""
}

func (r *round) isDropped(group *survey.LockGroup, p survey.Provider) bool {
	return p.Fit == survey.Unneeded && r.Permit.Ask(permit.Edit{Act: permit.Drop, Group: group, Provider: p.Address}).Granted
}

// settle adopts the entry that is at hand for a provider, if it needs that, and reports whether the provider then lacks nothing.
func (r *round) settle(group *survey.LockGroup, p survey.Provider) bool {
	move, repair := r.moves.Of(group, p.Address), permit.RepairOf(group, p)
	isAtHand := repair.Act == permit.Resolve || p.Fit == survey.Seeded && !p.LacksVersion()
	switch {
	case !move.To.IsZero(), r.isDropped(group, p), repair.Act == permit.AddPlatforms:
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
