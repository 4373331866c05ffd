package choose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// question is the choice of a version for one provider of one lock.
type question struct {
	*round
	*open
	ctx  context.Context
	list audit.VersionList
}

func (r *round) questionOf(ctx context.Context, o *open) question {
	return question{round: r, open: o, ctx: ctx, list: r.audits.ListFor(o.Group, o.Address)}
}

// locked returns the version that the lock has, whether or not it fits. It is zero for a new entry.
func (q question) locked() provider.Version {
	misplaced := q.Group.Misplaced(q.Need)
	switch {
	case q.Fit == survey.Unlocked && len(misplaced) > 0:
		return misplaced[len(misplaced)-1].Version
	case q.Fit == survey.Seeded && q.LacksVersion():
		return provider.Version{}
	}
	return q.Version
}

// answer returns the provider's move, as far as the permit allows it.
func (q question) answer() Move {
	edit := permit.RepairOf(q.Group, q.Provider)
	if edit.Act != permit.Migrate {
		edit.Act = permit.Choose
	}
	answer, isNamed := q.Permit.Ask(edit), q.Target != nil && q.Target.Named
	if !answer.Granted && q.Target == nil {
		return q.refusedBy(answer.Refusal)
	}
	move := q.wanted()
	switch {
	case move.To.IsZero():
		return move
	case answer.Granted:
		return q.withCaution(move)
	case isNamed || !q.Group.CanChoose():
		return heldBy(cmp.Or(answer.Refusal, &survey.Hold{Reason: "the policy silences the finding that its entry is missing"}))
	}
	return q.refusedBy(answer.Refusal)
}

// refusedBy holds a provider that nobody has named, unless its findings give the reason.
// They say what the options rule out, what is unread, and why a root gets no lock.
func (q question) refusedBy(refusal *survey.Hold) Move {
	lock := q.Group.Lock
	if refusal == nil || refusal.Pos.IsZero() || !q.Group.CanChoose() || !lock.Exists() && lock.ReadOnly != nil {
		return Move{}
	}
	return heldBy(refusal)
}

// withCaution adds to a move's reason what its reviewer must not miss.
func (q question) withCaution(move Move) Move {
	from := q.Group.Anchor(q.Provider)
	isMajor := func(v provider.Version) bool { return from.StepTo(v) == provider.MajorStep }
	if from.IsZero() || move.Reason == "" || !isMajor(move.To) {
		return move
	}
	move.Reason += "; this crosses a major version"
	hadChoice := q.Target == nil && len(slices.DeleteFunc(q.candidates(), isMajor)) > 0
	if hadChoice {
		move.Reason += q.selector().excuse
	}
	return move
}

// wanted returns the move that the provider needs, or is asked to make.
func (q question) wanted() Move {
	target := q.Target
	// An entry on the other engine's registry moves to this one's, unless another version is found.
	var unasked Move
	if q.Fit == survey.Carried {
		unasked.To = q.Version
	}
	switch {
	case !q.IsOpen():
		return unasked
	case q.list.Err != nil && target != nil && target.Named:
		return heldBy(errorHold(audit.LookupError{Err: q.list.Err}))
	case q.list.Err != nil:
		return unasked
	case target != nil && !target.Version.IsZero():
		return q.named(*target)
	case q.LacksVersion():
		return q.replacement()
	}
	move := q.upgrade()
	// An entry that is still to be made from a seed, or on this engine's registry, is made without the upgrade.
	if move.To.IsZero() && q.Fit != survey.Fits {
		return unasked
	}
	return move
}

// named takes the version that the user names, however young or untested. The rules then say so.
func (q question) named(target permit.Target) Move {
	v, reason := target.Version, "as asked"
	if target.From != "" {
		reason = "as in " + target.From
	}
	if target.Rival != "" {
		return heldBy(&survey.Hold{Reason: fmt.Sprintf("the roots share a lock, but %s and %s have different versions", target.From, target.Rival)})
	}
	if !q.isListed(v) {
		return heldBy(&survey.Hold{Reason: fmt.Sprintf("%s is not published", v)})
	}
	holds := q.obstacles(v, LossLimit)
	if len(holds) > 0 {
		return Move{Holds: holds}
	}
	return Move{To: v, Reason: reason}
}

