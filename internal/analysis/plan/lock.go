package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// lockEdit is the repair of one lock, while it is being planned.
type lockEdit struct {
	group   survey.LockGroup
	audits  audit.Result
	moves   choose.Moves
	entries []lockfile.Entry
	// steps say what was repaired. With none, the lock is not touched.
	steps []string
	// narrow says that only the entries that the request concerns may change.
	narrow bool
	// pinned says that the roots get new constraints.
	pinned bool
	// unmatched counts the replaced entries that had an h1 of no known platform.
	unmatched int
}

func (p Planner) editLock(group survey.LockGroup, facts rules.Facts, found findings) *lockEdit {
	e := &lockEdit{group: group, audits: facts.Audits, moves: facts.Moves, entries: slices.Clone(group.Lock.Entries), narrow: p.Narrow}
	if !e.isWritable() {
		return e
	}
	for _, each := range group.Providers {
		p.editEntry(e, each, found)
	}
	if found.broken(group.Dirs, provider.Address{}, rules.InvalidLock) && (!p.Narrow || len(e.steps) > 0) {
		for i, problem := range group.Lock.Problems {
			e.steps = slices.Insert(e.steps, i, "repaired the lock: "+problem.Message)
		}
	}
	// A new lock is written only if it is complete, and a merge conflict only if all of it is resolved.
	partial := !group.Lock.Exists() && len(e.entries) < len(group.Needs)
	if partial || slices.ContainsFunc(e.entries, func(entry lockfile.Entry) bool { return entry.Conflicted }) {
		e.entries, e.steps, e.unmatched = group.Lock.Entries, nil, 0
	}
	return e
}

func (e *lockEdit) isWritable() bool {
	return !e.group.Untouched && e.group.Lock.Readable() && e.group.Lock.ReadOnly == nil
}

func (p Planner) editEntry(e *lockEdit, each survey.Provider, found findings) {
	group, move := &e.group, e.moves.Of(&e.group, each.Address)
	broken := func(among ...rules.Rule) bool { return found.broken(group.Dirs, each.Address, among...) }
	// A finding lets fix choose a version, unless only new ones do and nobody asked.
	mayChoose := func(among ...rules.Rule) bool {
		isWanted := group.IsTarget(each.Address) || p.Narrow || p.Old == survey.MendOld
		return broken(among...) && (isWanted || findings(p.New).broken(group.Dirs, each.Address, among...))
	}
	switch {
	case p.Prune && each.Fit == survey.Unneeded && group.KnowsAllNeeds() && broken(rules.UnusedProvider):
		e.remove(each.Address)
		e.note("%s: dropped, as nothing needs it", each.Release())
	case p.Narrow && (!group.Concerns(each.Address) || move.Hold != nil), each.Fit == survey.Misplaced:
	case each.Fit == survey.Fits && !move.To.IsZero():
		e.replace(each, move)
	case group.Keeps(each) && each.Entry.Conflicted:
		entry := e.audits.Of(group, each)
		if mayChoose(rules.InvalidLock) && entry.CanCreate() {
			e.set(e.entryFor(entry))
			e.note("%s: taken as the highest side that fits, with its hashes verified afresh", each.Release())
		}
	case group.Keeps(each):
		e.complete(e.audits.Of(group, each), broken(rules.MissingPlatform), broken(rules.MissingChecksums))
	case p.HashesOnly || move.Hold != nil || !mayChoose(rules.MissingLock, rules.MissingProvider, rules.VersionMismatch, rules.WrongRegistry):
	case !move.To.IsZero():
		e.replace(each, move)
	case each.Fit == survey.Seeded && !each.LacksVersion():
		e.copyFromSeed(e.audits.Of(group, each))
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
func (e *lockEdit) complete(entry audit.Entry, platforms, checksums bool) {
	if !entry.CanAddHashes() {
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

func (e *lockEdit) copyFromSeed(seeded audit.Entry) {
	if seeded.CanCreate() {
		e.set(e.entryFor(seeded))
		e.note("%s: locked, as in %s", seeded.Release(), e.group.Seed.Path)
	}
}

// replace makes the entry that a move leads to.
func (e *lockEdit) replace(p survey.Provider, move choose.Move) {
	next := e.audits.Answer(move.Proposal(&e.group, p))
	if e.audits.DepthOf(&e.group, next.Provider) != audit.Proposed || !next.CanCreate() {
		return
	}
	var old lockfile.Entry
	if misplaced := e.group.Misplaced(p.Need); len(misplaced) > 0 {
		old = misplaced[len(misplaced)-1]
		e.remove(old.Address)
	} else if p.Fit != survey.Seeded {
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
		e.note("%s: moved from %s to %s, %s%s", p.Address.Short(), old.Version, move.To, move.Reason, e.cautions(next, old.Version))
	case len(next.Previous()) > 0:
		e.note("%s: locked, %s%s", next.Release(), move.Reason, e.cautions(next, next.Previous()[0].Version))
	default:
		e.note("%s: locked, %s", next.Release(), move.Reason)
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
	return losesH1(old) || slices.ContainsFunc(p.Base, losesH1)
}

// cautions says what the reviewer of a move must not miss.
func (e *lockEdit) cautions(next audit.Entry, from provider.Version) (text string) {
	if from.StepTo(next.Version) == provider.MajorStep {
		text = "; this crosses a major version"
		if e.group.Targets[next.Address].Version.IsZero() {
			text += ", and select is " + string(cmp.Or(e.moves.Select, choose.SelectNewest))
		}
	}
	lost := slices.DeleteFunc(slices.Clone(next.Kept), func(p provider.Platform) bool { return slices.Contains(next.Published.Platforms(), p) })
	if len(lost) > 0 {
		text += "; it loses " + provider.JoinPlatforms(lost) + ", for which that version has no package"
	}
	return text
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
	if len(e.steps) == 0 || !e.isWritable() {
		return Change{}, false
	}
	entries := slices.Clone(e.entries)
	for i, entry := range entries {
		if need, needed := e.group.Need(entry.Address); needed && e.mayRefresh(entry, need) {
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
	mayChange := !e.narrow || e.group.Concerns(entry.Address) || e.pinned
	return e.group.Complete() && (entry.InvalidConstraints || mayChange && !untrusted && need.Constraints.Allows(entry.Version))
}
