package change

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Mark returns the head's facts with what the base had of each provider, and with whether the change leaves it alone.
func Mark(head survey.Facts, base Inventory) survey.Facts {
	now := InventoryOf(head)
	head.Locks = slices.Clone(head.Locks)
	for i := range head.Locks {
		group := &head.Locks[i]
		group.Providers = slices.Clone(group.Providers)
		for j := range group.Providers {
			p := &group.Providers[j]
			p.Base, p.LeftAlone = make([]lockfile.Entry, len(group.Dirs)), true
			for k, dir := range group.Dirs {
				was, is := base[dir], now[dir]
				if is.IsJudged() && was.Root == nil {
					// Nothing vouches for a lock that was not in use.
					was = Folder{}
				}
				p.Base[k] = was.entryOf(p.Address)
				p.WasFetched = p.WasFetched || !p.Base[k].Version.IsZero() && was.Root != nil && was.Providers[p.Address].Local == ""
				p.LeftAlone = p.LeftAlone && leavesAlone(was, is, p.Address)
			}
		}
		was := base[group.Dirs[0]].Group
		if was != nil && group.LacksEntry() {
			*group = group.WithCommitted(was.Lock).WithCommitted(was.Seed)
		}
	}
	return head
}

// entryOf returns the entry that the engine goes by for a provider, which may be a seed's.
func (f Folder) entryOf(address provider.Address) lockfile.Entry {
	if f.Group == nil {
		return lockfile.Entry{}
	}
	p, _ := f.Group.Provider(address)
	return p.Entry
}

// leavesAlone reports whether init gets the same packages of a provider on both sides, and holds them against the same hashes.
func leavesAlone(was, is Folder, address provider.Address) bool {
	if was.Group == nil || !was.IsCertain() && is.IsCertain() || was.WantsLock != is.WantsLock {
		return false
	}
	if was.LockUnclear && !is.LockUnclear || !slices.Equal(was.Platforms, is.Platforms) {
		return false
	}
	before, now := was.Providers[address], is.Providers[address]
	before.Entry, now.Entry = was.entryOf(address), is.entryOf(address)
	if !before.SameEntry(now) || before.Entry.Conflicted != now.Entry.Conflicted || before.Alias != now.Alias {
		return false
	}
	// An entry that fits the constraints decides alone what is installed.
	isInstalledAlike := before.fitsWithoutLocal() && now.fitsWithoutLocal()
	return before.SameVersion(now) || isInstalledAlike || !now.Needed && now.Local == ""
}

func (p Provider) fitsWithoutLocal() bool {
	return p.Needed && p.Local == "" && !p.Entry.Version.IsZero() && p.Constraints.Allows(p.Entry.Version)
}
