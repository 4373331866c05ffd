package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
)

// question is the choice of a version for one provider of one lock.
type question struct {
	*chooser
	ctx   context.Context
	group LockGroup
	need  Need
	list  VersionList
	// locked is the version that the lock has, whether or not it fits. It is zero for a new entry.
	locked provider.Version
}

// choice is a version with the reason for it, or else why there is none. It is zero if nothing is to change.
type choice struct {
	version provider.Version
	reason  string
	hold    *Hold
	// failed is the lookup of a date that ended the search. Another version would then be a guess.
	failed *LookupError
}

var allLimits = []Limit{AgeLimit, FollowsLimit, PlatformLimit}

// answer returns the selection once the choice is made.
func (q question) answer(sel Selection) Selection {
	target, asked := q.group.Targets[sel.Address]
	if q.list.Err != nil {
		sel.MoveError = &LookupError{Release: provider.ReleaseID{Address: sel.Address}, Err: q.list.Err}
		if target.Narrow {
			sel.Hold = errorHold(*sel.MoveError)
		}
		return sel
	}
	fits := q.group.fits(sel)
	newest, someFit := q.need.Constraints.Newest(q.list.Versions())
	sel.Conflict = !fits && !someFit
	var c choice
	switch {
	case !target.Version.IsZero():
		c = q.named(target)
	case sel.Conflict:
	case fits:
		c = q.upgrade(target)
	default:
		c = q.choose(asked, newest)
	}
	switch {
	case c.version.IsZero():
		// An entry that is still to be made from a seed, or on this engine's registry, is made without the upgrade.
		if !fits || sel.Origin == Locked || q.group.usesSeed() || !target.Version.IsZero() {
			sel.Hold, sel.MoveError = c.hold, c.failed
		}
	case !q.group.CanChoose():
		if asked {
			sel.Hold = q.group.UnreadHold()
		}
	case q.group.usesSeed():
		sel.Hold = &Hold{Pos: q.group.seed.At(sel.Entry.Line), Reason: "its wrapper supplies this lock; copy it into the root, which can then move by itself"}
	case q.group.UsedElsewhere && !q.locked.IsZero():
		sel.Hold = &Hold{Pos: q.group.Lock.At(0), Reason: "a folder that is not checked may use this lock; check them together"}
	case c.version == sel.Version:
	case sel.Origin == Locked:
		sel.Next = &Selection{Address: sel.Address, Version: c.version, Origin: Chosen, Reason: c.reason, Needed: true, Replaces: sel.Entry}
	default:
		return Selection{Address: sel.Address, Version: c.version, Origin: Chosen, Reason: c.reason, Needed: true, Replaces: sel.Replaces}
	}
	return sel
}

// named takes the version that the user names, however young or untested. The rules then say so.
func (q question) named(target Target) choice {
	v, reason := target.Version, "as asked"
	if target.From != "" {
		reason = "as in " + target.From
	}
	if target.Rival != "" {
		return choice{hold: &Hold{Reason: fmt.Sprintf("the roots share a lock, but %s and %s have different versions", target.From, target.Rival)}}
	}
	if !q.isListed(v) {
		return choice{hold: &Hold{Reason: fmt.Sprintf("%s is not published", v)}}
	}
	var limits []Limit
	if q.isListed(q.locked) {
		limits = append(limits, PlatformLimit)
	}
	if hold := q.obstacle(v, limits...); hold != nil {
		return choice{hold: hold}
	}
	return choice{version: v, reason: reason}
}

// upgrade looks above a locked version that fits, and below it only if it is withdrawn or denied.
func (q question) upgrade(target Target) choice {
	candidates := q.candidates()
	if q.isListed(q.locked) && !q.forbids(q.group, provider.ReleaseID{Address: q.need.Address, Version: q.locked}) {
		candidates = candidates[:slices.Index(candidates, q.locked)]
	}
	isBeyond := func(v provider.Version) bool {
		return q.Select == SelectNearest && q.locked.StepTo(v) == provider.MajorStep
	}
	beyond := slices.ContainsFunc(candidates, isBeyond)
	c := q.first(slices.DeleteFunc(candidates, isBeyond), allLimits...)
	newest, _ := provider.Constraints{}.Newest(q.list.Versions())
	switch {
	case !c.version.IsZero() && beyond:
		c.reason += " within the major"
	case c != choice{}:
	case beyond:
		c.hold = &Hold{Reason: "select is nearest, which stays within the major; name the version, or set select to newest"}
	case target.Narrow && newest.Compare(q.locked) > 0:
		c.hold = constraintHold(q.need, newest)
	}
	return c
}

