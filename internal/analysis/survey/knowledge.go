package survey

import (
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Knowledge is what the registries said, and where they said nothing.
type Knowledge struct {
	Catalogues map[provider.Address]Catalogue
	Releases   map[provider.ReleaseID]Release
	Verify     Verify
	// Mirrored says that a mirror stands in for the registries.
	Mirrored bool
}

// Catalogue is a provider's list of versions, or why there is none.
type Catalogue struct {
	Listings []provider.Listing
	Fault    *provider.Error
}

// Versions returns the published versions.
func (c Catalogue) Versions() []provider.Version {
	versions := make([]provider.Version, len(c.Listings))
	for i, listing := range c.Listings {
		versions[i] = listing.Version
	}
	return versions
}

// Release is what was learnt of a release.
type Release struct {
	provider.Release
	// Fault is why nothing was learnt.
	Fault *provider.Error
	// PackageFaults holds why a platform's hash could not be computed.
	PackageFaults map[provider.Platform]*provider.Error
}

// Known reports whether the release's checksums and platforms are known.
func (r Release) Known() bool { return r.Trust != 0 }

// Failure is a fault, and what was being looked up.
type Failure struct {
	// Release has no version if the list of versions was asked for.
	Release provider.ReleaseID
	// Platform is zero unless a package was asked for.
	Platform provider.Platform
	Fault    *provider.Error
}

// Failures returns what stands between a choice and a verdict on it.
func (k Knowledge) Failures(site Site, c Choice) []Failure {
	if c.Skipped {
		return nil
	}
	failures := k.releaseFailures(site, c)
	if c.Setback != nil {
		failures = append(failures, *c.Setback)
	}
	return failures
}

func (k Knowledge) releaseFailures(site Site, c Choice) []Failure {
	release := k.Releases[c.Release()]
	var failures []Failure
	fail := func(platform provider.Platform, fault *provider.Error) {
		failures = append(failures, Failure{Release: c.Release(), Platform: platform, Fault: fault})
	}
	if release.Fault != nil {
		fail(provider.Platform{}, release.Fault)
	}
	if release.Trust == provider.Keyless && site.Engine == provider.Terraform {
		fail(provider.Platform{}, &provider.Error{
			Kind: provider.Untrusted, Host: c.Address.Host.ForDisplay(),
			Cause: "the registry has no signing key for it, which Terraform demands",
		})
	}
	if len(release.PackageFaults) == 0 && release.Trust != provider.FromMirror {
		return failures
	}
	standing := k.Standing(site, c)
	for _, platform := range slices.SortedFunc(maps.Keys(release.PackageFaults), provider.Platform.Compare) {
		fault := release.PackageFaults[platform]
		if fault.Kind == provider.Untrusted || standing.Suspect || slices.Contains(standing.Undecided, platform) {
			fail(platform, fault)
		}
	}
	for _, platform := range standing.Foreign {
		fail(platform, &provider.Error{
			Kind: provider.Untrusted, Host: "the mirror",
			Cause: "the mirror's package is " + string(release.Packages[platform].ZH) + ", which is none of the lock's zh checksums",
		})
	}
	return failures
}

// Doubted reports whether a choice's release failed verification, or its entry holds an unknown hash.
func (k Knowledge) Doubted(site Site, c Choice) bool {
	untrusted := func(f Failure) bool { return f.Fault.Kind == provider.Untrusted }
	return slices.ContainsFunc(k.releaseFailures(site, c), untrusted) || len(k.Standing(site, c).Unknown) > 0 && !c.Held.Conflicted
}

// Sound reports whether a choice's release is known and nothing casts doubt on
// it or on the hashes held for it, so that hashes may be added.
func (k Knowledge) Sound(site Site, c Choice) bool {
	return !c.Skipped && k.Releases[c.Release()].Known() && !k.Doubted(site, c) && !k.Standing(site, c).Suspect
}

// Settled reports whether a choice is Sound and no wanted platform failed, so that an entry may be made for it.
func (k Knowledge) Settled(site Site, c Choice) bool {
	return k.Sound(site, c) && len(k.releaseFailures(site, c)) == 0
}
