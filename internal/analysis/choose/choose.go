// Package choose finds a version for each provider that has none that fits, or that the user asks to move.
// It has the old and the new release audited, and gives a move up if either cannot be trusted.
package choose

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Move is what fix would do with one provider of one lock. It is zero if the provider stays without cause for remark.
type Move struct {
	// To is the version that a new entry gets. It may be zero.
	To provider.Version
	// Reason says why it is that one, as in "the newest release". It is empty for a version that another registry's entry gives.
	Reason string
	// Kept are the platforms that the new entry covers besides the wanted ones, because the old one did.
	Kept []provider.Platform
	// Hold is why the provider gets no other version, though it needs one or is asked to move.
	Hold *survey.Hold
	// Failed are the lookups of the new release that failed, and Undated that of a date which ended the search.
	Failed  []audit.LookupError
	Undated *audit.LookupError
}

// Moves holds the moves of a run.
type Moves struct {
	Select Select
	byKey  map[moveKey]Move
}

// moveKey names a lock by its first folder, since the path of a shipped one is not its own.
type moveKey struct {
	dir     string
	address provider.Address
}

// Of returns the move of a provider of a lock.
func (m Moves) Of(group *survey.LockGroup, address provider.Address) Move {
	return m.byKey[moveKey{group.Dirs[0], address}]
}

// Proposal returns the question about the entry that a move makes.
func (m Move) Proposal(group *survey.LockGroup, p survey.Provider) audit.Question {
	p.Fit, p.Entry, p.Version = survey.Unlocked, lockfile.Entry{}, m.To
	return audit.Question{Group: group, Provider: p, Depth: audit.Proposed, Kept: m.Kept}
}

// With returns the failed lookups of an entry, and those of the release that it is to move to.
func (m Move) With(e audit.Entry) []audit.LookupError {
	all := slices.Clip(e.Errors)
	for _, failed := range m.Failed {
		isKnown := func(other audit.LookupError) bool {
			return other.Release == failed.Release && other.Platform == failed.Platform
		}
		if !slices.ContainsFunc(all, isKnown) {
			all = append(all, failed)
		}
	}
	return all
}

// Policy is what the user's settings say of a release in some folders.
type Policy interface {
	ForbidsProvider(dirs []string, id provider.ReleaseID) bool
	Waives(limit Limit, dirs []string, id provider.ReleaseID) bool
}

// Chooser makes the choices.
type Chooser struct {
	audit.Auditor
	Policy Policy
	Select Select
	// Nearby is needed only for SelectNearest.
	Nearby Nearby
	// Narrow says that only the providers that the user names may move, and HashesOnly that none may.
	Narrow, HashesOnly bool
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
	kept    []provider.Platform
}

// Run returns the moves, and the audits with all that was learnt for them.
func (c Chooser) Run(ctx context.Context, facts survey.Facts, audits audit.Result) (Moves, audit.Result) {
	r := &round{Chooser: c, audits: audits, moves: Moves{Select: c.Select, byKey: map[moveKey]Move{}}}
	opens := r.findOpen(facts)
	r.prefetchDates(ctx, opens)
	// What is learnt of a move can undo it, and with it the moves of the roots that follow.
	for settled := false; !settled; settled = !r.review(opens) {
		r.chooseAll(ctx, opens)
		r.audits = c.Ask(ctx, r.audits, r.questions(opens))
	}
	return r.moves, c.Ask(ctx, r.audits, r.stayers(facts.Locks))
}

// findOpen lists the providers that may get a new entry, those of a followed root before those of its followers.
func (r *round) findOpen(facts survey.Facts) (opens []*open) {
	for i := range facts.Locks {
		group := &facts.Locks[i]
		for _, p := range group.Providers {
			if p.HasEntry() && !p.LacksVersion() && !group.IsTarget(p.Address) {
				continue
			}
			q := audit.Question{Group: group, Provider: p, Depth: r.audits.DepthOf(group, p)}
			switch {
			case q.IsOpen(), p.Fit == survey.Carried && q.Depth == audit.Described:
				opens = append(opens, &open{Question: q})
			case !p.Needed() && group.IsTarget(p.Address) && !group.Complete():
				r.set(q, Move{Hold: group.UnreadHold()})
			}
		}
	}
	if len(opens) > 0 {
		r.byRoot = survey.LocksByRoot(facts.Locks, facts.Followed)
		slices.SortStableFunc(opens, func(a, b *open) int { return cmp.Compare(r.leaders(a.Group), r.leaders(b.Group)) })
	}
	return opens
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

func (r *round) set(q audit.Question, move Move) {
	r.moves.byKey[moveKey{q.Group.Dirs[0], q.Address}] = move
}

// mayMove reports whether this run's fix may give a provider of a lock another version.
func (c Chooser) mayMove(group *survey.LockGroup, address provider.Address) bool {
	if c.HashesOnly || group.Untouched || group.Lock.ReadOnly != nil {
		return false
	}
	isBeside := func(e lockfile.Entry) bool { return e.Conflicted && !group.Concerns(e.Address) }
	return !c.Narrow || group.Concerns(address) && !slices.ContainsFunc(group.Lock.Entries, isBeside)
}

// chooseAll makes each choice afresh, but for the moves that were refused.
func (r *round) chooseAll(ctx context.Context, opens []*open) {
	for _, o := range opens {
		if !o.refused {
			move := r.questionOf(ctx, o).answer()
			move.Kept = o.kept
			r.set(o.Question, move)
		}
	}
}

// prefetchDates tries the first choice of every provider side by side. The choices
// themselves are made in order, and would else wait for one provider's dates after another's.
func (r *round) prefetchDates(ctx context.Context, opens []*open) {
	if r.MinimumAge == 0 {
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
		if o.refused || move.To.IsZero() || r.isForbidden(o.Group, o.Address, move.To) {
			continue
		}
		proposal := move.Proposal(o.Group, o.Provider)
		proposal.Written = r.Repair && r.mayMove(o.Group, o.Address)
		questions = append(questions, proposal)
		if o.Depth == audit.Skipped {
			outgoing := o.Question
			outgoing.Depth = audit.Outgoing
			questions = append(questions, outgoing)
		}
	}
	return questions
}

// stayers asks about the entries that were to move and do not, of which too little is known.
func (r *round) stayers(groups []survey.LockGroup) (questions []audit.Question) {
	for i := range groups {
		group := &groups[i]
		for _, p := range group.Providers {
			if !group.IsTarget(p.Address) || p.Fit != survey.Fits || !r.Repair {
				continue
			}
			move := r.moves.Of(group, p.Address)
			moves := !move.To.IsZero() && r.mayMove(group, p.Address)
			// A run that is only about a move has nothing more to say of an entry that a line holds back.
			isMoot := r.OnlyTargets && move.Hold != nil && r.audits.DepthOf(group, p) == audit.Skipped
			if !moves && !isMoot {
				questions = append(questions, r.About(group, p))
			}
		}
	}
	return questions
}

func (r *round) isForbidden(group *survey.LockGroup, address provider.Address, v provider.Version) bool {
	return r.Policy.ForbidsProvider(group.Dirs, provider.ReleaseID{Address: address, Version: v})
}
