package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// lockEdit is the repair of one lock, while it is being planned.
type lockEdit struct {
	group    survey.LockGroup
	registry survey.RegistryFacts
	entries  []lockfile.Entry
	// steps say what was repaired. With none, the lock is not touched.
	steps []string
	// narrow says that only the entries that the request concerns may change.
	narrow bool
	// pinned says that the roots get new constraints.
	pinned bool
	// unmatched counts the replaced entries that had an h1 of no known platform.
	unmatched int
}

func (p Planner) editLock(group survey.LockGroup, registry survey.RegistryFacts, found findings) *lockEdit {
	e := &lockEdit{group: group, registry: registry, entries: slices.Clone(group.Lock.Entries), narrow: p.Narrow}
	if group.Untouched || !group.Lock.Readable() || !group.CanWriteLock() {
		return e
	}
	for _, sel := range group.Selections {
		p.editEntry(e, sel, found)
	}
	if found.broken(group.Dirs, provider.Address{}, rules.InvalidLock) && (!p.Narrow || len(e.steps) > 0) {
		for i, problem := range group.Lock.Problems {
			e.steps = slices.Insert(e.steps, i, "repaired the lock: "+problem.Message)
		}
	}
	// A new lock is written only if it is complete, and a merge conflict only if all of it is resolved.
	partial := !group.Lock.Exists && len(e.entries) < len(group.Needs)
	if partial || slices.ContainsFunc(e.entries, func(entry lockfile.Entry) bool { return entry.Conflicted }) {
		e.entries, e.steps, e.unmatched = group.Lock.Entries, nil, 0
	}
	return e
}

