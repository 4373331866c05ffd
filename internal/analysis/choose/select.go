package choose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// selector is one value of select, for one provider.
type selector struct {
	// inUse lists the versions that are tried first, unless the provider is to be upgraded.
	inUse func() []use
	// tiers sorts the versions that fit, the best first. There is at least one such version.
	tiers               func() []tier
	upgradesWithinMajor bool
	// excuse ends the reason for a step to another major that was not needed.
	excuse string
}

// tier is some versions in the order of preference, and the reason to give for one of them.
type tier struct {
	versions []provider.Version
	reason   string
}

func (q question) selector() selector {
	switch q.Permit.Intent.Select {
	case permit.Newest:
		return selector{inUse: q.deleted, tiers: q.fromNewest, excuse: ", and select is newest"}
	case permit.Nearest:
		inUse := func() []use { return slices.Concat(q.deleted(), q.nearby()) }
		return selector{inUse: inUse, tiers: q.byClosestMajor, upgradesWithinMajor: true}
	}
	inUse := func() []use {
		if !q.locked().IsZero() {
			return q.earlier()
		}
		return slices.Concat(q.earlier(), q.installed(), q.followed())
	}
	return selector{inUse: inUse, tiers: q.bySmallestStep}
}

func (q question) newestThatFits() string {
	if q.Need.Constraints.IsZero() {
		return "the newest release"
	}
	return fmt.Sprintf("the newest that fits %q", q.Need.Constraints)
}

func (q question) fromNewest() []tier { return []tier{{q.candidates(), q.newestThatFits()}} }

func (q question) byClosestMajor() []tier {
	anchor, candidates := cmp.Or(q.locked(), q.Group.Anchor(q.Provider)), q.candidates()
	for _, near := range q.nearby() {
		anchor = cmp.Or(anchor, near.version)
	}
	newest, reason := candidates[0], q.newestThatFits()
	if !anchor.IsZero() {
		slices.SortStableFunc(candidates, func(a, b provider.Version) int { return slices.Compare(distance(anchor, a), distance(anchor, b)) })
	}
	if candidates[0] != newest {
		reason += " in the closest major"
	}
	return []tier{{candidates, reason}}
}

// distance orders versions by how many majors they are from anchor. Below 1.0, a minor counts as a major.
func distance(anchor, v provider.Version) []uint64 {
	gap := func(a, b uint64) uint64 { return max(a, b) - min(a, b) }
	if anchor.Major() == 0 && v.Major() == 0 {
		return []uint64{0, gap(anchor.Minor(), v.Minor())}
	}
	return []uint64{gap(anchor.Major(), v.Major()), 0}
}

// bySmallestStep gives the anchor's own major, from its closest minor on, then each higher major, and then all that is lower.
// Going down comes last, since a state that a provider has written may be unreadable to an older one.
func (q question) bySmallestStep() (tiers []tier) {
	anchor := q.Group.Anchor(q.Provider)
	if anchor.IsZero() || q.Target != nil {
		return q.fromNewest()
	}
	closest := "the closest that fits"
	if !q.Need.Constraints.IsZero() {
		closest += fmt.Sprintf(" %q", q.Need.Constraints)
	}
	lower := slices.DeleteFunc(q.candidates(), func(v provider.Version) bool { return v.Compare(anchor) >= 0 })
	for rest := slices.DeleteFunc(q.candidates(), func(v provider.Version) bool { return v.Compare(anchor) < 0 }); len(rest) > 0; {
		lowest := rest[len(rest)-1]
		start := slices.IndexFunc(rest, func(v provider.Version) bool { return lowest.StepTo(v) != provider.MajorStep })
		major := tier{rest[start:], q.newestThatFits() + " in the closest major"}
		if anchor.StepTo(lowest) != provider.MajorStep {
			slices.SortStableFunc(major.versions, func(a, b provider.Version) int { return cmp.Compare(a.Minor(), b.Minor()) })
			major.reason = closest
		}
		tiers, rest = append(tiers, major), rest[:start]
	}
	if len(lower) > 0 {
		tiers = append(tiers, tier{lower, closest})
	}
	return tiers
}
