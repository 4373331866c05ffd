package audit

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Result holds the answers of the registries, and the errors where they gave none.
type Result struct {
	Scope
	Lists    map[provider.Address]VersionList
	Releases map[provider.ReleaseID]Release
	// Latest has the list of every provider, as it is now. It is nil unless the user asks what is outdated.
	Latest map[provider.Address]VersionList

	// depths lacks the questions that were only Counted.
	depths map[questionKey]Depth
	// ofBase says that Of answers for the base's locks.
	ofBase bool
	// queries holds all that was asked of each release so far.
	queries map[provider.ReleaseID]releaseQuery
	// unlisted holds the providers with local packages that no registry lists.
	unlisted map[provider.Address]bool
	dates    map[provider.ReleaseID]Date
}

// questionKey names a lock by its first folder, since the path of a shipped one is not its own.
type questionKey struct {
	ofBase  bool
	dir     string
	release provider.ReleaseID
}

// AtBase returns the result as it bears on the base's locks.
func (r Result) AtBase() Result {
	r.ofBase, r.Latest, r.Permit = true, nil, permit.Permit{}
	return r
}

func (r Result) withDepths(questions []Question) Result {
	depths := make(map[questionKey]Depth, len(questions))
	for _, q := range questions {
		depths[questionKey{q.ofBase, q.Group.Dirs[0], q.Release()}] = q.Depth
	}
	r.depths = joined(r.depths, depths)
	return r
}

// DepthOf returns how much was learnt of a provider.
func (r Result) DepthOf(group *survey.LockGroup, p survey.Provider) Depth {
	return r.depths[questionKey{r.ofBase, group.Dirs[0], p.Release()}]
}

// Of returns what was learnt of a provider of a lock.
func (r Result) Of(group *survey.LockGroup, p survey.Provider) Entry {
	return r.Answer(Question{Group: group, Provider: p, Depth: r.DepthOf(group, p), Target: r.Permit.Targets(group)[p.Address]})
}

// ReleasesOfHead returns, sorted, the known releases that the head locks or that fix would lock.
func (r Result) ReleasesOfHead() (releases []Release) {
	for id, query := range r.queries {
		if query.ofHead && r.Releases[id].Known() {
			releases = append(releases, r.Releases[id])
		}
	}
	slices.SortFunc(releases, func(a, b Release) int { return a.ID.Compare(b.ID) })
	return releases
}

// RestsOnReports reports whether a hash of a release that had to be matched was taken on its registry's word alone.
func (r Result) RestsOnReports(id provider.ReleaseID) bool {
	return slices.ContainsFunc(r.queries[id].entries, func(c lockedHashes) bool { return len(r.Releases[id].audit(c, r.Verify).Reported) > 0 })
}

// Release is what was learnt of a release.
type Release struct {
	provider.Release
	// Err is why nothing was learnt.
	Err *provider.Error
	// RefreshErr is why the registry could not confirm a release that the cache has.
	RefreshErr *provider.Error
	// PackageErrors holds why a platform's hash could not be computed.
	PackageErrors map[provider.Platform]*provider.Error
}

// Known reports whether the release's checksums and platforms are known.
func (r Release) Known() bool { return r.Trust != "" }

// LookupError is a host's error, with what we had asked for.
type LookupError struct {
	// Release has no version if the list of versions was asked for.
	Release provider.ReleaseID
	// Platform is zero unless a package was asked for.
	Platform provider.Platform
	Err      *provider.Error
}

// WithErrors returns some failed lookups, and those of the others that are about something else.
func WithErrors(errs, others []LookupError) []LookupError {
	all := slices.Clip(errs)
	for _, failed := range others {
		isKnown := func(known LookupError) bool {
			return known.Release == failed.Release && known.Platform == failed.Platform
		}
		if !slices.ContainsFunc(all, isKnown) {
			all = append(all, failed)
		}
	}
	return all
}

// IsAbsent reports whether the registry denies the provider or the version. A package that is
// listed but not found is no such answer, but a failure of the host.
func (e LookupError) IsAbsent() bool {
	return e.Err.Kind == provider.NotFound && e.Platform == provider.Platform{}
}

// IsUntrusted reports whether a release or a package failed verification.
func (e LookupError) IsUntrusted() bool { return e.Err.Kind == provider.Untrusted }

// IsAnswer reports whether the error says something about the provider.
func (e LookupError) IsAnswer() bool { return e.IsUntrusted() || e.IsAbsent() }