// upgrade looks above a locked version that fits, and below it only if it is withdrawn or denied.
func (q question) upgrade() Move {
	candidates, locked := q.candidates(), q.locked()
	limits := allLimits
	switch {
	case !q.isListed(locked):
		limits = []Limit{FollowsLimit, PlatformLimit, AgeLimit}
	case !q.isForbidden(locked):
		candidates = candidates[:slices.Index(candidates, locked)]
	}
	staysInMajor := q.selector().upgradesWithinMajor
	isBeyond := func(v provider.Version) bool { return staysInMajor && locked.StepTo(v) == provider.MajorStep }
	beyond := slices.ContainsFunc(candidates, isBeyond)
	move := q.first(tier{slices.DeleteFunc(candidates, isBeyond), q.newestThatFits()}, limits...)
	newest, _ := provider.Constraints{}.Newest(q.list.Versions())
	switch {
	case !move.To.IsZero() && beyond:
		move.Reason += " within the major"
	case !move.To.IsZero() || len(move.Holds) > 0:
	case beyond:
		return heldBy(&survey.Hold{Reason: "select is nearest, which stays within the major; name the version, or set select to newest"})
	case q.Target.Named && newest.Compare(locked) > 0:
		move.Holds = q.Need.Holds(newest)
	}
	return move
}

// replacement finds a version where the lock has none that fits.
func (q question) replacement() (move Move) {
	if len(q.candidates()) == 0 {
		if q.Target != nil && q.Target.Named {
			move.Holds = conflictHolds(q.Need)
		}
		return move
	}
	selector := q.selector()
	if q.Target == nil {
		move = q.firstInUse(selector.inUse())
	}
	if !move.To.IsZero() || move.Undated != nil {
		return move
	}
	// A lock that works is better than none, so the limits give way one by one. The age never does, and a move loses no platform.
	attempts := [][]Limit{{FollowsLimit, LossLimit}, {LossLimit}}
	if !q.isListed(q.locked()) {
		attempts = [][]Limit{{FollowsLimit, PlatformLimit}, {FollowsLimit, LossLimit}, {PlatformLimit}, {LossLimit}}
	}
	tiers := selector.tiers()
	for _, limits := range attempts {
		move = q.first(q.bestTier(tiers, limits), append(limits, AgeLimit)...)
		if !move.To.IsZero() || move.Undated != nil {
			break
		}
	}
	return move
}

// bestTier returns the first tier with a version that only its age could rule out. That passes, so it is no reason for a larger step.
func (q question) bestTier(tiers []tier, limits []Limit) tier {
	isFree := func(v provider.Version) bool { return len(q.obstacles(v, limits...)) == 0 }
	return tiers[max(0, slices.IndexFunc(tiers, func(t tier) bool { return slices.ContainsFunc(t.versions, isFree) }))]
}

// firstInUse returns the first of some versions that has no obstacle, or the failed lookup that ends the search.
func (q question) firstInUse(uses []use) Move {
	for _, use := range uses {
		if !q.isListed(use.version) {
			continue
		}
		move := q.first(tier{[]provider.Version{use.version}, use.reason}, use.limits...)
		if !move.To.IsZero() || move.Undated != nil {
			return move
		}
	}
	return Move{}
}

// candidates returns the versions that the constraints allow, the highest first.
func (q question) candidates() []provider.Version {
	versions := slices.DeleteFunc(q.list.Versions(), func(v provider.Version) bool { return !q.Need.Constraints.Allows(v) })
	slices.Reverse(versions)
	return versions
}

// first returns the first version of a tier without an obstacle or, failing that, the obstacles of the first.
func (q question) first(t tier, limits ...Limit) (move Move) {
	for _, v := range t.versions {
		holds := q.obstacles(v, limits...)
		switch {
		case len(holds) == 0 && move.Holds == nil:
			return Move{To: v, Reason: t.reason}
		case len(holds) == 0:
			cause, _, _ := strings.Cut(move.Holds[0].Reason, "; ")
			return Move{To: v, Reason: "since " + cause + "; otherwise " + t.reason}
		case holds[0].Unanswered:
			// Another version would be a guess.
			id := provider.ReleaseID{Address: q.Address, Version: v}
			return Move{Holds: holds, Undated: &audit.LookupError{Release: id, Err: q.Auditor.CandidateDate(q.ctx, q.Group, id).Err}}
		case move.Holds == nil:
			move.Holds = holds
		}
	}
	return move
}
