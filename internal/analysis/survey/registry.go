package survey

import (
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
)

// RegistryFacts holds the answers of the registries, and the errors where they gave none.
type RegistryFacts struct {
	VersionLists map[provider.Address]VersionList
	// Latest has the list of every provider, as it is now. It is nil unless the user asks what is outdated.
	Latest   map[provider.Address]VersionList
	Releases map[provider.ReleaseID]Release
	Dates    map[provider.ReleaseID]Date
	Verify   Verify
	Select   Select
	// Comparing is that of the Resolver.
	Comparing bool
	// Previous holds the releases that a change replaces, as far as their signers matter.
	Previous map[provider.ReleaseID]Release
}

// ReleaseOf returns what was learnt of a selected release.
func (facts RegistryFacts) ReleaseOf(sel Selection) Release {
	if sel.Local != nil {
		return *sel.Local
	}
	return facts.Releases[sel.Release()]
}

// WhyNoNewest says why Latest gives no newest version of a provider. It is empty if it gives one.
func (facts RegistryFacts) WhyNoNewest(address provider.Address) string {
	list, asked := facts.Latest[address]
	isRelease := func(listing provider.Listing) bool { return !listing.Version.IsPrerelease() }
	switch {
	case !asked:
		return "the policy forbids " + address.Short() + ", so its registry was not asked"
	case list.Err != nil:
		return list.Err.Error()
	case !slices.ContainsFunc(list.Listings, isRelease):
		return address.Short() + " has no version that is not a prerelease"
	}
	return ""
}

// VersionList is a provider's list of versions, or why there is none.
type VersionList struct {
	// Listings are sorted by version.
	Listings []provider.Listing
	Err      *provider.Error
}

func (l VersionList) find(v provider.Version) (provider.Listing, bool) {
	i, found := slices.BinarySearchFunc(l.Listings, v, func(listing provider.Listing, v provider.Version) int { return listing.Version.Compare(v) })
	if !found || v.IsZero() {
		return provider.Listing{}, false
	}
	return l.Listings[i], true
}

// Versions returns the published versions.
func (l VersionList) Versions() []provider.Version {
	versions := make([]provider.Version, len(l.Listings))
	for i, listing := range l.Listings {
		versions[i] = listing.Version
	}
	return versions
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
	// OfDate says that the release's date was asked for.
	OfDate bool
	Err    *provider.Error
}

// Errors returns the lookups that failed and that the result for a selection depends on.
func (facts RegistryFacts) Errors(group LockGroup, sel Selection) []LookupError {
	if sel.Skipped {
		return nil
	}
	errs := facts.releaseErrors(group, sel)
	if sel.MoveError != nil && !sel.MoveError.OfDate {
		errs = append(errs, *sel.MoveError)
	}
	release := facts.ReleaseOf(sel)
	if release.RefreshErr != nil && sel.isNew() {
		errs = append(errs, LookupError{Release: sel.Release(), Err: release.RefreshErr})
	}
	if added := sel.addedHashes(); len(errs) == 0 && len(added) > 0 && release.Trust == provider.FromMirror {
		if slices.ContainsFunc(facts.Audit(group, sel).Unverified, func(hash provider.Hash) bool { return slices.Contains(added, hash) }) {
			host := "the mirror"
			if sel.Local != nil {
				host = mirror.PluginDir
			}
			errs = append(errs, LookupError{Release: sel.Release(), Err: &provider.Error{
				Kind: provider.NotMirrored, Host: host, Cause: "it has no package for some of the added hashes",
				Hint: "add the other platforms to it, or lock only the platforms that it has",
			}})
		}
	}
	if len(errs) > 0 {
		return errs
	}
	return facts.dateErrors(group, sel)
}

func (facts RegistryFacts) releaseErrors(group LockGroup, sel Selection) []LookupError {
	release := facts.ReleaseOf(sel)
	var errs []LookupError
	fail := func(platform provider.Platform, hostErr *provider.Error) {
		errs = append(errs, LookupError{Release: sel.Release(), Platform: platform, Err: hostErr})
	}
	if release.Err != nil {
		fail(provider.Platform{}, release.Err)
	}
	if release.Trust == provider.Keyless && group.Engine == provider.Terraform {
		fail(provider.Platform{}, &provider.Error{
			Kind: provider.Untrusted, Host: sel.Address.Host.ForDisplay(),
			Cause: "the registry has no signing key for it, which Terraform requires",
		})
	}
	if len(release.PackageErrors) == 0 && release.Trust != provider.FromMirror {
		return errs
	}
	audit := facts.Audit(group, sel)
	for _, platform := range slices.SortedFunc(maps.Keys(release.PackageErrors), provider.Platform.Compare) {
		hostErr := release.PackageErrors[platform]
		if hostErr.Kind == provider.Untrusted || audit.MustMatchAll || slices.Contains(audit.Undecided, platform) || slices.Contains(group.localHashes(sel).wanted, platform) {
			fail(platform, hostErr)
		}
	}
	for _, platform := range audit.Contradicted {
		fail(platform, &provider.Error{
			Kind: provider.Untrusted, Host: "the mirror",
			Cause: "the mirror's package is " + string(release.Packages[platform].ZH) + ", which is none of the lock's zh checksums",
		})
	}
	return errs
}

// IsUntrusted reports whether a selection's release failed verification, or its entry holds an unknown hash.
func (facts RegistryFacts) IsUntrusted(group LockGroup, sel Selection) bool {
	untrusted := func(f LookupError) bool { return f.Err.Kind == provider.Untrusted }
	return slices.ContainsFunc(facts.releaseErrors(group, sel), untrusted) || len(facts.Audit(group, sel).Unknown) > 0 && !sel.Entry.Conflicted
}

// CanAddHashes reports whether fix may add hashes to the entry: the release is known and verified, and no
// locked hash is unknown or still has to be matched.
func (facts RegistryFacts) CanAddHashes(group LockGroup, sel Selection) bool {
	return !sel.Skipped && facts.ReleaseOf(sel).Known() && !facts.IsUntrusted(group, sel) && !facts.Audit(group, sel).MustMatchAll
}

// CanCreateEntry reports whether fix may write a new entry: hashes can be added, and the lookup of every
// wanted platform succeeded.
func (facts RegistryFacts) CanCreateEntry(group LockGroup, sel Selection) bool {
	return facts.CanAddHashes(group, sel) && len(facts.releaseErrors(group, sel)) == 0
}

// IsAnswer reports whether the error says something about the provider. A package that is
// listed but not found does not: that is a failure of the host.
func (e LookupError) IsAnswer() bool {
	isAbsent := e.Err.Kind == provider.NotFound && e.Platform == provider.Platform{}
	return e.Err.Kind == provider.Untrusted || isAbsent
}

// AllAnswered reports whether the registries answered every lookup that a result depends on.
func (f Facts) AllAnswered() bool { return !slices.ContainsFunc(f.Locks, f.Registry.LeftUnanswered) }

// LeftUnanswered reports whether a registry failed a lookup that the result for a group depends on.
func (facts RegistryFacts) LeftUnanswered(group LockGroup) bool {
	return slices.ContainsFunc(group.Audited(), func(sel Selection) bool {
		return sel.Hold != nil && sel.Hold.Unanswered || slices.ContainsFunc(facts.Errors(group, sel), func(e LookupError) bool { return !e.IsAnswer() })
	})
}
