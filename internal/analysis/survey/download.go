package survey

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
)

// releaseQuery gathers what all locks need to know about one release.
type releaseQuery struct {
	entries []lockedHashes
	// fresh says that a new entry will be made, for which a cached answer will not do.
	fresh bool
}

func (d *releaseQuery) add(c lockedHashes) {
	same := func(other lockedHashes) bool {
		return c.conflicted == other.conflicted && slices.Equal(c.hashes, other.hashes) && slices.Equal(c.wanted, other.wanted)
	}
	if !slices.ContainsFunc(d.entries, same) {
		d.entries = append(d.entries, c)
	}
}

// inspectAll looks up each selected release once, however many locks selected it.
func (r Resolver) inspectAll(ctx context.Context, groups []LockGroup, facts RegistryFacts) {
	queries := map[provider.ReleaseID]*releaseQuery{}
	eachSelection(groups, func(group LockGroup, c *Selection) {
		if c.Origin == Undecided || !group.Lock.Exists && !group.CanCreateLock() {
			return
		}
		d := cmp.Or(queries[c.Release()], &releaseQuery{})
		queries[c.Release()] = d
		d.fresh = d.fresh || !c.HasHashes()
		if c.HasHashes() || !r.SkipNewHashes {
			d.add(lockedHashesOf(group, *c))
		}
	})
	maps.Copy(facts.Releases, gather(slices.Collect(maps.Keys(queries)), func(id provider.ReleaseID) Release {
		return r.inspect(ctx, id, *queries[id])
	}))
}

// CanCreateLock reports whether a lock may be made for the group where it has none.
func (s LockGroup) CanCreateLock() bool {
	return s.Complete() && !slices.ContainsFunc(s.Roots, func(r Root) bool { return r.Probable || r.KeptOut() || !r.WantsLock() })
}

func (r Resolver) inspect(ctx context.Context, id provider.ReleaseID, d releaseQuery) Release {
	registry, err := r.Registry.Release(ctx, id)
	release := newRelease(registry, asProviderError(ctx, id.Address, err))
	if !release.Known() {
		return release
	}
	if !d.fresh {
		r.download(ctx, &release, d.entries)
		unknown := func(c lockedHashes) bool { return len(release.audit(c, r.Verify).Unknown) > 0 }
		if !slices.ContainsFunc(d.entries, unknown) {
			return release
		}
	}
	// The release may have been published anew since it was cached.
	renewed, err := r.Registry.FreshRelease(ctx, id)
	if hostErr := asProviderError(ctx, id.Address, err); hostErr == nil || hostErr.Kind == provider.Untrusted || hostErr.Kind == provider.NotFound {
		release = newRelease(renewed, hostErr)
	}
	if release.Known() {
		r.download(ctx, &release, d.entries)
	}
	return release
}

func newRelease(registry provider.Release, hostErr *provider.Error) Release {
	if hostErr != nil {
		return Release{Err: hostErr}
	}
	registry.Packages = maps.Clone(registry.Packages)
	return Release{Release: registry, PackageErrors: map[provider.Platform]*provider.Error{}}
}

// download computes hashes in rounds, until every entry is decided or nothing is left to try.
func (r Resolver) download(ctx context.Context, release *Release, entries []lockedHashes) {
	type outcome struct {
		pkg     provider.Package
		hostErr *provider.Error
	}
	for {
		next := map[provider.Platform]bool{}
		for _, c := range entries {
			for _, platform := range release.nextDownloads(c, r.Verify) {
				next[platform] = true
			}
		}
		if len(next) == 0 {
			return
		}
		for platform, got := range gather(slices.Collect(maps.Keys(next)), func(platform provider.Platform) outcome {
			pkg, err := r.Registry.Package(ctx, release.ID, platform)
			return outcome{pkg, asProviderError(ctx, release.ID.Address, err)}
		}) {
			release.record(platform, got.pkg, got.hostErr)
		}
	}
}

func (r *Release) record(platform provider.Platform, pkg provider.Package, hostErr *provider.Error) {
	switch {
	case hostErr == nil:
		pkg.ReportedH1 = r.Packages[platform].ReportedH1
		r.Packages[platform] = pkg
	case hostErr.Kind == provider.Unpublished:
		delete(r.Packages, platform)
	default:
		r.PackageErrors[platform] = hostErr
	}
}

// nextDownloads returns the fewest platforms that could decide an entry: the wanted ones first, then one
// for each hash that must be matched.
func (r Release) nextDownloads(c lockedHashes, verify Verify) []provider.Platform {
	audit := r.audit(c, verify)
	if len(audit.Unknown) > 0 && !c.conflicted {
		return nil
	}
	tried := func(platform provider.Platform) bool {
		return r.PackageErrors[platform] != nil || r.Packages[platform].Source > provider.Reported
	}
	if wanted := slices.DeleteFunc(audit.Undecided, tried); len(wanted) > 0 || !audit.MustMatchAll {
		return wanted
	}
	// After one failed download, the host is not asked for platforms that nobody wants.
	if len(r.PackageErrors) > 0 {
		return nil
	}
	untried := slices.DeleteFunc(r.Platforms(), tried)
	slices.SortStableFunc(untried, func(a, b provider.Platform) int { return cmp.Compare(r.unlikeliness(c, a), r.unlikeliness(c, b)) })
	return untried[:min(len(untried), len(audit.Unmatched))]
}

// unlikeliness ranks a platform by how unlikely it is to have an unmatched hash.
func (r Release) unlikeliness(c lockedHashes, platform provider.Platform) int {
	rank := 0
	if pkg := r.Packages[platform]; pkg.Source == provider.Reported && c.holds(pkg.H1) {
		rank += 4
	}
	if !slices.Contains([]string{"darwin", "linux", "windows"}, platform.OS) {
		rank += 2
	}
	if platform.Arch != "amd64" && platform.Arch != "arm64" {
		rank++
	}
	return rank
}
