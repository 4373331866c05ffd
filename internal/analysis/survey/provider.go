package survey

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Fit says how a lock meets what is required of one provider.
type Fit int

// The kinds of fit.
const (
	// Unlocked: it is needed and has no entry, so init selects a version.
	Unlocked Fit = iota
	// Seeded: it has no entry, but the lock that a new one starts from has one that fits.
	Seeded
	// Carried: it has no entry, but one for the other engine's registry gives a version that fits.
	Carried
	// Mismatched: its entry fails a constraint.
	Mismatched
	// Fits: its entry meets all constraints.
	Fits
	// Unneeded: it has an entry, and nothing that was read needs it.
	Unneeded
	// Misplaced: it is the entry, for the other engine's registry, of a provider that is needed.
	Misplaced
)

// Provider is one provider of one lock.
type Provider struct {
	Address provider.Address
	Fit     Fit
	// Need is zero unless it is needed.
	Need Need
	// Entry is the highest that fits or, if none does, the highest. It is zero if it is Unlocked or Carried.
	Entry lockfile.Entry
	// Version is that of the entry, or the one that is Carried.
	Version provider.Version
	// Base holds, for each of the group's Dirs, the entry that it had at the base of the change: a zero one if it had none.
	// It is nil without a base.
	Base []lockfile.Entry
	// Committed is an entry that a commit has for it and that is not among Base: the last
	// commit's, or the base's for the other engine. It is zero unless the lock has none.
	Committed lockfile.Entry
	// LeftAlone says that a change alters neither the entry, nor what is required of it, nor its local packages.
	LeftAlone bool
	// WasFetched says that a folder locked it at the base, and had no package of it in terraform.d/plugins.
	WasFetched bool
}

// Needed reports whether a root needs the provider.
func (p Provider) Needed() bool { return len(p.Need.Requirements) > 0 }

// HasEntry reports whether there are hashes to audit.
func (p Provider) HasEntry() bool { return !p.Entry.Version.IsZero() }

// Release names the provider at its Version.
func (p Provider) Release() provider.ReleaseID {
	return provider.ReleaseID{Address: p.Address, Version: p.Version}
}

// IsNew reports whether the change brings the release into one of the folders.
func (p Provider) IsNew() bool {
	return slices.ContainsFunc(p.Base, func(was lockfile.Entry) bool { return was.Version != p.Version })
}

// AddedHashes returns the hashes of the entry that the change brings into one of the folders.
func (p Provider) AddedHashes() (added []provider.Hash) {
	for _, hash := range p.Entry.Hashes {
		lacks := func(was lockfile.Entry) bool { return was.Version != p.Version || !slices.Contains(was.Hashes, hash) }
		if slices.ContainsFunc(p.Base, lacks) {
			added = append(added, hash)
		}
	}
	return added
}

// Previous returns the other releases of the provider that the folders locked at the base.
func (p Provider) Previous() (previous []provider.ReleaseID) {
	for _, was := range p.Base {
		isOther := !was.Version.IsZero() && was.Version != p.Version
		if isOther && !slices.Contains(previous, was.Release()) {
			previous = append(previous, was.Release())
		}
	}
	return previous
}

// Earlier returns the entries that the provider had at the base, and then the Committed one.
func (p Provider) Earlier() []lockfile.Entry {
	isAbsent := func(e lockfile.Entry) bool { return e.Version.IsZero() }
	return slices.DeleteFunc(append(slices.Clone(p.Base), p.Committed), isAbsent)
}

// LacksVersion reports whether a version must be found for the provider. An earlier one that fits comes before a seed's.
func (p Provider) LacksVersion() bool {
	if p.Fit == Seeded {
		earlier := p.Earlier()
		i := slices.IndexFunc(earlier, func(e lockfile.Entry) bool { return p.Need.Constraints.Allows(e.Version) })
		return i >= 0 && earlier[i].Version != p.Version
	}
	return p.Fit == Unlocked || p.Fit == Mismatched
}

// Keeps reports whether the lock keeps a provider's entry unless the user asks for a move.
func (g LockGroup) Keeps(p Provider) bool {
	return p.Fit == Fits || p.Fit == Unneeded || p.Fit == Mismatched && !g.CanChoose()
}

// Migrates reports whether the lock has a needed provider on the other engine's registry only.
func (g LockGroup) Migrates(p Provider) bool {
	return !g.Lock.Has(p.Address) && len(g.Misplaced(p.Need)) > 0
}

