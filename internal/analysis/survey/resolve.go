package survey

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// Registry answers for providers. It is called concurrently, and bounds its own work.
type Registry interface {
	// Expect notes a root that needs a provider, before that is looked up.
	Expect(address provider.Address, user provider.User)
	Versions(ctx context.Context, address provider.Address) ([]provider.Listing, error)
	// KnownVersions may give a list that is out of date.
	KnownVersions(ctx context.Context, address provider.Address) ([]provider.Listing, error)
	// Release may answer from a cache, and FreshRelease may not.
	Release(ctx context.Context, id provider.ReleaseID) (provider.Release, error)
	FreshRelease(ctx context.Context, id provider.ReleaseID) (provider.Release, error)
	Package(ctx context.Context, id provider.ReleaseID, platform provider.Platform) (provider.Package, error)
	// ReportHolds reports whether a package's reported h1 can stand for that of its unpacked files.
	ReportHolds(ctx context.Context, id provider.ReleaseID, platform provider.Platform) bool
	// Date is zero for a source that dates nothing. It may answer from a cache.
	Date(ctx context.Context, query provider.DateQuery) (time.Time, error)
}

// BaseEntries returns a folder's entry at the base of the change, or a zero one.
type BaseEntries func(dir string, address provider.Address) lockfile.Entry

// Resolver selects a release for each provider, and asks the registries about it.
type Resolver struct {
	Registry Registry
	Verify   Verify
	// Uncached, if set, takes the place of Registry for whatever fix may write: it knows only what this run has verified.
	Uncached Registry

	Request Request
	Select  Select
	// OnlyRequested says that a narrow request's entries are looked up only if they can reach their target, and no others are.
	OnlyRequested bool
	// HashesOnly says that no new entry will be written, and Unattended that none will be for a finding which the base has too.
	HashesOnly, Unattended bool
	// MinimumAge is how long before Now a release must have been published. With zero, no date is looked up.
	MinimumAge time.Duration
	Now        time.Time
	// Waives reports whether the policy lifts a limit for a release in a lock. It may be nil.
	Waives func(limit Limit, group LockGroup, id provider.ReleaseID) bool
	// Installed lists the versions that init has installed in a root, and AllLocks the locks of the whole
	// repository. Only SelectNearest needs them.
	Installed func(dir string, address provider.Address) []provider.Version
	AllLocks  func() []LockGroup

	// SkipNewHashes spares the downloads for entries that would be new: a check needs
	// to know that they can be made, but not their hashes.
	SkipNewHashes bool
	// Skip reports whether nothing depends on a provider of a lock, so that it need not be looked up. It may be
	// nil.
	Skip func(group LockGroup, address provider.Address) bool
	// Forbids reports whether the policy forbids a release in a lock; with no version, whether it forbids them all. It may be nil.
	Forbids func(group LockGroup, id provider.ReleaseID) bool

	// Comparing says that the findings are compared with those of the other side of a change.
	// An unknown hash then does not end the audit of an entry, because it may be old.
	Comparing bool
	// Base is nil without a base.
	Base BaseEntries
	// Unchanged reports whether the change leaves a provider's entry and local packages alone, so that they can
	// hold only old findings. SkipPackages reports whether nothing depends on its packages. Either may be nil.
	Unchanged, SkipPackages func(group LockGroup, address provider.Address) bool
	// Learnt holds releases that this run has looked up already, so that both sides are audited on the same facts.
	Learnt map[provider.ReleaseID]Release
}

// Resolve fills in the Targets and Selections of each checked lock, and looks up what is needed to audit them.
func (r Resolver) Resolve(ctx context.Context, local Facts) RegistryFacts {
	groups := local.Locks
	facts := RegistryFacts{Releases: map[provider.ReleaseID]Release{}, Verify: r.Verify, Select: r.Select, Comparing: r.Comparing}
	end := verbose.Start(ctx, "ask the registries")
	for i := range groups {
		groups[i].Targets = r.Request.TargetsIn(groups[i])
		groups[i].selectLocked(r.Comparing, r.Base)
		r.announce(groups[i])
	}
	eachSelection(groups, func(group LockGroup, sel *Selection) {
		sel.Forbidden = r.forbids(group, provider.ReleaseID{Address: sel.Address})
		sel.Skipped = sel.Forbidden || r.OnlyRequested && !group.Concerns(sel.Address) || r.Skip != nil && r.Skip(group, sel.Address)
	})
	facts.VersionLists = versionLists(ctx, groups, r.Registry.Versions, func(group LockGroup, sel Selection) bool {
		return r.isOpen(group, sel) && len(group.LocalPackages(sel.Address)) == 0
	})
	// What is learnt of a move can undo it, and with it the moves of the roots that follow.
	chooser := r.newChooser(groups, local.Followed, facts)
	chooser.prefetchDates(ctx)
	for settled := false; !settled; settled = !chooser.review() {
		chooser.chooseAll(ctx)
		eachSelection(groups, r.describe)
		for i := range groups {
			groups[i].Replaced = r.replacedEntries(groups[i])
		}
		r.findLocalReleases(ctx, groups)
		r.inspectAll(ctx, groups, facts)
	}
	facts.Dates = r.lookUpDates(ctx, groups)
	r.listWhereUnpublished(ctx, groups, facts)
	facts.Previous = r.previousReleases(ctx, groups, facts)
	end(slog.Int("releases", len(facts.Releases)))
	return facts
}

