package provider

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// ReleaseID names one version of one provider.
type ReleaseID struct {
	Address Address
	Version Version
}

func (id ReleaseID) String() string { return id.Address.Short() + " " + id.Version.String() }

// Compare orders releases by address, then version.
func (id ReleaseID) Compare(other ReleaseID) int {
	return cmp.Or(id.Address.Compare(other.Address), id.Version.Compare(other.Version))
}

// Listing is one version in a provider's list of versions.
type Listing struct {
	Version Version
	// Platforms is nil where the list does not say, as in a network mirror's.
	Platforms []Platform
	// Discovered is when the registry found the version. It is nil where the list does not say, and zero where what it says is no date.
	Discovered *time.Time
}

// HashSource says where an h1 comes from.
type HashSource int

// The sources, from the least to the most trusted.
const (
	// Reported hashes were stated by the registry, unsigned.
	Reported HashSource = iota + 1
	// Mirrored hashes were computed from a mirror's package, which nobody signed.
	Mirrored
	// Computed hashes were computed from a package that matches the release's checksums.
	Computed
)

// Package holds what is known of one platform's build of a release.
type Package struct {
	// H1 is empty until it has been reported or computed.
	H1 Hash
	// ZH is the hash of the zip. It is empty where unknown, and for an unpacked package.
	ZH Hash
	// Source says where H1 comes from.
	Source HashSource
	// ReportedH1 is the h1 that OpenTofu's public registry reports, if it does. It
	// stays when H1 is replaced by a computed value.
	ReportedH1 Hash
	// ArchiveH1 is the h1 of the zip's entries, where that differs from H1, which is that of the unpacked
	// files: the zip lists its folders. init checks a download by this one, and registries and mirrors give it.
	ArchiveH1 Hash
	// Listed are those of a network mirror's hashes for the package that OpenTofu's init copies into a lock.
	Listed []Hash
}

// IsMisreported reports whether the package was found not to have the h1 that its registry reports.
func (p Package) IsMisreported() bool {
	return p.Source == Computed && p.ReportedH1 != "" && p.ReportedH1 != p.H1 && p.ReportedH1 != p.ArchiveH1
}

// Trust says how far a release's checksums can be relied on. The words are stored in the cache.
type Trust string

// The kinds of trust. A bad signature is an Error, not a kind of trust.
const (
	// Signed checksums carry a good signature by one of the registry's keys.
	Signed Trust = "signed"
	// SignedByExpiredKey is Signed by a key that has since expired, which the engines accept.
	SignedByExpiredKey Trust = "expired-key"
	// SignedOutOfDate has a good signature that has expired, or is yet to start. OpenTofu accepts it, and Terraform does not.
	SignedOutOfDate Trust = "expired-signature"
	// Keyless checksums come from OpenTofu's public registry, which has no key
	// for the provider. OpenTofu accepts them, and Terraform does not.
	Keyless Trust = "keyless"
	// FromMirror releases have no checksums at all.
	FromMirror Trust = "mirror"
)

// trustLevels runs from the strongest to the weakest.
var trustLevels = []Trust{Signed, SignedByExpiredKey, SignedOutOfDate, Keyless, FromMirror}

// IsSigned reports whether a key signed the checksums.
func (t Trust) IsSigned() bool { return t == Signed || t == SignedByExpiredKey || t == SignedOutOfDate }

// WhyRefusedBy says why an engine does not install a release, and is empty if it does.
func (t Trust) WhyRefusedBy(engine Engine) string {
	switch {
	case engine != Terraform:
	case t == Keyless:
		return "the registry has no signing key for it, which Terraform requires"
	case t == SignedOutOfDate:
		return "its signature has expired, or this machine's clock is behind, and Terraform refuses that"
	}
	return ""
}

// Weaker returns the weaker of two levels. The zero Trust counts as the strongest.
func (t Trust) Weaker(other Trust) Trust {
	if slices.Index(trustLevels, other) > slices.Index(trustLevels, t) {
		return other
	}
	return t
}

// Release is what a registry or mirror publishes for one version of a provider.
type Release struct {
	ID    ReleaseID
	Trust Trust
	// Signers are the fingerprints of the primary keys that signed the checksums, sorted. A signed release has at least one.
	Signers []string
	// Warnings are the registry's own on the provider, such as that it is archived.
	Warnings []string
	// Checksums has a zh for every line of SHA256SUMS, the manifest's too, sorted.
	Checksums []Hash
	// OwnChecksums holds the lines of each platform's SHA256SUMS, where a registry signs one for each.
	OwnChecksums map[Platform][]Hash
	// TrustsListed says that the user has OpenTofu copy a mirror's hashes of every platform.
	TrustsListed bool
	// Packages has a key for every published platform, and no other.
	Packages map[Platform]Package
}

// Platforms returns the published platforms, sorted.
func (r Release) Platforms() []Platform {
	return slices.SortedFunc(maps.Keys(r.Packages), Platform.Compare)
}

// ChecksumsFor returns the zh that an engine records when it locks some platforms.
func (r Release) ChecksumsFor(platforms []Platform) (checksums []Hash) {
	if len(r.OwnChecksums) == 0 {
		return r.Checksums
	}
	for _, platform := range platforms {
		own, hasOwn := r.OwnChecksums[platform]
		if _, isPublished := r.Packages[platform]; isPublished && !hasOwn {
			return r.Checksums
		}
		checksums = append(checksums, own...)
	}
	return checksums
}

// Misreported returns the platforms whose reported h1 has proved false, sorted.
func (r Release) Misreported() []Platform {
	return slices.DeleteFunc(r.Platforms(), func(platform Platform) bool { return !r.Packages[platform].IsMisreported() })
}