// choose finds a version where the lock has none that fits. newest is the highest that does.
func (q question) choose(upgrading bool, newest provider.Version) choice {
	candidates, anchor := q.candidates(), q.locked
	if v := q.group.deletedVersion(q.need, q.Base); !upgrading && q.isListed(v) && q.obstacle(v) == nil {
		return choice{version: v, reason: "as at the base"}
	}
	if q.Select == SelectNearest {
		if q.Base != nil {
			anchor = cmp.Or(anchor, q.Base(q.group.Dirs[0], q.need.Address).Version)
		}
		nearby := q.nearVersions()
		if !upgrading {
			c := q.firstNear(nearby)
			if c != (choice{}) {
				return c
			}
		}
		for _, near := range nearby {
			anchor = cmp.Or(anchor, near.version)
		}
		if !anchor.IsZero() {
			slices.SortStableFunc(candidates, func(a, b provider.Version) int { return slices.Compare(distance(anchor, a), distance(anchor, b)) })
		}
	}
	// A lock that works is better than none, so the limits give way one by one. The age never does, and a move loses no platform.
	attempts := [][]Limit{allLimits, {AgeLimit, PlatformLimit}}
	if !q.isListed(q.locked) {
		attempts = [][]Limit{allLimits, {AgeLimit, FollowsLimit}, {AgeLimit, PlatformLimit}, {AgeLimit}}
	}
	var c choice
	for _, limits := range attempts {
		c = q.first(candidates, limits...)
		if c.failed != nil {
			return c
		}
		if !c.version.IsZero() {
			if candidates[0] != newest {
				c.reason += " in the closest major"
			}
			return c
		}
	}
	if !slices.ContainsFunc(candidates, func(v provider.Version) bool { return q.obstacle(v) == nil }) {
		// Only forbidden versions fit. One is selected, so that the rules can name it.
		return choice{version: newest}
	}
	return c
}

// firstNear returns the first of the nearby versions that has no obstacle, or the failed lookup that ends the search.
func (q question) firstNear(nearby []choice) choice {
	for _, near := range nearby {
		if !q.isListed(near.version) {
			continue
		}
		c := q.first([]provider.Version{near.version}, allLimits...)
		switch {
		case c.failed != nil:
			return c
		case c.hold == nil:
			return near
		}
	}
	return choice{}
}

// candidates returns the versions that the constraints allow, the highest first.
func (q question) candidates() []provider.Version {
	versions := slices.DeleteFunc(q.list.Versions(), func(v provider.Version) bool { return !q.need.Constraints.Allows(v) })
	slices.Reverse(versions)
	return versions
}

// first returns the first candidate without an obstacle or, failing that, the obstacle of the first.
func (q question) first(candidates []provider.Version, limits ...Limit) (c choice) {
	for _, v := range candidates {
		hold := q.obstacle(v, limits...)
		if hold != nil && hold.Unanswered {
			id := provider.ReleaseID{Address: q.need.Address, Version: v}
			return choice{hold: hold, failed: &LookupError{Release: id, OfDate: true, Err: q.candidateDate(v).Err}}
		}
		if c.hold = cmp.Or(c.hold, hold); hold != nil {
			continue
		}
		reason := "the newest release"
		if !q.need.Constraints.IsZero() {
			reason = fmt.Sprintf("the newest that fits %q", q.need.Constraints)
		}
		if c.hold != nil {
			reason = "since " + c.hold.Reason + ", " + reason
		}
		return choice{version: v, reason: reason}
	}
	return c
}

// distance orders versions by how many majors they are from anchor. Below 1.0, a minor counts as a major.
func distance(anchor, v provider.Version) []uint64 {
	gap := func(a, b uint64) uint64 { return max(a, b) - min(a, b) }
	if anchor.Major() == 0 && v.Major() == 0 {
		return []uint64{0, gap(anchor.Minor(), v.Minor())}
	}
	return []uint64{gap(anchor.Major(), v.Major()), 0}
}

func errorHold(failed LookupError) *Hold {
	return &Hold{Reason: failed.Err.Host + ": " + failed.Err.Cause, Unanswered: !failed.IsAnswer()}
}
