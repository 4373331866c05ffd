package plan

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// draft is a site's lock in repair.
type draft struct {
	site    survey.Site
	known   survey.Knowledge
	entries []lockfile.Entry
	// steps say what was repaired. With none, the lock is not touched.
	steps []string
}

func (p Planner) draftLock(site survey.Site, known survey.Knowledge, found findings) *draft {
	d := &draft{site: site, known: known, entries: slices.Clone(site.Lock.Entries)}
	broken := func(address provider.Address, ids ...rules.ID) bool { return found.broken(site.Dirs, address, ids...) }
	if !site.Lock.Readable() || !site.Lock.Exists && !site.MayCreate() {
		return d
	}
	invalid := broken(provider.Address{}, rules.InvalidLock)
	if invalid {
		for _, problem := range site.Lock.Problems {
			d.steps = append(d.steps, "repaired the lock: "+problem.Message)
		}
	}
	for _, c := range site.Choices {
		switch {
		case p.Prune && broken(c.Address, rules.UnusedProvider):
			d.remove(c.Address)
			d.note("%s: dropped, as nothing needs it", c.Release())
		case c.Origin == survey.Locked && c.Held.Conflicted:
			if invalid && known.Settled(site, c) {
				d.set(d.entryFor(c))
				d.note("%s: taken as the highest side that fits, with its hashes verified afresh", c.Release())
			}
		case c.Origin == survey.Locked:
			d.complete(c, broken(c.Address, rules.MissingPlatform), broken(c.Address, rules.MissingChecksums))
		case c.Origin == survey.Undecided:
		case d.isUpgrade(c), broken(c.Address, rules.MissingLock, rules.MissingProvider, rules.VersionMismatch, rules.WrongRegistry):
			d.replace(c)
		}
	}
	// A new lock is whole or not made, and a conflict is settled wholly or left to be seen.
	partial := !site.Lock.Exists && len(d.entries) < len(site.Needs)
	if partial || slices.ContainsFunc(d.entries, func(e lockfile.Entry) bool { return e.Conflicted }) {
		d.entries, d.steps = site.Lock.Entries, nil
	}
	return d
}

func (d *draft) note(format string, args ...any) {
	d.steps = append(d.steps, fmt.Sprintf(format, args...))
}

func (d *draft) remove(address provider.Address) {
	d.entries = slices.DeleteFunc(d.entries, func(e lockfile.Entry) bool { return e.Address == address })
}

func (d *draft) set(entry lockfile.Entry) {
	d.remove(entry.Address)
	d.entries = append(d.entries, entry)
}

// isUpgrade reports whether a choice replaces an entry that fits, which the survey does only when asked to.
func (d *draft) isUpgrade(c survey.Choice) bool {
	need, _ := d.site.Need(c.Address)
	return c.Replaces.Address == c.Address && need.Constraints.Allows(c.Replaces.Version)
}

// complete adds to a locked entry what it was found to lack. It also adds what
// the next init would, which is written only if the lock changes anyway.
func (d *draft) complete(c survey.Choice, platforms, checksums bool) {
	if !d.known.Sound(d.site, c) {
		return
	}
	standing := d.known.Standing(d.site, c)
	if !platforms && len(standing.Missing) > 0 {
		// The user has silenced missing-platform here.
		if checksums {
			entry := c.Held
			entry.Hashes = lockfile.SortedHashes(entry.Hashes, standing.MissingChecksums)
			d.set(entry)
			d.note("%s: added the signed checksums", c.Release())
		}
		return
	}
	d.set(d.entryFor(c))
	switch {
	case len(standing.Missing) > 0 && len(standing.MissingChecksums) > 0:
		d.note("%s: added %s, and the signed checksums", c.Release(), provider.JoinPlatforms(standing.Missing))
	case len(standing.Missing) > 0:
		d.note("%s: added %s", c.Release(), provider.JoinPlatforms(standing.Missing))
	case checksums && len(standing.MissingChecksums) > 0:
		d.note("%s: added the signed checksums", c.Release())
	}
}

// replace makes the entry for a choice that the lock does not hold yet.
func (d *draft) replace(c survey.Choice) {
	if !d.known.Settled(d.site, c) {
		return
	}
	d.remove(c.Replaces.Address)
	d.set(d.entryFor(c))

	newest := "the newest release"
	if need, _ := d.site.Need(c.Address); !need.Constraints.IsZero() {
		newest = fmt.Sprintf("the newest that fits %q", need.Constraints)
	}
	switch {
	case c.Origin == survey.Seeded:
		d.note("%s: locked, as in %s", c.Release(), c.HeldIn)
	case c.Origin == survey.OtherRegistry:
		d.note("%s: moved to %s", c.Release(), c.Address.Host)
	case c.Replaces.Version.IsZero():
		d.note("%s: locked, %s", c.Release(), newest)
	default:
		d.note("%s: moved from %s to %s, %s", c.Address.Short(), c.Replaces.Version, c.Version, newest)
	}
}

// entryFor returns the entry that the engine would keep for a sound choice.
func (d *draft) entryFor(c survey.Choice) lockfile.Entry {
	release, standing := d.known.Releases[c.Release()], d.known.Standing(d.site, c)
	// init drops a hash of a scheme that it does not know.
	hashes := slices.DeleteFunc(slices.Clone(c.Held.Hashes), func(hash provider.Hash) bool {
		return !hash.IsH1() && !hash.IsZH() || slices.Contains(standing.Unknown, hash)
	})
	for platform, pkg := range release.Packages {
		// tofu init 1.12 and later adds every h1 that its registry reports.
		if slices.Contains(standing.Missing, platform) || pkg.ReportedH1 != "" && d.known.Verify == survey.VerifyReported {
			hashes = append(hashes, pkg.H1)
		}
	}
	return lockfile.Entry{
		Address: c.Address, Version: c.Version, Constraints: c.Held.Constraints,
		Hashes: lockfile.SortedHashes(hashes, release.Checksums),
	}
}

// version returns the version that the repaired lock has for a provider.
func (d *draft) version(address provider.Address) (provider.Version, bool) {
	i := slices.IndexFunc(d.entries, func(e lockfile.Entry) bool { return e.Address == address })
	if i < 0 || d.entries[i].Conflicted {
		return provider.Version{}, false
	}
	return d.entries[i].Version, true
}

// change returns the repaired lock, if anything was repaired.
func (d *draft) change() (Change, bool) {
	if len(d.steps) == 0 {
		return Change{}, false
	}
	entries := slices.Clone(d.entries)
	for i, entry := range entries {
		if need, needed := d.site.Need(entry.Address); needed && d.site.Complete() && d.mayRefresh(entry, need) {
			entries[i].Constraints = need.Constraints
		}
	}
	lock := d.site.Lock
	return Change{Path: lock.Path, Before: lock.Content, After: lockfile.Format(d.site.Engine, entries, lock.Style), Steps: d.steps}, true
}

// mayRefresh reports whether an entry's constraints are to be brought up to
// date, as the engines do whenever they write. An entry in doubt is left alone.
func (d *draft) mayRefresh(entry lockfile.Entry, need survey.Need) bool {
	doubted := slices.ContainsFunc(d.site.Choices, func(c survey.Choice) bool {
		return c.Release() == entry.Release() && d.known.Doubted(d.site, c)
	})
	return entry.InvalidConstraints || !doubted && need.Constraints.Allows(entry.Version)
}
