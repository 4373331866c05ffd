package survey

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Origin says where the version of a choice comes from.
type Origin int

// The origins.
const (
	// Undecided: no version could be chosen, or none may be on partial knowledge.
	Undecided Origin = iota
	// Locked: the lock's own entry.
	Locked
	// Seeded: an entry of the lock that a new one starts from.
	Seeded
	// OtherRegistry: an entry, of the lock or its seed, for the other engine's registry.
	OtherRegistry
	// Newest: the highest published version that fits.
	Newest
)

// Choice is the release that a lock should hold for one provider.
type Choice struct {
	Address provider.Address
	Version provider.Version
	Origin  Origin
	Needed  bool
	// Held is the entry whose hashes are kept, and HeldIn its lock's path.
	Held   lockfile.Entry
	HeldIn string
	// Replaces is the entry that goes when the choice is written, if any.
	Replaces lockfile.Entry
	// Conflict says that the provider exists, but no version of it fits.
	Conflict bool
	// Setback is why the newest version could not be chosen.
	Setback *Failure
	// Skipped says that the release was not looked up, as no verdict needs it.
	Skipped bool
}

// Release names the chosen release.
func (c Choice) Release() provider.ReleaseID {
	return provider.ReleaseID{Address: c.Address, Version: c.Version}
}

// Judged reports whether the choice has hashes, which were held against its release.
func (c Choice) Judged() bool { return !c.Skipped && (c.Origin == Locked || c.Origin == Seeded) }

func (c *Choice) hold(origin Origin, entry lockfile.Entry, lockPath string) {
	c.Origin, c.Version, c.Held, c.HeldIn = origin, entry.Version, entry, lockPath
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
func (s Site) Misplaced(need Need) []lockfile.Entry { return s.misplacedIn(s.Lock, need) }

func (s Site) misplacedIn(lock Lock, need Need) []lockfile.Entry {
	twin := need.Address.On(s.Engine.Other().DefaultHost())
	if _, needed := s.Need(twin); needed || need.Address.Host != s.Engine.DefaultHost() || lock.Has(need.Address) {
		return nil
	}
	return lock.Find(twin)
}

// choose makes the choices that the repository alone can settle. It leaves a
// needed provider Undecided where the registry's list of versions must tell.
func (s *Site) choose() {
	probable := !slices.ContainsFunc(s.Roots, func(r Root) bool { return !r.Probable && !r.Borrows })
	if !s.Lock.Readable() || !s.Lock.Exists && probable {
		return
	}
	taken := map[provider.Address]bool{}
	for _, need := range s.Needs {
		choice := s.chooseNeeded(need)
		taken[choice.Address], taken[choice.Replaces.Address] = true, true
		s.Choices = append(s.Choices, choice)
	}
	for _, entry := range slices.Backward(s.Lock.Entries) {
		if !taken[entry.Address] {
			taken[entry.Address] = true
			choice := Choice{Address: entry.Address}
			choice.hold(Locked, entry, s.Lock.Path)
			s.Choices = append(s.Choices, choice)
		}
	}
	slices.SortFunc(s.Choices, func(a, b Choice) int { return a.Address.Compare(b.Address) })
}

func (s *Site) chooseNeeded(need Need) Choice {
	choice := Choice{Address: need.Address, Needed: true}
	own, misplaced := s.Lock.Find(need.Address), s.Misplaced(need)
	locked, lockFits := fitting(own, need.Constraints)
	twin, twinFits := fitting(misplaced, need.Constraints)
	seeded, seedFits := fitting(s.seed.Find(need.Address), need.Constraints)
	seededTwin, seededTwinFits := fitting(s.misplacedIn(s.seed, need), need.Constraints)
	switch {
	case lockFits:
		choice.hold(Locked, locked, s.Lock.Path)
	case !s.Complete():
		if len(own) > 0 {
			choice.hold(Locked, own[len(own)-1], s.Lock.Path)
		}
	case twinFits:
		choice.Origin, choice.Version, choice.Replaces = OtherRegistry, twin.Version, twin
	case seedFits:
		choice.hold(Seeded, seeded, s.seed.Path)
	case seededTwinFits:
		choice.Origin, choice.Version = OtherRegistry, seededTwin.Version
	case len(own)+len(misplaced) > 0:
		replaced := slices.Concat(own, misplaced)
		choice.Replaces = replaced[len(replaced)-1]
	}
	return choice
}

// fits reports whether the choice has a version that meets the site's constraints.
func (s Site) fits(c Choice) bool {
	need, _ := s.Need(c.Address)
	return !c.Version.IsZero() && need.Constraints.Allows(c.Version)
}

// chooseNewest settles a needed provider from its list of versions.
func (s Site) chooseNewest(c Choice, catalogue Catalogue) Choice {
	if catalogue.Fault != nil {
		c.Setback = &Failure{Release: provider.ReleaseID{Address: c.Address}, Fault: catalogue.Fault}
		return c
	}
	need, _ := s.Need(c.Address)
	newest, found := need.Constraints.Newest(catalogue.Versions())
	c.Conflict = !found && !s.fits(c)
	if !found || !s.Complete() || c.Origin == Locked && newest == c.Version {
		return c
	}
	if c.Origin == Locked {
		c.Replaces = c.Held
	}
	return Choice{Address: c.Address, Version: newest, Origin: Newest, Needed: true, Replaces: c.Replaces}
}
