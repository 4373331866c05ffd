package plan

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// lockEdit is the repair of one lock, while it is being planned.
type lockEdit struct {
	Planner
	group   survey.LockGroup
	audits  audit.Result
	entries []lockfile.Entry
	// steps say what was repaired. With none, the lock is not touched.
	steps []string
	// stays says that nothing may be written in the lock, since it cannot be made whole.
	stays bool
	// unmatched counts the replaced entries that had an h1 of no known platform.
	unmatched int
}

func (p Planner) editLock(group survey.LockGroup, facts rules.Facts) *lockEdit {
	e := &lockEdit{Planner: p, group: group, audits: facts.Audits, entries: slices.Clone(group.Lock.Entries), stays: facts.Moves.Stays(&group)}
	if e.stays {
		return e
	}
	for _, each := range group.Providers {
		e.editEntry(each, facts.Moves.Of(&group, each.Address))
	}
	// Whatever is written is written in valid syntax.
	if len(group.Lock.Problems) > 0 && (len(e.steps) > 0 || e.mayDo(permit.Rewrite, provider.Address{})) {
		for i, problem := range group.Lock.Problems {
			e.steps = slices.Insert(e.steps, i, "repaired the lock: "+problem.Message)
		}
	}
	return e
}

func (e *lockEdit) mayDo(act permit.Act, address provider.Address) bool {
	return e.may(permit.Edit{Act: act, Group: &e.group, Provider: address})
}

func (e *lockEdit) editEntry(each survey.Provider, move choose.Move) {
	group := &e.group
	target := e.Permit.Targets(group)[each.Address]
	switch {
	case each.Fit == survey.Unneeded && e.mayDo(permit.Drop, each.Address):
		e.remove(each.Address)
		e.note("%s: dropped, as nothing needs it", each.Release())
	case each.Fit == survey.Misplaced:
		e.dropIfDoubled(each)
	case !move.To.IsZero():
		e.replace(each, move)
	case move.Adopts:
		e.adopt(e.audits.Of(group, each))
	case len(move.Holds) > 0 && target != nil && target.Named:
		// A request that is not met changes nothing.
	case group.Keeps(each):
		e.complete(each)
	}
}

func (e *lockEdit) note(format string, args ...any) {
	e.steps = append(e.steps, fmt.Sprintf(format, args...))
}

func (e *lockEdit) remove(address provider.Address) {
	e.entries = slices.DeleteFunc(e.entries, func(entry lockfile.Entry) bool { return entry.Address == address })
}

func (e *lockEdit) set(entry lockfile.Entry) {
	e.remove(entry.Address)
	e.entries = append(e.entries, entry)
}

// complete adds to a locked entry what it was found to lack. It also adds what
// the next init would, which is written only if the lock changes anyway.
func (e *lockEdit) complete(p survey.Provider) {
	entry := e.audits.Of(&e.group, p)
	if !entry.CanAddHashes() {
		return
	}
	platforms, checksums := e.mayDo(permit.AddPlatforms, p.Address), e.mayDo(permit.AddChecksums, p.Address)
	if !platforms && !checksums && !e.mayDo(permit.Refresh, p.Address) {
		return
	}
	hashes, lacking := entry.Hashes, "the signed checksums"
	if entry.Published.Trust == provider.FromMirror {
		lacking = "the hashes that the mirror lists"
	}
	if !platforms && len(hashes.Missing) > 0 {
		// The user has silenced missing-platform here.
		if checksums {
			completed := entry.Entry
			completed.Hashes = lockfile.SortedHashes(completed.Hashes, hashes.MissingChecksums)
			e.set(completed)
			e.note("%s: added %s", entry.Release(), lacking)
		}
		return
	}
	e.set(e.entryFor(entry))
	switch {
	case len(hashes.Missing) > 0 && slices.ContainsFunc(hashes.MissingChecksums, provider.Hash.IsZH):
		e.note("%s: added %s, and %s", entry.Release(), provider.JoinPlatforms(hashes.Missing), lacking)
	case len(hashes.Missing) > 0:
		e.note("%s: added %s", entry.Release(), provider.JoinPlatforms(hashes.Missing))
	case checksums && len(hashes.MissingChecksums) > 0:
		e.note("%s: added %s", entry.Release(), lacking)
	}
}

// adopt writes an entry that is at hand.
func (e *lockEdit) adopt(entry audit.Entry) {
	e.set(e.entryFor(entry))
	if entry.Fit == survey.Seeded {
		e.note("%s: locked, as in %s", entry.Release(), e.group.Seed.Path)
	} else {
		e.note("%s: taken as the highest side that fits, with its hashes verified afresh", entry.Release())
	}
}

// dropIfDoubled removes an entry for the other engine's registry, if the lock has this engine's too.
func (e *lockEdit) dropIfDoubled(misplaced survey.Provider) {
	own := misplaced.Address.On(e.group.Engine.DefaultHost())
	if e.group.Lock.Has(own) && e.mayDo(permit.Migrate, own) {
		e.remove(misplaced.Address)
		e.note("%s: dropped its entry for %s on %s, where %s does not look", own.Short(), misplaced.Version, misplaced.Address.Host, e.group.Engine.Command())
	}
}

