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
	// fresh says that a cached answer will not do while the registry answers: the release may have been withdrawn.
	fresh bool
	// written are those of the entries that fix may write.
	written []lockedHashes
}

func withEntry(entries []lockedHashes, c lockedHashes) []lockedHashes {
	same := func(other lockedHashes) bool {
		return c.conflicted == other.conflicted && c.outgoing == other.outgoing && c.unchanged == other.unchanged && c.engine == other.engine &&
			slices.Equal(c.hashes, other.hashes) && slices.Equal(c.wanted, other.wanted) && slices.Equal(c.added, other.added)
	}
	if slices.ContainsFunc(entries, same) {
		return entries
	}
	return append(entries, c)
}

// inspectAll looks up each selected release once, however many locks selected it.
func (r Resolver) inspectAll(ctx context.Context, groups []LockGroup, facts RegistryFacts) {
	queries := map[provider.ReleaseID]*releaseQuery{}
	eachSelection(groups, func(group LockGroup, c *Selection) {
		local := group.localHashes(*c)
		if c.Origin == Undecided || c.Local != nil || !group.Lock.Exists && !group.CanCreateLock() && !group.usesSeed() && len(local.hashes) == 0 {
			return
		}
		d := cmp.Or(queries[c.Release()], &releaseQuery{})
		queries[c.Release()] = d
		d.fresh = d.fresh || !c.HasHashes() || c.isNew()
		if r.SkipPackages != nil && r.SkipPackages(group, c.Address) {
			return
		}
		if len(local.hashes) > 0 {
			d.entries = withEntry(d.entries, local)
		}
		locked, writes := lockedHashesOf(group, *c), !r.SkipNewHashes && !group.Untouched && (c.HasHashes() || r.mayMove(group, c.Address))
		if c.HasHashes() || writes {
			d.entries = withEntry(d.entries, locked)
		}
		if c.Next != nil && !writes {
			// A check also reports what the entry lacks as it stands.
			locked.outgoing = false
			d.entries = withEntry(d.entries, locked)
		}
		if writes && !locked.outgoing && r.Uncached != nil {
			d.written = withEntry(d.written, locked)
		}
	})
	maps.Copy(facts.Releases, gather(slices.Collect(maps.Keys(queries)), func(id provider.ReleaseID) Release {
		release := r.inspect(ctx, id, *queries[id])
		if !release.Known() || !slices.ContainsFunc(queries[id].written, func(c lockedHashes) bool { return release.canAddTo(c, r.Verify) }) {
			return release
		}
		uncached := r
		uncached.Registry = r.Uncached
		return uncached.inspect(ctx, id, *queries[id])
	}))
}

// canAddTo reports whether fix could take a hash for an entry from the release.
func (r Release) canAddTo(c lockedHashes, verify Verify) bool {
	audit := r.audit(c, verify)
	isReportedOnly := func(p provider.Platform) bool {
		return r.Packages[p].ReportedH1 != "" && !c.holds(r.Packages[p].ReportedH1)
	}
	return len(c.hashes) == 0 || c.conflicted || len(audit.Missing)+len(audit.MissingChecksums) > 0 || verify == VerifyReported && slices.ContainsFunc(r.Platforms(), isReportedOnly)
}

func (r Resolver) inspect(ctx context.Context, id provider.ReleaseID, d releaseQuery) Release {
	if learnt := r.Learnt[id]; learnt.Err != nil {
		return learnt
	}
	found, err := r.Registry.Release(ctx, id)
	release := newRelease(found, asProviderError(ctx, id.Address, err))
	if !release.Known() {
		return release
	}
	if !d.fresh && (r.Verify != VerifyAll || release.Trust == provider.FromMirror) {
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
	} else if hostErr.Kind != provider.NotCached {
		release.RefreshErr = hostErr
	}
	if release.Known() {
		r.download(ctx, &release, d.entries)
	}
	return release
}

func newRelease(found provider.Release, hostErr *provider.Error) Release {
	if hostErr != nil {
		return Release{Err: hostErr}
	}
	found.Packages = maps.Clone(found.Packages)
	return Release{Release: found, PackageErrors: map[provider.Platform]*provider.Error{}}
}

// download computes hashes in rounds, until every entry is decided or nothing is left to try.
func (r Resolver) download(ctx context.Context, release *Release, entries []lockedHashes) {
	for platform, pkg := range r.Learnt[release.ID].Packages {
		if own, published := release.Packages[platform]; published && pkg.Source > own.Source && (own.ZH == "" || own.ZH == pkg.ZH) {
			release.Packages[platform] = pkg
		}
	}
	r.confirmReports(ctx, release, entries)
	type outcome struct {
		pkg     provider.Package
		hostErr *provider.Error
	}
	for {
		// A registry that has reported one false h1 of a release is not believed of the others.
		if len(release.Misreported()) > 0 {
			release.disbelieve(release.Platforms()...)
		}
		next := map[provider.Platform]bool{}
		for _, c := range entries {
			for _, platform := range release.nextDownloads(c, r.Verify, r.Comparing) {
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

// confirmReports keeps the reported h1 of a wanted platform only if it is the one that validate needs.
func (r Resolver) confirmReports(ctx context.Context, release *Release, entries []lockedHashes) {
	relied := slices.DeleteFunc(release.Platforms(), func(platform provider.Platform) bool {
		wants := func(c lockedHashes) bool {
			return !c.outgoing && slices.Contains(c.wanted, platform) && (!c.unchanged || !c.holds(release.Packages[platform].H1))
		}
		return r.Verify != VerifyReported || release.Packages[platform].Source != provider.Reported || !slices.ContainsFunc(entries, wants)
	})
	for platform, holds := range gather(relied, func(platform provider.Platform) bool { return r.Registry.ReportHolds(ctx, release.ID, platform) }) {
		if !holds {
			release.disbelieve(platform)
		}
	}
}

// disbelieve forgets the platforms' h1 values that are only reported.
func (r *Release) disbelieve(platforms ...provider.Platform) {
	for _, platform := range platforms {
		if pkg := r.Packages[platform]; pkg.Source == provider.Reported {
			pkg.H1, pkg.Source = "", 0
			r.Packages[platform] = pkg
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
func (r Release) nextDownloads(c lockedHashes, verify Verify, comparing bool) []provider.Platform {
	audit := r.audit(c, verify)
	if len(audit.Unknown) > 0 && !c.conflicted && !comparing || c.unchanged && audit.mayBeComplete() {
		return nil
	}
	if c.outgoing && !audit.MustMatchAll && r.Trust != provider.FromMirror {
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
	return untried[:min(len(untried), max(1, len(audit.Unmatched)))]
}

// unlikeliness ranks a platform by how unlikely it is to have an unmatched hash.
func (r Release) unlikeliness(c lockedHashes, platform provider.Platform) int {
	rank := 0
	if pkg := r.Packages[platform]; pkg.Source == provider.Reported && c.holds(pkg.H1) {
		rank += 4
	}
	if r.Trust != provider.FromMirror && r.Packages[platform].ZH == "" {
		rank += 8
	}
	if !slices.Contains([]string{"darwin", "linux", "windows"}, platform.OS) {
		rank += 2
	}
	if platform.Arch != "amd64" && platform.Arch != "arm64" {
		rank++
	}
	return rank
}
