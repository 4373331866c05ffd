package audit

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// This file decides whether an entry is to cover Windows because a former one did. A lock does not say
// whose hash is whose, so learning that costs the Windows package of the former entry's release.

// Wish says what a provider's former entries show of Windows.
type Wish int

// The wishes.
const (
	NoWish Wish = iota
	// Incidental: an entry had it, but had every other published platform too.
	Incidental
	// Wished: someone has added it.
	Wished
)

// isRemade reports whether fix would write the entry afresh.
func (q Question) isRemade() bool {
	return q.Depth == Proposed || q.Depth == Outgoing || q.Entry.Conflicted || q.Fit == survey.Seeded
}

// formersOf returns the entries whose Windows hash the provider may have lost, or may lose.
// An entry that stays is compared only with those that had more h1 lines, unless fix has to complete it anyway.
func (r Result) formersOf(q Question) []lockfile.Entry {
	hasPast := q.Base != nil || q.isRemade()
	if !hasPast || q.Depth < Proposed || !q.Group.KeepsWindows() || r.isLocal(q) {
		return nil
	}
	lines := q.Entry.CountH1()
	isCompleted := r.Repair && lines < len(q.Group.Platforms)
	return slices.DeleteFunc(q.Group.Predecessors(q.Provider), func(former lockfile.Entry) bool {
		isGone := func(hash provider.Hash) bool { return hash.IsH1() && !slices.Contains(q.Entry.Hashes, hash) }
		mayHaveLost := former.CountH1() > lines || isCompleted && slices.ContainsFunc(former.Hashes, isGone)
		return former.CountH1() == 0 || !q.isRemade() && !mayHaveLost || r.forbids(q.Group, former.Release())
	})
}

// toLookInto returns those of the former entries for which a host is asked.
func (r Result) toLookInto(q Question) []lockfile.Entry {
	// An entry that fix writes gets every h1 that its registry reports.
	getsWindows := q.Depth == Proposed && r.Verify == VerifyReported && r.Releases[q.Release()].Packages[provider.Windows].ReportedH1 != ""
	if q.isRemade() && (!q.Written || getsWindows) {
		return nil
	}
	return r.formersOf(q)
}

// wishOf returns the strongest wish that is known of a provider, and the lookups whose failure may hide one.
func (r Result) wishOf(q Question) (wish Wish, failed []LookupError) {
	for _, former := range r.formersOf(q) {
		release := r.Releases[former.Release()]
		wish = max(wish, release.wishIn(former))
		lookup := LookupError{Release: former.Release(), Err: release.Err}
		if release.needsWindowsFor(former) {
			lookup.Platform, lookup.Err = provider.Windows, release.PackageErrors[provider.Windows]
		}
		// A release that is withdrawn or cannot be trusted has nothing to tell.
		if lookup.Err != nil && !lookup.IsAnswer() && !lookup.Err.FileGone {
			failed = append(failed, lookup)
		}
	}
	if wish != NoWish {
		return wish, nil
	}
	return NoWish, failed
}

func (r Release) wishIn(entry lockfile.Entry) Wish {
	pkg, published := r.Packages[provider.Windows]
	switch {
	case !published, pkg.H1 != "" && !slices.Contains(entry.Hashes, pkg.H1):
		return NoWish
	case entry.CountH1() >= len(r.Packages):
		return Incidental
	case pkg.H1 != "":
		return Wished
	}
	return NoWish
}

// needsWindowsFor reports whether only the Windows package can tell if an entry of the release has that platform.
func (r Release) needsWindowsFor(entry lockfile.Entry) bool {
	pkg, published := r.Packages[provider.Windows]
	if !published || pkg.H1 != "" || entry.CountH1() >= len(r.Packages) {
		return false
	}
	matched := 0
	for _, other := range r.Packages {
		if slices.Contains(entry.Hashes, other.H1) {
			matched++
		}
	}
	return matched < entry.CountH1()
}

// keeping returns the question for an entry that is to cover Windows, if there is a wish for it.
func (q Question) keeping(wish Wish) Question {
	if wish != NoWish && q.Depth != Outgoing && !slices.Contains(q.Kept, provider.Windows) {
		q.Kept = append(slices.Clip(q.Kept), provider.Windows)
	}
	return q
}

func (r Result) withWindows(q Question) Question {
	wish, _ := r.wishOf(q)
	return q.keeping(wish)
}

// thatHadWindows returns those of some questions that have turned out to need the Windows package.
func (r Result) thatHadWindows(questions []Question) []Question {
	return slices.DeleteFunc(slices.Clone(questions), func(q Question) bool { return len(r.withWindows(q).Kept) == len(q.Kept) })
}
