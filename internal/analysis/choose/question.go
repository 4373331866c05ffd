package choose

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// question is the choice of a version for one provider of one lock.
type question struct {
	*round
	ctx   context.Context
	group *survey.LockGroup
	survey.Provider
	list audit.VersionList
}

func (r *round) questionOf(ctx context.Context, o *open) question {
	return question{round: r, ctx: ctx, group: o.Group, Provider: o.Provider, list: r.audits.ListFor(o.Group, o.Address)}
}

// locked returns the version that the lock has, whether or not it fits. It is zero for a new entry.
func (q question) locked() provider.Version {
	misplaced := q.group.Misplaced(q.Need)
	switch {
	case q.Fit == survey.Unlocked && len(misplaced) > 0:
		return misplaced[len(misplaced)-1].Version
	case q.Fit == survey.Seeded && q.LacksVersion():
		return provider.Version{}
	}
	return q.Version
}

// choice is a version with the reason for it, or else why there is none. It is zero if nothing is to change.
type choice struct {
	version provider.Version
	reason  string
	hold    *survey.Hold
	// failed is the lookup of a date that ended the search. Another version would then be a guess.
	failed *audit.LookupError
}

var allLimits = []Limit{AgeLimit, FollowsLimit, PlatformLimit}

// answer returns the provider's move.
func (q question) answer() Move {
	target, asked := q.group.Targets[q.Address]
	// An entry on the other engine's registry moves to this one's, unless another version is found.
	var unasked Move
	if q.Fit == survey.Carried && q.group.CanChoose() {
		unasked.To = q.Version
	}
	if q.Fit == survey.Carried && (!asked || target.Version == q.Version) && target.Rival == "" {
		return unasked
	}
	if q.list.Err != nil {
		if target.Narrow {
			return Move{Hold: errorHold(audit.LookupError{Err: q.list.Err})}
		}
		return unasked
	}
	c := q.choose(target, asked)
	// An entry that is still to be made from a seed, or on this engine's registry, is made without the upgrade.
	isMadeAnyway := q.Fit != survey.Fits && !q.LacksVersion() && target.Version.IsZero()
	switch {
	case c.version.IsZero() && isMadeAnyway, c.version == q.Version && !q.LacksVersion() && c.hold == nil:
		return unasked
	case c.version.IsZero():
		return Move{Hold: c.hold, Undated: c.failed}
	case !q.group.CanChoose() && asked:
		return Move{Hold: q.group.UnreadHold()}
	case !q.group.CanChoose():
		return Move{}
	case q.group.Lock.UsedElsewhere && !q.locked().IsZero():
		return Move{Hold: &survey.Hold{Pos: q.group.Lock.At(0), Reason: "a folder that is not checked may use this lock; check them together"}}
	}
	return Move{To: c.version, Reason: c.reason}
}

func (q question) choose(target survey.Target, asked bool) choice {
	newest, someFit := q.Need.Constraints.Newest(q.list.Versions())
	switch {
	case !target.Version.IsZero():
		return q.named(target)
	case !q.LacksVersion():
		return q.upgrade(target)
	case someFit:
		return q.replacement(asked, newest)
	}
	return choice{}
}

// named takes the version that the user names, however young or untested. The rules then say so.
func (q question) named(target survey.Target) choice {
	v, reason := target.Version, "as asked"
	if target.From != "" {
		reason = "as in " + target.From
	}
	if target.Rival != "" {
		return choice{hold: &survey.Hold{Reason: fmt.Sprintf("the roots share a lock, but %s and %s have different versions", target.From, target.Rival)}}
	}
	if !q.isListed(v) {
		return choice{hold: &survey.Hold{Reason: fmt.Sprintf("%s is not published", v)}}
	}
	var limits []Limit
	if q.isListed(q.locked()) {
		limits = append(limits, PlatformLimit)
	}
	if hold := q.obstacle(v, limits...); hold != nil {
		return choice{hold: hold}
	}
	return choice{version: v, reason: reason}
}

// upgrade looks above a locked version that fits, and below it only if it is withdrawn or denied.
func (q question) upgrade(target survey.Target) choice {
	candidates := q.candidates()
	if q.isListed(q.locked()) && !q.isForbidden(q.group, q.Address, q.locked()) {
		candidates = candidates[:slices.Index(candidates, q.locked())]
	}
	isBeyond := func(v provider.Version) bool {
		return q.Select == SelectNearest && q.locked().StepTo(v) == provider.MajorStep
	}
	beyond := slices.ContainsFunc(candidates, isBeyond)
	c := q.first(slices.DeleteFunc(candidates, isBeyond), allLimits...)
	newest, _ := provider.Constraints{}.Newest(q.list.Versions())
	switch {
	case !c.version.IsZero() && beyond:
		c.reason += " within the major"
	case c != choice{}:
	case beyond:
		c.hold = &survey.Hold{Reason: "select is nearest, which stays within the major; name the version, or set select to newest"}
	case target.Narrow && newest.Compare(q.locked()) > 0:
		c.hold = constraintHold(q.Need, newest)
	}
	return c
}

// replacement finds a version where the lock has none that fits. newest is the highest that does.
func (q question) replacement(upgrading bool, newest provider.Version) choice {
	candidates, anchor := q.candidates(), q.locked()
	deleted := q.Deleted()
	if !upgrading && q.isListed(deleted) && q.obstacle(deleted) == nil {
		return choice{version: deleted, reason: "as at the base"}
	}
	if q.Select == SelectNearest {
		if len(q.Base) > 0 {
			anchor = cmp.Or(anchor, q.Base[0].Version)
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
	if !q.isListed(q.locked()) {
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
	versions := slices.DeleteFunc(q.list.Versions(), func(v provider.Version) bool { return !q.Need.Constraints.Allows(v) })
	slices.Reverse(versions)
	return versions
}

// first returns the first candidate without an obstacle or, failing that, the obstacle of the first.
func (q question) first(candidates []provider.Version, limits ...Limit) (c choice) {
	for _, v := range candidates {
		hold := q.obstacle(v, limits...)
		if hold != nil && hold.Unanswered {
			id := provider.ReleaseID{Address: q.Address, Version: v}
			return choice{hold: hold, failed: &audit.LookupError{Release: id, Err: q.CandidateDate(q.ctx, q.group, id).Err}}
		}
		if c.hold = cmp.Or(c.hold, hold); hold != nil {
			continue
		}
		reason := "the newest release"
		if !q.Need.Constraints.IsZero() {
			reason = fmt.Sprintf("the newest that fits %q", q.Need.Constraints)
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
