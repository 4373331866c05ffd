package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// releaseQuery gathers what all locks need to know about one release.
type releaseQuery struct {
	entries []lockedHashes
	// fresh says that a cached answer will not do while the registry answers: the release may have been withdrawn.
	fresh bool
	// written are those of the entries that fix may write.
	written []lockedHashes
	// former are entries of which only one thing is to be learnt: whether they had Windows.
	former []lockfile.Entry
	// ofHead is false if only the base has the release.
	ofHead bool
}

func withEntry(entries []lockedHashes, c lockedHashes) []lockedHashes {
	if slices.ContainsFunc(entries, c.equal) {
		return entries
	}
	return append(slices.Clip(entries), c)
}

// with returns the query that also answers q.
func (query releaseQuery) with(q Question) releaseQuery {
	query.ofHead = query.ofHead || !q.ofBase
	query.fresh = query.fresh || q.Depth == Proposed || q.IsNew()
	if local := q.localHashes(); len(local.hashes) > 0 {
		query.entries = withEntry(query.entries, local)
	}
	needsPackages := q.Depth >= Outgoing || q.Depth == Proposed && q.Written
	if needsPackages {
		query.entries = withEntry(query.entries, q.lockedHashes())
	}
	if needsPackages && q.Written && q.Depth != Outgoing {
		query.written = withEntry(query.written, q.lockedHashes())
	}
	return query
}

func (query releaseQuery) withFormer(entry lockfile.Entry) releaseQuery {
	isSame := func(other lockfile.Entry) bool { return slices.Equal(other.Hashes, entry.Hashes) }
	if !slices.ContainsFunc(query.former, isSame) {
		query.former = append(slices.Clip(query.former), entry)
	}
	return query
}

// inspectAll looks up each release once, however many locks ask about it.
func (a Auditor) inspectAll(ctx context.Context, result Result, questions []Question) Result {
	queries := map[provider.ReleaseID]releaseQuery{}
	queryOf := func(id provider.ReleaseID) releaseQuery {
		query, isAsked := queries[id]
		if !isAsked {
			query = result.queries[id]
		}
		return query
	}
	for _, q := range questions {
		q = result.selected(q)
		if q.Version.IsZero() || result.isLocal(q) {
			continue
		}
		queries[q.Release()] = queryOf(q.Release()).with(result.withWindows(q))
		for _, former := range result.toLookInto(q) {
			queries[former.Release()] = queryOf(former.Release()).withFormer(former)
		}
	}
	a.announcePackages(queries)
	result.queries = joined(result.queries, queries)
	result.Releases = joined(result.Releases, gather(slices.Collect(maps.Keys(queries)), func(id provider.ReleaseID) Release {
		release := a.inspect(ctx, id, queries[id])
		mayAdd := func(c lockedHashes) bool { return release.canAddTo(c, a.Verify) }
		if a.Uncached == nil || !release.Known() || !slices.ContainsFunc(queries[id].written, mayAdd) {
			return release
		}
		uncached := a
		uncached.Registry = a.Uncached
		return uncached.inspect(ctx, id, queries[id])
	}))
	return result
}

// announcePackages tells the registries which packages will be looked into. Those of an outgoing entry may not be.
func (a Auditor) announcePackages(queries map[provider.ReleaseID]releaseQuery) {
	for id, query := range queries {
		for _, c := range query.entries {
			if c.depth != Outgoing {
				a.Registry.ExpectPackages(id, c.wanted)
			}
		}
	}
}

// canAddTo reports whether fix could take a hash for an entry from the release.
func (r Release) canAddTo(c lockedHashes, verify Verify) bool {
	audit := r.audit(c, verify)
	isReportedOnly := func(p provider.Platform) bool {
		return r.Packages[p].ReportedH1 != "" && !c.holds(r.Packages[p].ReportedH1)
	}
	return len(c.hashes) == 0 || c.conflicted || len(audit.Missing)+len(audit.MissingChecksums) > 0 || verify == VerifyReported && slices.ContainsFunc(r.Platforms(), isReportedOnly)
}

