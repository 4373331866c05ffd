package registry

import (
	"slices"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/tf/provider"
)

// The kinds of cache entry. A record whose shape or meaning changes gets a new kind, and the old kind is not read.
// The last four stand for downloads, so they keep their names.
const (
	// versionsKind holds []listingRecord, by scope and address.
	versionsKind cache.Kind = "versions-2"
	// unlistedKind marks, by its time, the last failure to renew such a list.
	unlistedKind cache.Kind = "unlisted-1"
	// warningsKind holds the []string of warnings in the last list of versions, by scope and address.
	warningsKind cache.Kind = "warnings-2"
	// datesKind holds a datesRecord, by address.
	datesKind cache.Kind = "dates-2"
	// pageDateKind holds the date on a version's own page, by address and version.
	pageDateKind cache.Kind = "page-date-1"
	// releaseKind holds a releaseRecord, by scope, address and version.
	releaseKind cache.Kind = "release-3"
	// packageKind holds the h1 of a package that matched its release's checksums, by its zh.
	packageKind cache.Kind = "package-1"
	// archiveKind holds the h1 of the entries of such a package's zip, by its zh.
	archiveKind cache.Kind = "archive-1"
	// layoutKind holds the ziphash.Layout of a zip whose directory was read, by its zh.
	layoutKind cache.Kind = "layout-1"
	// mirroredKind holds the ziphash.Sums of a mirror's package.
	mirroredKind cache.Kind = "mirrored-1"
)

// UnsafeKind held warnings as a registry worded them, and so perhaps a token. A run deletes it.
const UnsafeKind cache.Kind = "warnings-1"

type listingRecord struct {
	Version    string     `json:"version"`
	Platforms  []string   `json:"platforms,omitempty"`
	Discovered *time.Time `json:"discovered,omitempty"`
}

func recordListings(listings []provider.Listing) []listingRecord {
	records := make([]listingRecord, len(listings))
	for i, listing := range listings {
		records[i] = listingRecord{listing.Version.String(), provider.PlatformNames(listing.Platforms), listing.Discovered}
	}
	return records
}

// parseListings sorts a list of versions, and leaves out what no lock could name.
func parseListings(records []listingRecord) []provider.Listing {
	var listings []provider.Listing
	for _, record := range records {
		if version, err := provider.ParseVersion(record.Version); err == nil {
			listings = append(listings, provider.Listing{Version: version, Platforms: parsePlatforms(record.Platforms), Discovered: record.Discovered})
		}
	}
	return sortListings(listings)
}

func sortListings(listings []provider.Listing) []provider.Listing {
	slices.SortStableFunc(listings, func(a, b provider.Listing) int { return a.Version.Compare(b.Version) })
	return slices.CompactFunc(listings, func(a, b provider.Listing) bool { return a.Version == b.Version })
}

func parsePlatforms(names []string) []provider.Platform {
	var platforms []provider.Platform
	for _, name := range names {
		if platform, err := provider.ParsePlatform(name); err == nil {
			platforms = append(platforms, platform)
		}
	}
	slices.SortFunc(platforms, provider.Platform.Compare)
	return slices.Compact(platforms)
}

// releaseRecord is what a source said of a release, once verified. It holds no
// link, since a link may be signed.
type releaseRecord struct {
	Trust     provider.Trust  `json:"trust"`
	Signers   []string        `json:"signers,omitempty"`
	Checksums []provider.Hash `json:"checksums,omitempty"`
	// Packages has the name of every published platform.
	Packages map[string]packageRecord `json:"packages"`

	// fresh says that the release was asked for anew in this run.
	fresh bool
}

type packageRecord struct {
	// ZH is from the release's checksums. It is empty for a mirror, and where they have no line for the platform.
	ZH provider.Hash `json:"zh,omitempty"`
	// Own are the lines of the platform's checksum file, where that is not the whole release's.
	Own []provider.Hash `json:"own,omitempty"`
	// Stated are hashes that the source lists and nobody signed.
	Stated []provider.Hash `json:"stated,omitempty"`
}

// release returns the record's release, with the packages that describe gives.
func (r *releaseRecord) release(id provider.ReleaseID, describe func(packageKey) provider.Package) provider.Release {
	release := provider.Release{ID: id, Trust: r.Trust, Signers: r.Signers, Checksums: slices.Clone(r.Checksums), Packages: map[provider.Platform]provider.Package{}}
	release.OwnChecksums = map[provider.Platform][]provider.Hash{}
	for name := range r.Packages {
		system, arch, _ := strings.Cut(name, "_")
		platform := provider.Platform{OS: system, Arch: arch}
		release.Packages[platform] = describe(packageKey{id, platform, r})
		if own := r.Packages[name].Own; own != nil {
			release.OwnChecksums[platform] = own
		}
	}
	return release
}

func (k packageKey) packageRecord() packageRecord { return k.record.Packages[k.platform.String()] }

func (k packageKey) String() string { return k.id.String() + " for " + k.platform.String() }
