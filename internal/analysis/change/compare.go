package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Type says what a change does to a dependency. The words are part of the JSON report.
type Type string

// The types.
const (
	Added      Type = "added"
	Removed    Type = "removed"
	Upgraded   Type = "upgraded"
	Downgraded Type = "downgraded"
	// Hashes means that the version stays, and its hashes, its package in terraform.d/plugins or its line of the sum file change.
	Hashes Type = "hashes"
	// Repointed means that a module moves between refs of which one is no version.
	Repointed Type = "repointed"
)

// Move is what happens to one dependency.
type Move struct {
	Source Source
	Type   Type
	// From and To are versions or refs. They are empty where there is none, as for a provider that is not locked.
	From, To string
	// Step is set between two versions.
	Step provider.Step
	// NewContent says that a version gets other code: a provider in terraform.d/plugins, or a module by its line of the sum file.
	NewContent bool
	// StillNeeded says that a removed provider only lost its entry, or a removed engine its pin.
	StillNeeded bool
	// Unread says that the version which a module moves to could not be read.
	Unread bool
}

// Dependency is one distinct move, with the folders that make it.
type Dependency struct {
	Move
	// Roots are sorted.
	Roots []string
	// Through names the roots' module calls that bring in an added dependency.
	Through []string
	// Narrowing holds what a module's new version drops or requires. MayMisfit says that it was not shown to be harmless.
	Narrowing module.Narrowing
	MayMisfit bool
	// NewPublisher says that the base uses the host, namespace or git owner nowhere.
	NewPublisher bool
	Lookalike    Lookalike
}

// Summary is what a change does to the dependencies.
type Summary struct {
	// Dependencies come with the riskiest first.
	Dependencies []Dependency
	// Asks are no moves: init installs what it did before, or fails.
	Asks []Ask
	// HashOnlyLocks counts the locks in which only hashes change.
	HashOnlyLocks int
	// These count hashes once for each lock. Verified counts among the added ones.
	AddedHashes, VerifiedHashes, RemovedHashes int
	// Locked counts the roots that lock each version of each provider after the change.
	Locked map[Source]map[provider.Version]int
}

// Base is the state before a change.
type Base struct {
	// Inventory has the folders that the change can affect, each under its path after the change.
	Inventory Inventory
	// Sources are those of the whole repository, as far as it takes to tell which are new.
	Sources Sources
	Sums    survey.Sums
	// Files holds the paths that the change touches, and Submodules those of them that are submodules.
	Files, Submodules map[string]bool
}

// noter records a move of one folder, and the call that brings it in, if any.
type noter func(move Move, through string) *Dependency

// Compare returns what leads from base to head, the inventory of facts. The unaffected locks add context, and no move.
func Compare(base Base, head Inventory, facts survey.Facts, audits audit.Result) Summary {
	byMove := map[Move]*Dependency{}
	var summary Summary
	counted := map[*survey.LockGroup]bool{}
	dirs := slices.Concat(slices.Collect(maps.Keys(base.Inventory)), slices.Collect(maps.Keys(head)))
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	summary.Asks = asksBetween(base.Inventory, head, dirs)
	for _, dir := range dirs {
		was, is := base.Inventory[dir], head[dir]
		if _, exists := head[dir]; !exists {
			is.Complete = true
		}
		note := func(move Move, through string) *Dependency {
			d := cmp.Or(byMove[move], &Dependency{Move: move})
			byMove[move], d.Roots = d, append(d.Roots, dir)
			if through != "" && move.Type == Added && !slices.Contains(d.Through, through) {
				d.Through = append(d.Through, through)
			}
			return d
		}
		compareProviders(was, is, note)
		compareModules(was, is, facts.Tags, note)
		compareSums(base.Sums, facts.Sums, was, is, note)
		compareEngines(was, is, base.Files, note)
		if is.Group != nil && !counted[is.Group] {
			counted[is.Group] = true
			summary.countHashes(was, is, audits)
		}
	}
	summary.countSums(base.Sums, facts)
	all := slices.Concat(facts.Locks, facts.Libraries, facts.Unaffected)
	sources := SourcesOf(all)
	newSources, lookalikes := sources.NewAmong(base.Sources), sources.Lookalikes(base.Sources)
	for _, d := range byMove {
		if d.Roots = slices.Compact(d.Roots); d.Type == Added {
			d.NewPublisher, d.Lookalike = newSources[d.Source], lookalikes[d.Source]
		}
		summary.Dependencies = append(summary.Dependencies, *d)
	}
	slices.SortFunc(summary.Dependencies, byRisk)
	summary.Locked = lockedVersions(all)
	return summary
}