func (p Planner) editEntry(e *lockEdit, sel survey.Selection, found findings) {
	group := e.group
	broken := func(among ...rules.Rule) bool { return found.broken(group.Dirs, sel.Address, among...) }
	_, asked := group.Targets[sel.Address]
	// A finding lets fix choose a version, unless only new ones do and nobody asked.
	mayChoose := func(among ...rules.Rule) bool {
		return broken(among...) && (asked || p.Narrow || p.New == nil || findings(p.New).broken(group.Dirs, sel.Address, among...))
	}
	switch {
	case p.Prune && !sel.Needed && group.KnowsAllNeeds() && broken(rules.UnusedProvider):
		e.remove(sel.Address)
		e.note("%s: dropped, as nothing needs it", sel.Release())
	case p.Narrow && (!group.Concerns(sel.Address) || sel.Hold != nil), sel.Origin == survey.Undecided:
	case sel.Next != nil:
		e.replace(sel)
	case sel.Origin == survey.Locked && sel.Entry.Conflicted:
		if mayChoose(rules.InvalidLock) && e.registry.CanCreateEntry(group, sel) {
			e.set(e.entryFor(sel))
			e.note("%s: taken as the highest side that fits, with its hashes verified afresh", sel.Release())
		}
	case sel.Origin == survey.Locked:
		e.complete(sel, broken(rules.MissingPlatform), broken(rules.MissingChecksums))
	case !p.HashesOnly && sel.Hold == nil && mayChoose(rules.MissingLock, rules.MissingProvider, rules.VersionMismatch, rules.WrongRegistry):
		e.replace(sel)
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
func (e *lockEdit) complete(sel survey.Selection, platforms, checksums bool) {
	if !e.registry.CanAddHashes(e.group, sel) {
		return
	}
	audit, lacking := e.registry.Audit(e.group, sel), "the signed checksums"
	// An entry that changed would no longer be spared, so the next fix could find more to add.
	if e.registry.IsSpared(e.group, sel) && (!checksums || len(audit.Undecided) > 0) {
		return
	}
	if e.registry.ReleaseOf(sel).Trust == provider.FromMirror {
		lacking = "the hashes that the mirror lists"
	}
	if !platforms && len(audit.Missing) > 0 {
		// The user has silenced missing-platform here.
		if checksums {
			entry := sel.Entry
			entry.Hashes = lockfile.SortedHashes(entry.Hashes, audit.MissingChecksums)
			e.set(entry)
			e.note("%s: added %s", sel.Release(), lacking)
		}
		return
	}
	e.set(e.entryFor(sel))
	switch {
	case len(audit.Missing) > 0 && slices.ContainsFunc(audit.MissingChecksums, provider.Hash.IsZH):
		e.note("%s: added %s, and %s", sel.Release(), provider.JoinPlatforms(audit.Missing), lacking)
	case len(audit.Missing) > 0:
		e.note("%s: added %s", sel.Release(), provider.JoinPlatforms(audit.Missing))
	case checksums && len(audit.MissingChecksums) > 0:
		e.note("%s: added %s", sel.Release(), lacking)
	}
}

// replace makes the entry for a selection that the lock does not hold yet.
func (e *lockEdit) replace(sel survey.Selection) {
	old, judged := e.group.Outgoing(sel)
	if sel = *sel.Outcome(); !e.registry.CanCreateEntry(e.group, sel) {
		return
	}
	e.remove(sel.Replaces.Address)
	entry := e.entryFor(sel)
	e.set(entry)
	losesH1 := func(was lockfile.Entry) bool {
		return slices.ContainsFunc(was.Hashes, func(hash provider.Hash) bool { return hash.IsH1() && !slices.Contains(entry.Hashes, hash) })
	}
	if judged && len(e.registry.Audit(e.group, old).Unmatched) > 0 || !judged && (losesH1(sel.Replaces) || slices.ContainsFunc(sel.Base, losesH1)) {
		e.unmatched++
	}
	switch from := sel.Replaces.Version; {
	case sel.Origin == survey.Seeded:
		e.note("%s: locked, as in %s", sel.Release(), sel.EntryFile)
	case sel.Origin == survey.OtherRegistry:
		e.note("%s: moved to %s", sel.Release(), sel.Address.Host)
	case from.IsZero() && len(sel.Previous()) > 0:
		e.note("%s: locked, %s%s", sel.Release(), sel.Reason, e.cautions(sel, sel.Previous()[0].Version))
	case from.IsZero():
		e.note("%s: locked, %s", sel.Release(), sel.Reason)
	default:
		e.note("%s: moved from %s to %s, %s%s", sel.Address.Short(), from, sel.Version, sel.Reason, e.cautions(sel, from))
	}
}

// cautions says what the reviewer of a move must not miss.
func (e *lockEdit) cautions(sel survey.Selection, from provider.Version) (text string) {
	if from.StepTo(sel.Version) == provider.MajorStep {
		text = "; this crosses a major version"
		if e.group.Targets[sel.Address].Version.IsZero() {
			text += ", and select is " + string(cmp.Or(e.registry.Select, survey.SelectNewest))
		}
	}
	release := e.registry.ReleaseOf(sel)
	lost := slices.DeleteFunc(slices.Clone(sel.Kept), func(p provider.Platform) bool { return slices.Contains(release.Platforms(), p) })
	if len(lost) > 0 {
		text += "; it loses " + provider.JoinPlatforms(lost) + ", for which that version has no package"
	}
	return text
}

// entryFor returns the entry that the engine would write. The caller has checked CanAddHashes.
func (e *lockEdit) entryFor(sel survey.Selection) lockfile.Entry {
	release, audit := e.registry.ReleaseOf(sel), e.registry.Audit(e.group, sel)
	// init drops a hash of a scheme that it does not know.
	hashes := slices.DeleteFunc(slices.Clone(sel.Entry.Hashes), func(hash provider.Hash) bool {
		return !hash.IsH1() && !hash.IsZH() || slices.Contains(audit.Unknown, hash)
	})
	hashes = append(hashes, audit.MissingChecksums...)
	for _, platform := range audit.Missing {
		pkg := release.Packages[platform]
		// Without the zip's checksum, init goes by the h1 of its entries.
		if hashes = append(hashes, pkg.H1); pkg.ArchiveH1 != "" && !slices.Contains(hashes, pkg.ZH) {
			hashes = append(hashes, pkg.ArchiveH1)
		}
	}
	// tofu init 1.12 and later adds every h1 that its registry reports.
	if e.registry.Verify == survey.VerifyReported && len(release.Misreported()) == 0 {
		for _, pkg := range release.Packages {
			if pkg.ReportedH1 != "" {
				hashes = append(hashes, pkg.ReportedH1)
			}
		}
	}
	return lockfile.Entry{Address: sel.Address, Version: sel.Version, Constraints: sel.Entry.Constraints, Hashes: lockfile.SortedHashes(hashes)}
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
	if len(e.steps) == 0 || e.group.Untouched {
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
	return Change{Path: lock.Path, Before: lock.Content, After: after, Steps: e.steps}, !bytes.Equal(lock.Content, after)
}

// mayRefresh reports whether an entry's constraints are brought up to date, as the engines do whenever they
// write. An entry that cannot be trusted is left alone, and so is one that a narrow request does not concern.
func (e *lockEdit) mayRefresh(entry lockfile.Entry, need survey.Need) bool {
	if !slices.ContainsFunc(e.group.Lock.Find(entry.Address), func(was lockfile.Entry) bool { return was.Version == entry.Version }) {
		return true
	}
	untrusted := slices.ContainsFunc(e.group.Audited(), func(sel survey.Selection) bool {
		return sel.Release() == entry.Release() && e.registry.IsUntrusted(e.group, sel)
	})
	mayChange := !e.narrow || e.group.Concerns(entry.Address) || e.pinned
	return e.group.Complete() && (entry.InvalidConstraints || mayChange && !untrusted && need.Constraints.Allows(entry.Version))
}