// replace makes the entry that a move leads to.
func (e *lockEdit) replace(p survey.Provider, move choose.Move) {
	next := e.audits.Answer(move.Proposal(&e.group, p))
	var old lockfile.Entry
	switch {
	case e.group.Migrates(p):
		misplaced := e.group.Misplaced(p.Need)
		old = misplaced[len(misplaced)-1]
		e.remove(old.Address)
	case p.Fit != survey.Seeded:
		old = p.Entry
	}
	entry := e.entryFor(next)
	e.set(entry)
	if e.mayLosePlatform(p, old, entry) {
		e.unmatched++
	}
	switch {
	case p.Fit == survey.Carried && move.Reason == "":
		e.note("%s: moved to %s", next.Release(), p.Address.Host)
	case !old.Version.IsZero():
		e.note("%s: moved from %s to %s, %s%s", p.Address.Short(), old.Version, move.To, move.Reason, lostPlatforms(next))
	default:
		e.note("%s: locked, %s%s", next.Release(), move.Reason, lostPlatforms(next))
	}
}

// mayLosePlatform reports whether a new entry takes the place of one with an h1 of no known platform.
func (e *lockEdit) mayLosePlatform(p survey.Provider, old, entry lockfile.Entry) bool {
	if old.Address == p.Address {
		return len(e.audits.Of(&e.group, p).Hashes.Unmatched) > 0
	}
	losesH1 := func(was lockfile.Entry) bool {
		return slices.ContainsFunc(was.Hashes, func(hash provider.Hash) bool { return hash.IsH1() && !slices.Contains(entry.Hashes, hash) })
	}
	return losesH1(old) || slices.ContainsFunc(p.Earlier(), losesH1)
}

// lostPlatforms ends the step of a move with the platforms that the old entry had and the new one cannot have.
func lostPlatforms(next audit.Entry) string {
	lost := slices.DeleteFunc(slices.Clone(next.Kept), func(p provider.Platform) bool { return slices.Contains(next.Published.Platforms(), p) })
	if len(lost) == 0 {
		return ""
	}
	return "; it loses " + provider.JoinPlatforms(lost) + ", for which that version has no package"
}

// entryFor returns the entry that the engine would write. The caller has checked CanAddHashes.
func (e *lockEdit) entryFor(from audit.Entry) lockfile.Entry {
	release := from.Published
	// init drops a hash of a scheme that it does not know.
	hashes := slices.DeleteFunc(slices.Clone(from.Entry.Hashes), func(hash provider.Hash) bool {
		return !hash.IsH1() && !hash.IsZH() || slices.Contains(from.Hashes.Unknown, hash)
	})
	hashes = append(hashes, from.Hashes.MissingChecksums...)
	for _, platform := range from.Hashes.Missing {
		pkg := release.Packages[platform]
		// Without the zip's checksum, init goes by the h1 of its entries.
		if hashes = append(hashes, pkg.H1); pkg.ArchiveH1 != "" && !slices.Contains(hashes, pkg.ZH) {
			hashes = append(hashes, pkg.ArchiveH1)
		}
	}
	// tofu init 1.12 and later adds every h1 that its registry reports.
	if e.audits.Verify == audit.VerifyReported && len(release.Misreported()) == 0 {
		for _, pkg := range release.Packages {
			if pkg.ReportedH1 != "" {
				hashes = append(hashes, pkg.ReportedH1)
			}
		}
	}
	return lockfile.Entry{Address: from.Address, Version: from.Version, Constraints: from.Entry.Constraints, Hashes: lockfile.SortedHashes(hashes)}
}

// version returns the version that the repaired lock has for a provider.
func (e *lockEdit) version(address provider.Address) (provider.Version, bool) {
	i := slices.IndexFunc(e.entries, func(entry lockfile.Entry) bool { return entry.Address == address })
	if i < 0 || e.entries[i].Conflicted {
		return provider.Version{}, false
	}
	return e.entries[i].Version, true
}

// change returns the repaired lock, if anything was repaired.
func (e *lockEdit) change() (Change, bool) {
	if len(e.steps) == 0 {
		return Change{}, false
	}
	entries := slices.Clone(e.entries)
	for i, entry := range entries {
		need, needed := e.group.Need(entry.Address)
		if needed && e.mayRefresh(entry, need) {
			entries[i].Constraints = need.Constraints
		}
	}
	lock := e.group.Lock
	after := lockfile.Format(e.group.Engine, entries, lock.Style)
	return Change{Path: lock.Path, Before: lock.Content, After: after, Steps: e.steps, Unmatched: e.unmatched}, !bytes.Equal(lock.Content, after)
}

// mayRefresh reports whether an entry's constraints are brought up to date, as the engines do whenever they
// write. An entry that cannot be trusted is left alone, and so is one that a narrow request does not concern.
func (e *lockEdit) mayRefresh(entry lockfile.Entry, need survey.Need) bool {
	if !slices.ContainsFunc(e.group.Lock.Find(entry.Address), func(was lockfile.Entry) bool { return was.Version == entry.Version }) {
		return true
	}
	p, _ := e.group.Provider(entry.Address)
	untrusted := e.audits.Of(&e.group, p).IsUntrusted()
	mayChange := e.mayDo(permit.Refresh, entry.Address) && !untrusted && need.Constraints.Allows(entry.Version)
	return e.group.Complete() && (entry.InvalidConstraints || mayChange)
}
