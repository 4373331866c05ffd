// Package change compares the dependencies of two states of a repository. Each state is an
// Inventory, and every comparison is a pure function of two of them.
package change

import (
	"fmt"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Inventory holds, by path, what each root or other folder with a lock depends on.
type Inventory map[string]Folder

// Folder is the dependencies of one folder.
type Folder struct {
	// Lock is the path of the lock that the folder uses.
	Lock string
	// Platforms are those that its lock must cover.
	Platforms []provider.Platform
	// Providers holds each provider that is locked or needed.
	Providers map[provider.Address]Provider
	Modules   []module.Remote
	// Reads are the folders and links of the repository that its modules come from.
	Reads []string
	// Complete says that all that the folder needs is known.
	Complete bool
	// WantsLock says that it needs providers and has no lock, and LockUnclear that its lock is unreadable or has a merge conflict.
	WantsLock, LockUnclear bool
	// LockIgnored says that an ignore rule keeps its lock out of git.
	LockIgnored bool
	// InvalidFiles are those of its files that the engine would refuse, whatever any host answers.
	InvalidFiles []string
}

// Provider is one provider of one folder.
type Provider struct {
	// Entry is zero if the provider is not locked.
	Entry lockfile.Entry
	// Unverified are the hashes of Entry that are not known to be of its release.
	Unverified  []provider.Hash
	Needed      bool
	Constraints string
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
	for _, group := range facts.Locks {
		locked := lockedProviders(group, facts.Registry)
		lock := group.LockInEffect()
		unclear := !lock.Readable() || slices.ContainsFunc(lock.Entries, func(e lockfile.Entry) bool { return e.Conflicted })
		for _, dir := range group.Dirs {
			inventory[dir] = Folder{Lock: lock.Path, Platforms: group.Platforms, Providers: locked, Complete: true, LockUnclear: unclear}
		}
		for _, root := range group.Roots {
			inventory[root.Path] = Folder{
				Lock: lock.Path, Platforms: group.Platforms, Providers: withNeeds(locked, root), Modules: root.Tree.Remotes, Reads: root.Tree.Reads,
				Complete: root.Tree.Complete(), WantsLock: root.WantsLock(), LockIgnored: root.KeptOut(), LockUnclear: unclear, InvalidFiles: invalidFiles(root.Tree),
			}
		}
	}
	return inventory
}

func lockedProviders(group survey.LockGroup, registry survey.RegistryFacts) map[provider.Address]Provider {
	locked := map[provider.Address]Provider{}
	for _, entry := range group.LockInEffect().Entries {
		locked[entry.Address] = Provider{Entry: entry, Unverified: entry.Hashes}
	}
	for _, sel := range group.Audited() {
		if p := locked[sel.Address]; sel.HasHashes() && p.Entry.Version == sel.Version {
			p.Unverified = registry.Audit(group, sel).Unverified
			locked[sel.Address] = p
		}
	}
	return locked
}

func withNeeds(locked map[provider.Address]Provider, root survey.Root) map[provider.Address]Provider {
	providers := maps.Clone(locked)
	for _, need := range root.Needs() {
		p := providers[need.Address]
		p.Needed, p.Constraints = true, need.Constraints.String()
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

func invalidFiles(tree module.Tree) (files []string) {
	for _, problem := range tree.Problems {
		if len(tree.UnreadAt(problem.Pos)) == 0 {
			files = append(files, problem.Pos.File)
		}
	}
	return files
}

// SameEntry reports whether two folders lock a provider at the same version, with the same hashes.
func (p Provider) SameEntry(other Provider) bool {
	return p.Entry.Version == other.Entry.Version && slices.Equal(p.Entry.Hashes, other.Entry.Hashes)
}

// SamePackages reports whether two folders lock the same packages of a provider, and get them from the same place.
// A package in terraform.d/plugins is judged again whenever something else is asked of its provider.
func (p Provider) SamePackages(other Provider) bool {
	return p.SameEntry(other) && p.Alias == other.Alias && (p.Local+other.Local == "" || p.SameVersion(other))
}

// SameVersion reports whether two folders lock a provider at the same version, and ask the same of it.
func (p Provider) SameVersion(other Provider) bool {
	return p.Entry.Version == other.Entry.Version && p.Needed == other.Needed && p.Constraints == other.Constraints && p.Local == other.Local
}