// Predecessors returns each entry that a provider has or had: the earlier ones, those in its lock, and its seed's.
// Of the sides of a merge conflict, the highest comes first.
func (g LockGroup) Predecessors(p Provider) []lockfile.Entry {
	present := slices.Concat(g.misplacedIn(g.Seed, p.Need), g.Seed.Find(p.Address), g.Misplaced(p.Need), g.Lock.Find(p.Address))
	slices.Reverse(present)
	return append(p.Earlier(), present...)
}

// Anchor returns the version from which a provider's step counts. It is zero for one that is new.
func (g LockGroup) Anchor(p Provider) provider.Version {
	before := g.Predecessors(p)
	if len(before) == 0 {
		return provider.Version{}
	}
	return before[0].Version
}

// PlaceOf returns the line of a provider's entry or, if it has none, the line that needs it.
func (g LockGroup) PlaceOf(p Provider) syntax.Pos {
	switch {
	case p.Fit == Seeded:
		return g.Seed.At(p.Entry.Line)
	case p.HasEntry():
		return g.Lock.At(p.Entry.Line)
	}
	return p.Need.Requirements[0].Pos
}

// Provider returns one provider of the lock.
func (g LockGroup) Provider(address provider.Address) (Provider, bool) {
	i := slices.IndexFunc(g.Providers, func(p Provider) bool { return p.Address == address })
	if i < 0 {
		return Provider{}, false
	}
	return g.Providers[i], true
}

// Misplaced returns the entries that lock a needed provider on the other engine's registry.
func (g LockGroup) Misplaced(need Need) []lockfile.Entry { return g.misplacedIn(g.Lock, need) }

func (g LockGroup) misplacedIn(lock Lock, need Need) []lockfile.Entry {
	twin := need.Address.On(g.Engine.Other().DefaultHost())
	_, twinIsNeeded := g.Need(twin)
	// Beside an entry on this engine's registry, the other may be there for something that was not read.
	mayBeNeeded := twinIsNeeded || lock.Has(need.Address) && !g.KnowsAllNeeds()
	if mayBeNeeded || need.Address.Host != g.Engine.DefaultHost() {
		return nil
	}
	return lock.Find(twin)
}

// withProviders works the Providers out from the lock and the needs. Each keeps what was known of it at the base.
func (g LockGroup) withProviders() LockGroup {
	before := g
	g.Providers = nil
	if !g.Lock.Readable() {
		return g
	}
	g.Providers = make([]Provider, 0, max(len(g.Needs), len(g.Lock.Entries)))
	misplaced := map[provider.Address]bool{}
	for _, need := range g.Needs {
		g.Providers = append(g.Providers, g.needed(need))
		for _, entry := range g.Misplaced(need) {
			misplaced[entry.Address] = true
		}
	}
	for i, entry := range g.Lock.Entries {
		_, isNeeded := g.Need(entry.Address)
		isHighest := i == len(g.Lock.Entries)-1 || g.Lock.Entries[i+1].Address != entry.Address
		if isNeeded || !isHighest {
			continue
		}
		p := Provider{Address: entry.Address, Fit: Unneeded, Entry: entry, Version: entry.Version}
		if misplaced[entry.Address] {
			p.Fit = Misplaced
		}
		g.Providers = append(g.Providers, p)
	}
	slices.SortFunc(g.Providers, func(a, b Provider) int { return a.Address.Compare(b.Address) })
	for i, p := range g.Providers {
		was, _ := before.Provider(p.Address)
		g.Providers[i].Base, g.Providers[i].Committed = was.Base, was.Committed
		g.Providers[i].LeftAlone = was.LeftAlone && was.Version == p.Version
	}
	return g
}

func (g LockGroup) needed(need Need) Provider {
	with := func(fit Fit, entry lockfile.Entry) Provider {
		p := Provider{Address: need.Address, Need: need, Fit: fit, Version: entry.Version}
		if fit != Carried {
			p.Entry = entry
		}
		return p
	}
	own := g.Lock.Find(need.Address)
	if entry, fits := fitting(own, need.Constraints); fits {
		return with(Fits, entry)
	}
	if len(own) > 0 {
		return with(Mismatched, own[len(own)-1])
	}
	if entry, fits := fitting(g.Seed.Find(need.Address), need.Constraints); fits {
		return with(Seeded, entry)
	}
	if entry, fits := fitting(slices.Concat(g.Misplaced(need), g.misplacedIn(g.Seed, need)), need.Constraints); fits {
		return with(Carried, entry)
	}
	return with(Unlocked, lockfile.Entry{})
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
