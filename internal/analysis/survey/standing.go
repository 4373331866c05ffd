package survey

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Standing is how an entry's hashes stand against what is known of its release.
type Standing struct {
	// Each wanted platform is in one of these four. An Undecided one has a hash
	// that is not known, and may be among the Strays.
	Covered, Missing, Unpublished, Undecided []provider.Platform
	// Extra are the platforms that are known to be covered but are not wanted.
	Extra []provider.Platform
	// Strays are the h1 hashes that no platform is known to have.
	Strays []provider.Hash
	// Unknown are the hashes that belong to no file of the release.
	Unknown []provider.Hash
	// Suspect says that the Strays must be accounted for before the entry can be
	// trusted, and that there are platforms left to download.
	Suspect bool
	// MissingChecksums are the signed checksums that the entry lacks.
	MissingChecksums []provider.Hash
	// Foreign are the wanted platforms whose package on a mirror contradicts the entry's checksums.
	Foreign []provider.Platform
}

// Lacking returns the platforms that the entry certainly lacks, and how many
// more of the Undecided ones it must lack for want of hashes to go round.
func (s Standing) Lacking() (named []provider.Platform, counted int) {
	if len(s.Strays) == 0 {
		return slices.SortedFunc(slices.Values(slices.Concat(s.Missing, s.Undecided)), provider.Platform.Compare), 0
	}
	return s.Missing, max(0, len(s.Undecided)-len(s.Strays))
}

// claim is an entry's hashes, and the platforms that it should cover.
type claim struct {
	hashes     []provider.Hash
	wanted     []provider.Platform
	conflicted bool
}

func claimOf(site Site, c Choice) claim {
	return claim{hashes: c.Held.Hashes, wanted: site.Platforms, conflicted: c.Held.Conflicted}
}

func (c claim) holds(hash provider.Hash) bool {
	_, found := slices.BinarySearch(c.hashes, hash)
	return found
}

// Standing judges the hashes that are held for a choice.
func (k Knowledge) Standing(site Site, c Choice) Standing {
	return k.Releases[c.Release()].judge(claimOf(site, c), k.Verify)
}

func (r Release) judge(c claim, verify Verify) Standing {
	var s Standing
	for _, platform := range c.wanted {
		pkg, published := r.Packages[platform]
		switch {
		case r.Known() && !published:
			s.Unpublished = append(s.Unpublished, platform)
		case pkg.H1 == "" || pkg.Source == provider.Reported && verify != VerifyReported:
			s.Undecided = append(s.Undecided, platform)
		case c.holds(pkg.H1):
			s.Covered = append(s.Covered, platform)
		default:
			s.Missing = append(s.Missing, platform)
		}
	}
	accounted := make([]provider.Hash, 0, len(r.Packages))
	for platform, pkg := range r.Packages {
		believed := pkg.Source != provider.Reported || verify != VerifyAll
		switch {
		case slices.Contains(s.Covered, platform):
			accounted = append(accounted, pkg.H1)
		case believed && c.holds(pkg.H1) && !slices.Contains(c.wanted, platform):
			accounted = append(accounted, pkg.H1)
			s.Extra = append(s.Extra, platform)
		}
	}
	slices.SortFunc(s.Extra, provider.Platform.Compare)
	for _, hash := range c.hashes {
		if hash.IsH1() && !slices.Contains(accounted, hash) {
			s.Strays = append(s.Strays, hash)
		}
	}
	switch {
	case r.Trust == provider.FromMirror:
		s.Foreign = r.foreign(c, s.Missing)
	case r.Known():
		r.judgeAgainstChecksums(c, verify, &s)
	}
	return s
}

func (r Release) judgeAgainstChecksums(c claim, verify Verify, s *Standing) {
	for _, checksum := range r.Checksums {
		if !c.holds(checksum) {
			s.MissingChecksums = append(s.MissingChecksums, checksum)
		}
	}
	for _, hash := range c.hashes {
		if hash.IsZH() && !slices.Contains(r.Checksums, hash) {
			s.Unknown = append(s.Unknown, hash)
		}
	}
	if len(s.Strays) == 0 {
		return
	}
	// open counts the platforms to which a stray may yet turn out to belong, if reports are true.
	open, computed := 0, 0
	for platform, pkg := range r.Packages {
		switch {
		case pkg.Source == provider.Computed:
			computed++
		case pkg.H1 == "" || slices.Contains(s.Undecided, platform):
			open++
		}
	}
	if computed == len(r.Packages) {
		s.Unknown = slices.Concat(s.Strays, s.Unknown)
		return
	}
	// With no hash that is known to be of this release, adding ours would hide a swapped one.
	anchored := len(s.Covered)+len(s.Extra) > 0 || len(s.MissingChecksums) < len(r.Checksums)
	s.Suspect = verify == VerifyAll || c.conflicted || !anchored || len(s.Strays) > open
}

// foreign returns those of the platforms whose zip is not among the entry's
// checksums. A lock made from a mirror may hold checksums for only some of its
// platforms, so that counts only while a checksum is left that no zip matches.
func (r Release) foreign(c claim, platforms []provider.Platform) []provider.Platform {
	unmatched := slices.DeleteFunc(slices.Clone(c.hashes), func(hash provider.Hash) bool { return !hash.IsZH() })
	for _, pkg := range r.Packages {
		unmatched = slices.DeleteFunc(unmatched, func(hash provider.Hash) bool { return hash == pkg.ZH })
	}
	return slices.DeleteFunc(slices.Clone(platforms), func(platform provider.Platform) bool {
		zip := r.Packages[platform].ZH
		return zip == "" || c.holds(zip) || len(unmatched) == 0
	})
}
