package survey

import (
	"cmp"
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Origin says where the version of a selection comes from.
type Origin int

// The origins.
const (
	// Undecided: no version could be selected, or the requirements are not all known.
	Undecided Origin = iota
	// Locked: the lock's own entry.
	Locked
	// Seeded: an entry of the lock that a new one starts from.
	Seeded
	// OtherRegistry: an entry, of the lock or its seed, for the other engine's registry.
	OtherRegistry
	// Chosen: a published version, for which a new entry is made.
	Chosen
)

// Selection is the release that a lock should hold for one provider.
type Selection struct {
	Address provider.Address
	Version provider.Version
	Origin  Origin
	// Reason says why a Chosen version is the one, as in "the newest release".
	Reason string
	Needed bool
	// Entry is the entry whose hashes are kept, and EntryFile its lock's path.
	Entry     lockfile.Entry
	EntryFile string
	// Replaces is the entry that goes when the selection is written, if any.
	Replaces lockfile.Entry
	// Conflict says that the provider exists, but no version of it fits.
	Conflict bool
	// Next is the selection that takes the place of a Locked one which is asked to move.
	Next *Selection
	// Hold is why the provider gets no other version, though it needs one or is asked to move.
	Hold *Hold
	// MoveError is the failed lookup that kept another version from being chosen.
	MoveError *LookupError
	// Kept are the platforms that a new entry covers besides the wanted ones, because the old one did.
	Kept []provider.Platform
	// Skipped says that the release was not looked up, because nothing depends on it.
	Skipped bool
	// Forbidden says that the user's policy forbids the release. It is then Skipped too.
	Forbidden bool
	// Unchanged says that a change leaves the entry alone. If it has enough h1 lines, no package is downloaded for it.
	Unchanged bool
	// Local is set for a provider that exists only in terraform.d/plugins. It stands in for the release.
	Local *Release
	// Base holds, for each folder that uses the lock, the entry that it had at the base of
	// the change: a zero one if it had none. It is nil without a base.
	Base []lockfile.Entry

	// outgoing says that the entry is one of a group's Replaced, and about to go.
	outgoing bool
	// made says that a plan made the entry. That of a check lacks the hashes which fix would download.
	made bool
}

// Outcome returns the selection that a fix writes: sel's Next, or else sel itself.
func (sel *Selection) Outcome() *Selection { return cmp.Or(sel.Next, sel) }

// GainsHashes reports whether the change adds hashes to the entry.
func (sel Selection) GainsHashes() bool { return len(sel.addedHashes()) > 0 }

// Release names the chosen release.
func (sel Selection) Release() provider.ReleaseID {
	return provider.ReleaseID{Address: sel.Address, Version: sel.Version}
}

// HasHashes reports whether the selection keeps an entry whose hashes were audited.
func (sel Selection) HasHashes() bool {
	return !sel.Skipped && (sel.Origin == Locked || sel.Origin == Seeded)
}

// isNew reports whether the change brings the release into one of the folders.
func (sel Selection) isNew() bool {
	return slices.ContainsFunc(sel.Base, func(was lockfile.Entry) bool { return was.Version != sel.Version })
}

// addedHashes returns the hashes of the entry that the change brings into one of the folders.
func (sel Selection) addedHashes() (added []provider.Hash) {
	for _, hash := range sel.Entry.Hashes {
		if slices.ContainsFunc(sel.Base, func(was lockfile.Entry) bool { return was.Version != sel.Version || !slices.Contains(was.Hashes, hash) }) {
			added = append(added, hash)
		}
	}
	return added
}

// Previous returns the other releases of the provider that the folders locked at the base.
func (sel Selection) Previous() (previous []provider.ReleaseID) {
	for _, was := range sel.Base {
		if !was.Version.IsZero() && was.Version != sel.Version && !slices.Contains(previous, was.Release()) {
			previous = append(previous, was.Release())
		}
	}
	return previous
}

func (sel *Selection) keep(origin Origin, entry lockfile.Entry, lockPath string) {
	sel.Origin, sel.Version, sel.Entry, sel.EntryFile = origin, entry.Version, entry, lockPath
}

// fitting returns the highest of the sorted entries that the constraints allow.
func fitting(entries []lockfile.Entry, constraints provider.Constraints) (lockfile.Entry, bool) {
	for _, entry := range slices.Backward(entries) {
		if constraints.Allows(entry.Version) {
			return entry, true
		}
	}
	return lockfile.Entry{}, false
}

// Misplaced returns the entries that lock a needed provider on the other engine's registry only.
func (g LockGroup) Misplaced(need Need) []lockfile.Entry { return g.misplacedIn(g.Lock, need) }

func (g LockGroup) misplacedIn(lock Lock, need Need) []lockfile.Entry {
	twin := need.Address.On(g.Engine.Other().DefaultHost())
	if _, needed := g.Need(twin); needed || need.Address.Host != g.Engine.DefaultHost() || lock.Has(need.Address) {
		return nil
	}
	return lock.Find(twin)
}

// selectLocked makes the selections that need no registry. A needed provider that has no fitting entry
// stays Undecided.
func (g *LockGroup) selectLocked(comparing bool, base BaseEntries) {
	// A wrapper's lock is audited in its own folder. A root that uses it adds nothing to that, unless it is new to it, holds packages or is to move.
	skip := !slices.ContainsFunc(g.Roots, func(r Root) bool {
		return !r.Probable && (!r.UsesSeed || comparing || len(r.LocalPackages)+len(g.Targets) > 0)
	})
	if !g.Lock.Readable() || !g.Lock.Exists && skip {
		return
	}
	taken := map[provider.Address]bool{}
	for _, need := range g.Needs {
		selection := g.selectNeeded(need, base)
		taken[selection.Address], taken[selection.Replaces.Address] = true, true
		g.Selections = append(g.Selections, selection)
	}
	for _, entry := range slices.Backward(g.Lock.Entries) {
		if !taken[entry.Address] {
			taken[entry.Address] = true
			selection := Selection{Address: entry.Address}
			selection.keep(Locked, entry, g.Lock.Path)
			if _, asked := g.Targets[entry.Address]; asked && !g.Complete() {
				selection.Hold = g.UnreadHold()
			}
			g.Selections = append(g.Selections, selection)
		}
	}
	slices.SortFunc(g.Selections, func(a, b Selection) int { return a.Address.Compare(b.Address) })
}

func (g *LockGroup) selectNeeded(need Need, base BaseEntries) Selection {
	selection := Selection{Address: need.Address, Needed: true}
	own, misplaced := g.Lock.Find(need.Address), g.Misplaced(need)
	locked, lockFits := fitting(own, need.Constraints)
	twin, twinFits := fitting(misplaced, need.Constraints)
	seeded, seedFits := fitting(g.seed.Find(need.Address), need.Constraints)
	seededTwin, seededTwinFits := fitting(g.misplacedIn(g.seed, need), need.Constraints)
	switch deleted := g.deletedVersion(need, base); {
	case lockFits:
		selection.keep(Locked, locked, g.Lock.Path)
	case !g.CanChoose():
		if len(own) > 0 {
			selection.keep(Locked, own[len(own)-1], g.Lock.Path)
		}
	case twinFits:
		selection.Origin, selection.Version, selection.Replaces = OtherRegistry, twin.Version, twin
	case !deleted.IsZero() && deleted != seeded.Version:
		// The base's version comes before the seed's, and is chosen once it is known to be published.
	case seedFits:
		selection.keep(Seeded, seeded, g.seed.Path)
	case seededTwinFits:
		selection.Origin, selection.Version = OtherRegistry, seededTwin.Version
	case len(own)+len(misplaced) > 0:
		replaced := slices.Concat(own, misplaced)
		selection.Replaces = replaced[len(replaced)-1]
	}
	return selection
}

// fits reports whether the selection has a version that meets the group's constraints.
func (g LockGroup) fits(sel Selection) bool {
	need, _ := g.Need(sel.Address)
	return !sel.Version.IsZero() && need.Constraints.Allows(sel.Version)
}

// deletedVersion returns the version that a provider had at the base, if the change deleted its entry and that version fits.
func (g LockGroup) deletedVersion(need Need, base BaseEntries) provider.Version {
	if base == nil || g.usesSeed() || g.Lock.Has(need.Address) || len(g.Misplaced(need)) > 0 {
		return provider.Version{}
	}
	for _, dir := range g.Dirs {
		if v := base(dir, need.Address).Version; !v.IsZero() && need.Constraints.Allows(v) {
			return v
		}
	}
	return provider.Version{}
}