func lockedVersions(groups []survey.LockGroup) map[Source]map[provider.Version]int {
	locked := map[Source]map[provider.Version]int{}
	for _, group := range groups {
		for _, entry := range group.Lock.Entries {
			source := ProviderSource(entry.Address)
			if locked[source] == nil {
				locked[source] = map[provider.Version]int{}
			}
			for range group.CountedRoots() {
				locked[source][entry.Version]++
			}
		}
	}
	return locked
}

func compareProviders(was, is Folder, note noter) {
	for address, now := range is.Providers {
		before, had := was.Providers[address]
		from, to := before.Entry.Version, now.Entry.Version
		move := Move{Source: ProviderSource(address), From: from.String(), To: to.String(), NewContent: before.Local != now.Local}
		switch {
		case !had, from.IsZero() && !to.IsZero():
			move.Type = Added
		case to.IsZero() && !from.IsZero() && !is.LockUnclear:
			move.Type, move.StillNeeded = Removed, true
		case !to.IsZero() && from != to:
			move.Type, move.Step = direction(from, to), from.StepTo(to)
		case move.NewContent, !to.IsZero() && !before.SameEntry(now):
			move.Type = Hashes
		default:
			continue
		}
		note(move, now.Through)
	}
	for address, before := range was.Providers {
		// What the head could not read may still need or lock the provider.
		if _, has := is.Providers[address]; !has && !is.LockUnclear && (is.Complete || !before.Entry.Version.IsZero()) {
			note(Move{Source: ProviderSource(address), Type: Removed, From: before.Entry.Version.String()}, "")
		}
	}
}

func direction(from, to provider.Version) Type {
	if to.Compare(from) < 0 {
		return Downgraded
	}
	return Upgraded
}

func (s *Summary) countHashes(was, is Folder, audits audit.Result) {
	sameVersions, sameHashes := len(was.Providers) == len(is.Providers), true
	for address, now := range is.Providers {
		before := was.Providers[address].Entry
		if before.Version != now.Entry.Version {
			sameVersions, before.Hashes = false, nil
		}
		if slices.Equal(before.Hashes, now.Entry.Hashes) {
			continue
		}
		kept, unverified := 0, unverifiedOf(is.Group, now.Entry, audits)
		for _, hash := range now.Entry.Hashes {
			switch {
			case slices.Contains(before.Hashes, hash):
				kept++
			case !slices.Contains(unverified, hash):
				s.VerifiedHashes++
			}
		}
		s.AddedHashes += len(now.Entry.Hashes) - kept
		s.RemovedHashes += len(before.Hashes) - kept
		sameHashes = false
	}
	if sameVersions && !sameHashes {
		s.HashOnlyLocks++
	}
}

// unverifiedOf returns the hashes of an entry that are not known to be of its release.
func unverifiedOf(group *survey.LockGroup, entry lockfile.Entry, audits audit.Result) []provider.Hash {
	p, _ := group.Provider(entry.Address)
	audited := audits.Of(group, p)
	if p.Entry.Version != entry.Version || !audited.Published.Known() {
		return entry.Hashes
	}
	return audited.Hashes.Unverified
}