func (a Auditor) inspect(ctx context.Context, id provider.ReleaseID, d releaseQuery) Release {
	found, err := a.Registry.Release(ctx, id)
	release := newRelease(found, asProviderError(ctx, id.Address, err))
	if !release.Known() {
		return release
	}
	hasUnknown := func(c lockedHashes) bool { return len(release.audit(c, a.Verify).Unknown) > 0 }
	cacheWillDo := !d.fresh && (a.Verify != VerifyAll || release.Trust == provider.FromMirror)
	if cacheWillDo && !slices.ContainsFunc(d.entries, hasUnknown) {
		a.download(ctx, &release, d)
		if !slices.ContainsFunc(d.entries, hasUnknown) {
			return release
		}
	}
	// The release may have been published anew since it was cached.
	renewed, err := a.Registry.FreshRelease(ctx, id)
	if hostErr := asProviderError(ctx, id.Address, err); hostErr == nil || hostErr.Kind == provider.Untrusted || hostErr.Kind == provider.NotFound {
		release = newRelease(renewed, hostErr)
	} else if hostErr.Kind != provider.NotCached {
		release.RefreshErr = hostErr
	}
	if release.Known() {
		a.download(ctx, &release, d)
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
func (a Auditor) download(ctx context.Context, release *Release, query releaseQuery) {
	a.confirmReports(ctx, release, query.entries)
	for {
		// A registry that has reported one false h1 of a release is not believed of the others.
		if len(release.Misreported()) > 0 {
			release.disbelieve(release.Platforms()...)
		}
		next := map[provider.Platform]bool{}
		asksWindows := release.PackageErrors[provider.Windows] == nil && slices.ContainsFunc(query.former, release.needsWindowsFor)
		if asksWindows {
			next[provider.Windows] = true
		}
		for _, c := range query.entries {
			// Windows may account for the one hash that would have an outgoing entry's other packages downloaded.
			if asksWindows && c.depth == Outgoing {
				continue
			}
			for _, platform := range release.nextDownloads(c, a.Verify) {
				next[platform] = true
			}
		}
		if len(next) == 0 {
			return
		}
		a.hashPackages(ctx, release, slices.Collect(maps.Keys(next)))
	}
}

func (a Auditor) hashPackages(ctx context.Context, release *Release, platforms []provider.Platform) {
	type outcome struct {
		pkg     provider.Package
		hostErr *provider.Error
	}
	outcomes := gather(platforms, func(platform provider.Platform) outcome {
		pkg, err := a.Registry.Package(ctx, release.ID, platform)
		return outcome{pkg, asProviderError(ctx, release.ID.Address, err)}
	})
	for platform, got := range outcomes {
		release.record(platform, got.pkg, got.hostErr)
	}
}

// confirmReports keeps the reported h1 of a wanted platform only if it is the one that validate needs.
func (a Auditor) confirmReports(ctx context.Context, release *Release, entries []lockedHashes) {
	relied := slices.DeleteFunc(release.Platforms(), func(platform provider.Platform) bool {
		wants := func(c lockedHashes) bool {
			return c.depth != Outgoing && slices.Contains(c.wanted, platform)
		}
		return a.Verify != VerifyReported || release.Packages[platform].Source != provider.Reported || !slices.ContainsFunc(entries, wants)
	})
	for platform, holds := range gather(relied, func(platform provider.Platform) bool { return a.Registry.ReportHolds(ctx, release.ID, platform) }) {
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
func (r Release) nextDownloads(c lockedHashes, verify Verify) []provider.Platform {
	audit := r.audit(c, verify)
	if c.depth == Outgoing && !audit.MustMatchAll && r.Trust != provider.FromMirror {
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
		rank += 8
	}
	if r.Trust != provider.FromMirror && r.Packages[platform].ZH == "" {
		rank += 16
	}
	if !slices.Contains([]string{"darwin", "linux", "windows"}, platform.OS) {
		rank += 4
	}
	if platform.Arch != "amd64" && platform.Arch != "arm64" {
		rank += 2
	}
	if platform != provider.Windows {
		rank++
	}
	return rank
}
