// Package change compares the dependencies of two states of a repository. Each state is an
// Inventory, and every comparison is a pure function of two of them.
package change

import (
	"fmt"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Inventory holds, by path, what each root or other folder with a lock depends on.
type Inventory map[string]Folder

// Folder is the dependencies of one folder.
type Folder struct {
	// Group has its lock. It is nil for a folder that is not there.
	Group *survey.LockGroup
	// Root is nil unless its tree was read.
	Root *survey.Root
	// Providers holds each provider that is locked or needed.
	Providers map[provider.Address]Provider
	Modules   []module.Remote
	// Platforms are those that its lock must cover.
	Platforms []provider.Platform
	// Lock is the path of the lock that the folder uses, or would use.
	Lock string
	// Complete says that all that the folder needs is known.
	Complete bool
	// WantsLock says that it needs providers and has no lock, and LockUnclear that its lock is unreadable or has a merge conflict.
	WantsLock, LockUnclear bool
}

// Provider is one provider of one folder.
type Provider struct {
	// Entry is zero if the provider is not locked.
	Entry       lockfile.Entry
	Needed      bool
	Constraints provider.Constraints
	// Through is the root's module call that brings the provider in, if the root does not need it itself.
	Through string
	// Local describes the provider's packages in terraform.d/plugins, by content.
	Local string
	// Alias is the root's, if the provider is on a generic host.
	Alias provider.Alias
}

// InventoryOf lists the dependencies of the checked folders.
func InventoryOf(facts survey.Facts) Inventory {
	inventory := Inventory{}
	for _, groups := range [][]survey.LockGroup{facts.Libraries, facts.Locks} {
		for i := range groups {
			inventory.add(&groups[i])
		}
	}
	return inventory
}

func (inventory Inventory) add(group *survey.LockGroup) {
	folder := Folder{
		Group: group, Providers: map[provider.Address]Provider{}, Platforms: group.Platforms,
		Lock: group.Lock.Path, Complete: true, WantsLock: group.WantsLock(), LockUnclear: group.Lock.IsUnclear(),
	}
	for _, entry := range group.Lock.Entries {
		folder.Providers[entry.Address] = Provider{Entry: entry}
	}
	for _, dir := range group.Dirs {
		inventory[dir] = folder
	}
	for i := range group.Roots {
		own, root := folder, &group.Roots[i]
		own.Root, own.Complete = root, root.Complete()
		// What a supply holds counts in the roots that take it.
		if root.Role != discover.Supply {
			own.Providers, own.Modules = withNeeds(folder.Providers, root), root.Tree.Remotes
		}
		inventory[root.Path] = own
	}
}

// IsJudged reports whether init is run in the folder.
func (f Folder) IsJudged() bool { return f.Root != nil && f.Root.IsJudged() }

// IsCertain reports whether the folder is a root beyond doubt.
func (f Folder) IsCertain() bool { return f.Root != nil && f.Root.IsCertain() }

// LeavesAlone reports whether a change leaves alone one of the head's providers.
func (f Folder) LeavesAlone(address provider.Address) bool {
	if f.Group == nil {
		return false
	}
	p, _ := f.Group.Provider(address)
	return p.LeftAlone
}

// HasLock reports whether a lock applies to the folder.
func (f Folder) HasLock() bool { return f.Group != nil && f.Group.Lock.Exists() }

func withNeeds(locked map[provider.Address]Provider, root *survey.Root) map[provider.Address]Provider {
	providers := maps.Clone(locked)
	for _, need := range root.Needs() {
		p := providers[need.Address]
		p.Needed, p.Constraints = true, need.Constraints
		if chain := need.Requirements[0].Chain; len(chain) > 0 {
			p.Through = chain[0].Name
		}
		if provider.IsGeneric(need.Address.Host) {
			p.Alias = root.Tree.Alias
		}
		providers[need.Address] = p
	}
	for _, pkg := range root.LocalPackages {
		p := providers[pkg.Address]
		p.Local += fmt.Sprintln(pkg.Version, pkg.Platform, pkg.H1)
		providers[pkg.Address] = p
	}
	return providers
}

// InvalidFiles lists those of the folder's files that the engine would refuse, whatever any host answers.
func (f Folder) InvalidFiles() (files []string) {
	if f.Root == nil {
		return nil
	}
	for _, problem := range f.Root.Tree.Problems {
		if len(f.Root.Tree.UnreadAt(problem.Pos)) == 0 {
			files = append(files, problem.Pos.File)
		}
	}
	return files
}

// SameEntry reports whether two folders lock a provider at the same version, with the same hashes.
func (p Provider) SameEntry(other Provider) bool {
	return p.Entry.Version == other.Entry.Version && slices.Equal(p.Entry.Hashes, other.Entry.Hashes)
}

// SameVersion reports whether two folders lock a provider at the same version, and ask the same of it.
func (p Provider) SameVersion(other Provider) bool {
	sameDemand := p.Needed == other.Needed && p.Constraints.String() == other.Constraints.String()
	return p.Entry.Version == other.Entry.Version && sameDemand && p.Local == other.Local
}

// HighestOf returns the highest version that the folder locks or calls of a source, or "" if it has none.
func (f Folder) HighestOf(source Source) (highest string) {
	for address, p := range f.Providers {
		other := ProviderSource(address)
		isSame := other == source || other.Path == source.Path && other.IsPublic() && source.IsPublic() && source.Kind == ProviderKind
		if isSame && !p.Entry.Version.IsZero() {
			highest = p.Entry.Version.String()
		}
	}
	for _, call := range f.Modules {
		if ModuleSource(call.Origin) == source && !call.ParsedVersion().IsZero() && CompareVersions(call.Version, highest) > 0 {
			highest = call.Version
		}
	}
	return highest
}
