// Package choose finds a version for each provider that has none that fits, or that the user asks to move.
//
// It chooses only where the permit allows, has the old and the new release audited, and gives a move up if either
// cannot be trusted. So a move that comes out of it is one that the plan makes.
package choose

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Policy is what the user's settings say of a release in some folders.
type Policy interface {
	ForbidsProvider(dirs []string, id provider.ReleaseID) bool
	Waives(limit Limit, dirs []string, id provider.ReleaseID) bool
}

// Chooser makes the choices.
type Chooser struct {
	Auditor audit.Auditor
	Permit  permit.Permit
	Policy  Policy
	Nearby  Nearby
}

// round is one run of a Chooser.
type round struct {
	Chooser
	audits      audit.Result
	moves       Moves
	byRoot      map[string]*survey.LockGroup
	lockedBelow memo.Lazy[map[place]map[provider.Version][]string]
}

// open is a provider for which a version is sought.
type open struct {
	audit.Question
	// refused says that its move turned out not to be safe, which is final.
	refused bool
	// wantsWindows says that a version without that platform would take it from the entry.
	wantsWindows bool
}

// Run returns the moves, and the audits with all that was learnt for them.
func (c Chooser) Run(ctx context.Context, facts survey.Facts, audits audit.Result) (Moves, audit.Result) {
	r, opens := c.start(ctx, facts, audits)
	// What is learnt of a move can undo it, and with it the other moves of its lock and of the roots that follow.
	for again := true; again; again = r.review(opens) || r.keepWhole(facts.Locks, opens) {
		r.chooseAll(ctx, opens)
		r.audits = c.Auditor.Ask(ctx, r.audits, slices.Concat(r.questions(opens), r.stayers(facts.Locks)))
	}
	return r.moves, r.audits
}

// Wanted returns the versions that the providers which are asked to move would take. It neither asks the permit nor audits a release.
func (c Chooser) Wanted(ctx context.Context, facts survey.Facts, audits audit.Result) Moves {
	r, opens := c.start(ctx, facts, audits)
	for _, o := range opens {
		r.moves.set(o.Group, o.Address, r.questionOf(ctx, o).wanted())
	}
	return r.moves
}

func (c Chooser) start(ctx context.Context, facts survey.Facts, audits audit.Result) (*round, []*open) {
	r := &round{Chooser: c, audits: audits, moves: Moves{byLock: map[string]map[provider.Address]Move{}, stay: map[string]bool{}}}
	opens := r.findOpen(facts)
	r.prefetchDates(ctx, opens)
	return r, opens
}

// findOpen lists the providers that may get a new entry, those of a followed root before those of its followers.
func (r *round) findOpen(facts survey.Facts) (opens []*open) {
	for i := range facts.Locks {
		group := &facts.Locks[i]
		targets := r.Permit.Targets(group)
		for address, target := range targets {
			r.moves.set(group, address, r.withoutChoice(group, address, target))
		}
		for _, p := range group.Providers {
			if p.HasEntry() && !p.LacksVersion() && targets[p.Address] == nil {
				continue
			}
			q := audit.Question{Group: group, Provider: p, Depth: r.audits.DepthOf(group, p), Target: targets[p.Address]}
			if q.IsOpen() || p.Fit == survey.Carried && q.Depth == audit.Described {
				opens = append(opens, &open{Question: q})
			}
		}
	}
	if len(opens) > 0 {
		r.byRoot = survey.LocksByRoot(facts.Locks, facts.Followed)
		slices.SortStableFunc(opens, func(a, b *open) int { return cmp.Compare(r.leaders(a.Group), r.leaders(b.Group)) })
	}
	return opens
}

// withoutChoice returns the move of a provider that is asked to move, unless a version is sought for it.
func (r *round) withoutChoice(group *survey.LockGroup, address provider.Address, target *permit.Target) Move {
	p, _ := group.Provider(address)
	switch {
	case !group.Lock.Readable():
		return heldBy(group.Lock.InvalidHold())
	case !p.Needed():
		return heldBy(group.UnreadHold())
	case target.Named && r.audits.DepthOf(group, p) == audit.Forbidden:
		return heldBy(&survey.Hold{Reason: "the policy forbids it"})
	}
	return Move{}
}

// leaders counts the roots that a group follows, directly or through others.
func (r *round) leaders(group *survey.LockGroup) (most int) {
	for _, root := range group.Roots {
		count := 0
		for next := r.byRoot[root.Follows.Dir]; next != nil && count < len(r.byRoot); count++ {
			at := slices.IndexFunc(next.Roots, func(other survey.Root) bool { return other.Path == root.Follows.Dir })
			root = next.Roots[at]
			next = r.byRoot[root.Follows.Dir]
		}
		most = max(most, count)
	}
	return most
}

// chooseAll makes each choice afresh, but for the moves that were refused.
func (r *round) chooseAll(ctx context.Context, opens []*open) {
	for _, o := range opens {
		if !o.refused {
			move := r.questionOf(ctx, o).answer()
			move.Kept = o.Kept
			r.moves.set(o.Group, o.Address, move)
		}
	}
}

// prefetchDates tries the first choice of every provider side by side. The choices
// themselves are made in order, and would else wait for one provider's dates after another's.
func (r *round) prefetchDates(ctx context.Context, opens []*open) {
	if r.Auditor.MinimumAge == 0 {
		return
	}
	first := map[provider.Address]*open{}
	for _, o := range slices.Backward(opens) {
		first[o.Address] = o
	}
	each := iter.Iterator[*open]{MaxGoroutines: len(first)}
	each.ForEach(slices.Collect(maps.Values(first)), func(o **open) { r.questionOf(ctx, *o).answer() })
}

// questions asks about the two releases of each move.
func (r *round) questions(opens []*open) (questions []audit.Question) {
	for _, o := range opens {
		move := r.moves.Of(o.Group, o.Address)
		if move.To.IsZero() {
			continue
		}
		proposal := move.Proposal(o.Group, o.Provider)
		proposal.Written = r.Auditor.Repair
		questions = append(questions, proposal)
		if o.Depth == audit.Skipped {
			questions = append(questions, audit.Question{Group: o.Group, Provider: o.Provider, Depth: audit.Outgoing, Written: proposal.Written})
		}
	}
	return questions
}

// stayers asks about the entries that were to move and do not, of which too little is known.
func (r *round) stayers(groups []survey.LockGroup) (questions []audit.Question) {
	for i := range groups {
		group := &groups[i]
		targets := r.Permit.Targets(group)
		for _, p := range group.Providers {
			if targets[p.Address] == nil || p.Fit != survey.Fits || !r.Auditor.Repair {
				continue
			}
			move := r.moves.Of(group, p.Address)
			// A run that is only about a move has nothing more to say of an entry that a line holds back.
			isMoot := r.Auditor.OnlyTargets() && len(move.Holds) > 0 && r.audits.DepthOf(group, p) == audit.Skipped
			if move.To.IsZero() && !isMoot {
				questions = append(questions, r.Auditor.About(group, p))
			}
		}
	}
	return questions
}