// announce tells the registries who uses each provider of a group.
func (r Resolver) announce(group LockGroup) {
	for _, sel := range group.Selections {
		if !provider.IsGeneric(sel.Address.Host) {
			r.expect(sel.Address, provider.User{Engine: group.Engine})
			continue
		}
		for _, root := range group.Roots {
			r.expect(sel.Address, provider.User{Engine: group.Engine, Alias: root.Tree.Alias})
		}
	}
}

func (r Resolver) expect(address provider.Address, user provider.User) {
	if r.Registry.Expect(address, user); r.Uncached != nil {
		r.Uncached.Expect(address, user)
	}
}

func (r Resolver) forbids(group LockGroup, id provider.ReleaseID) bool {
	return r.Forbids != nil && r.Forbids(group, id)
}

// describe adds to a selection what the policy and the base say of it.
func (r Resolver) describe(group LockGroup, sel *Selection) {
	sel.Forbidden = !sel.Version.IsZero() && r.forbids(group, sel.Release())
	sel.Skipped, sel.Base = sel.Forbidden, nil
	sel.Unchanged = r.Verify != VerifyAll && sel.HasHashes() && sel.Next == nil && r.Unchanged != nil && r.Unchanged(group, sel.Address)
	if r.Base != nil {
		for _, dir := range group.Dirs {
			sel.Base = append(sel.Base, r.Base(dir, sel.Address))
		}
	}
}

// previousReleases looks up who signed the releases that the change replaces. It downloads no package.
func (r Resolver) previousReleases(ctx context.Context, groups []LockGroup, facts RegistryFacts) map[provider.ReleaseID]Release {
	ids := map[provider.ReleaseID]bool{}
	eachSelection(groups, func(_ LockGroup, sel *Selection) {
		if release := facts.ReleaseOf(*sel); release.Known() && release.Trust != provider.FromMirror {
			for _, id := range sel.Previous() {
				ids[id] = true
			}
		}
	})
	return gather(slices.Collect(maps.Keys(ids)), func(id provider.ReleaseID) Release {
		found, err := r.Registry.Release(ctx, id)
		return newRelease(found, asProviderError(ctx, id.Address, err))
	})
}

// eachSelection visits the selections that are not skipped, those that they move to, and the replaced entries.
func eachSelection(groups []LockGroup, visit func(LockGroup, *Selection)) {
	for _, group := range groups {
		for _, selections := range [][]Selection{group.Selections, group.Replaced} {
			for i := range selections {
				for sel := &selections[i]; sel != nil; sel = sel.Next {
					if !sel.Skipped {
						visit(group, sel)
					}
				}
			}
		}
	}
}

// gather calls lookUp for all keys at once.
func gather[K comparable, V any](keys []K, lookUp func(K) V) map[K]V {
	values := iter.Mapper[K, V]{MaxGoroutines: len(keys)}.Map(keys, func(key *K) V { return lookUp(*key) })
	gathered := make(map[K]V, len(keys))
	for i, key := range keys {
		gathered[key] = values[i]
	}
	return gathered
}

type lister func(context.Context, provider.Address) ([]provider.Listing, error)

// versionLists lists the versions of the providers of the selections that want it.
func versionLists(ctx context.Context, groups []LockGroup, list lister, wants func(LockGroup, Selection) bool) map[provider.Address]VersionList {
	addresses := map[provider.Address]bool{}
	eachSelection(groups, func(group LockGroup, sel *Selection) {
		if !addresses[sel.Address] && wants(group, *sel) {
			addresses[sel.Address] = true
		}
	})
	return listEach(ctx, addresses, list)
}

func listEach(ctx context.Context, addresses map[provider.Address]bool, list lister) map[provider.Address]VersionList {
	return gather(slices.Collect(maps.Keys(addresses)), func(address provider.Address) VersionList {
		listings, err := list(ctx, address)
		return VersionList{Listings: listings, Err: asProviderError(ctx, address, err)}
	})
}

// ListAll lists the versions of every provider that is needed or locked, and that the policy lets us ask for.
func (r Resolver) ListAll(ctx context.Context, groups []LockGroup) map[provider.Address]VersionList {
	addresses := map[provider.Address]bool{}
	for _, group := range groups {
		var used []provider.Address
		for _, root := range group.Roots {
			used = append(used, mayNeed(root, group.Lock)...)
		}
		for _, sel := range group.Selections {
			used = append(used, sel.Address)
		}
		for _, address := range used {
			if !r.forbids(group, provider.ReleaseID{Address: address}) {
				addresses[address] = true
			}
		}
	}
	return listEach(ctx, addresses, r.Registry.Versions)
}

// listWhereUnpublished lets findings name a version that has the platform which the locked one lacks.
func (r Resolver) listWhereUnpublished(ctx context.Context, groups []LockGroup, facts RegistryFacts) {
	maps.Copy(facts.VersionLists, versionLists(ctx, groups, r.Registry.KnownVersions, func(group LockGroup, sel Selection) bool {
		_, listed := facts.VersionLists[sel.Address]
		release := facts.ReleaseOf(sel)
		return !listed && sel.Local == nil && release.Known() && slices.ContainsFunc(group.Platforms, func(platform provider.Platform) bool {
			_, published := release.Packages[platform]
			return !published
		})
	}))
}

// asProviderError returns err as a *provider.Error, or nil if err is nil.
func asProviderError(ctx context.Context, address provider.Address, err error) *provider.Error {
	var hostErr *provider.Error
	if err == nil || errors.As(err, &hostErr) {
		return hostErr
	}
	hostErr = &provider.Error{Kind: provider.Unreachable, Host: address.Host.ForDisplay(), Cause: err.Error()}
	if ctx.Err() != nil {
		hostErr.Cause = context.Cause(ctx).Error()
	}
	return hostErr
}
