package survey

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// HashAudit compares the hashes of a lock entry with what is known of its release.
type HashAudit struct {
	// Each wanted platform is in one of these four lists. We do not know the h1 of an Undecided platform, so it
	// may be one of the Unmatched hashes.
	Covered, Missing, Unpublished, Undecided []provider.Platform
	// Extra are the platforms that are known to be covered but are not wanted.
	Extra []provider.Platform
	// Unmatched are the h1 hashes that no platform is known to have.
	Unmatched []provider.Hash
	// Unknown are the hashes that belong to no file of the release.
	Unknown []provider.Hash
	// MustMatchAll says that the entry cannot be trusted until each Unmatched hash is matched with a platform,
	// and that packages are left to download for that.
	MustMatchAll bool
	// Unverified are all the hashes that are not known to be of the release.
	Unverified []provider.Hash
	// MissingChecksums are the signed checksums that the entry lacks, and a mirror's hashes that init would add to it.
	MissingChecksums []provider.Hash
	// Contradicted are the wanted platforms whose package on a mirror contradicts the entry's checksums.
	Contradicted []provider.Platform
}

// MissingForSure returns the platforms that the entry certainly lacks. It also counts how many of the
// Undecided ones it must lack, because it has too few hashes for them all.
func (s HashAudit) MissingForSure() (named []provider.Platform, counted int) {
	if len(s.Unmatched) == 0 {
		return slices.SortedFunc(slices.Values(slices.Concat(s.Missing, s.Undecided)), provider.Platform.Compare), 0
	}
	return s.Missing, max(0, len(s.Undecided)-len(s.Unmatched))
}

// mayBeComplete reports whether the entry has an h1 line for each wanted platform, and is not known to lack any.
func (s HashAudit) mayBeComplete() bool {
	return len(s.Missing) == 0 && len(s.Unmatched) >= len(s.Undecided)
}

// lockedHashes is an entry's hashes, and the platforms that it should cover.
type lockedHashes struct {
	hashes     []provider.Hash
	wanted     []provider.Platform
	conflicted bool
	// added are those of the hashes that a change adds. Each must be matched, at every level of verification.
	added []provider.Hash
	// outgoing says that the entry is about to be replaced.
	outgoing bool
	// unchanged is that of the Selection.
	unchanged bool
	engine    provider.Engine
}

func lockedHashesOf(group LockGroup, c Selection) lockedHashes {
	locked := lockedHashes{
		hashes: c.Entry.Hashes, wanted: group.Platforms, conflicted: c.Entry.Conflicted, added: c.addedHashes(),
		outgoing: c.outgoing || c.Next != nil, unchanged: c.Unchanged && !c.outgoing && !c.Entry.Conflicted, engine: group.Engine,
	}
	if len(c.Kept) > 0 {
		locked.wanted = slices.SortedFunc(slices.Values(slices.Concat(group.Platforms, c.Kept)), provider.Platform.Compare)
	}
	return locked
}

func (c lockedHashes) holds(hash provider.Hash) bool {
	_, found := slices.BinarySearch(c.hashes, hash)
	return found
}

func (c lockedHashes) lacking(hashes []provider.Hash) (lacking []provider.Hash) {
	for _, hash := range hashes {
		if !c.holds(hash) {
			lacking = append(lacking, hash)
		}
	}
	return lacking
}

// covers reports whether init and validate accept a package. The one checks the zip, and the other its files.
func (c lockedHashes) covers(pkg provider.Package) bool {
	return c.holds(pkg.H1) && (pkg.ArchiveH1 == "" || c.holds(pkg.ArchiveH1) || c.holds(pkg.ZH))
}

func (c lockedHashes) adds(hash provider.Hash) bool { return slices.Contains(c.added, hash) }

// Audit compares the hashes of a selection's entry with its release.
func (facts RegistryFacts) Audit(group LockGroup, c Selection) HashAudit {
	audit := facts.ReleaseOf(c).audit(lockedHashesOf(group, c), facts.Verify)
	if c.made {
		audit.Covered, audit.Undecided = append(audit.Covered, audit.Undecided...), nil
	}
	return audit
}

func (r Release) audit(c lockedHashes, verify Verify) HashAudit {
	var s HashAudit
	for _, platform := range c.wanted {
		pkg, published := r.Packages[platform]
		switch {
		case r.Known() && !published:
			s.Unpublished = append(s.Unpublished, platform)
		case pkg.H1 == "" || pkg.Source == provider.Reported && verify != VerifyReported:
			s.Undecided = append(s.Undecided, platform)
		case c.covers(pkg):
			s.Covered = append(s.Covered, platform)
		default:
			s.Missing = append(s.Missing, platform)
		}
	}
	accounted := make([]provider.Hash, 0, len(r.Packages))
	for platform, pkg := range r.Packages {
		believed := pkg.Source != provider.Reported || verify == VerifyReported || verify == VerifyDownload && !c.adds(pkg.H1)
		wanted := slices.Contains(c.wanted, platform)
		if believed && !slices.Contains(s.Undecided, platform) {
			accounted = append(accounted, pkg.H1, pkg.ArchiveH1)
		}
		if believed && !wanted && c.holds(pkg.H1) {
			s.Extra = append(s.Extra, platform)
		}
		if c.engine == provider.OpenTofu && (wanted || r.TrustsListed) {
			s.MissingChecksums = append(s.MissingChecksums, pkg.Listed...)
		}
	}
	s.MissingChecksums = lockfile.SortedHashes(c.lacking(s.MissingChecksums), c.lacking(r.Checksums))
	slices.SortFunc(s.Extra, provider.Platform.Compare)
	for _, hash := range c.hashes {
		if hash.IsH1() && !slices.Contains(accounted, hash) {
			s.Unmatched = append(s.Unmatched, hash)
		}
	}
	switch {
	case r.Trust == provider.FromMirror:
		s.Contradicted = r.contradicted(c, s.Missing)
		s.Unverified = slices.Concat(s.Unmatched, r.unmatchedChecksums(c))
		untried := slices.ContainsFunc(r.Platforms(), func(p provider.Platform) bool { return r.Packages[p].H1 == "" })
		s.MustMatchAll = untried && (len(s.Contradicted) > 0 || slices.ContainsFunc(s.Unverified, c.adds) || c.outgoing && len(s.Unmatched) > len(s.Undecided))
	case r.Known():
		r.auditAgainstChecksums(c, verify, &s)
		s.Unverified = lockfile.SortedHashes(s.Unmatched, s.Unknown)
	default:
		s.Unverified = c.hashes
	}
	return s
}

func (r Release) auditAgainstChecksums(c lockedHashes, verify Verify, s *HashAudit) {
	for _, hash := range c.hashes {
		if (hash.IsZH() || !hash.IsH1() && c.adds(hash)) && !slices.Contains(r.Checksums, hash) {
			s.Unknown = append(s.Unknown, hash)
		}
	}
	if len(s.Unmatched) == 0 {
		return
	}
	// open counts the platforms whose h1 we have not computed. An unmatched hash may belong to one of them.
	open, computed := 0, 0
	for platform, pkg := range r.Packages {
		switch {
		case pkg.Source > provider.Reported:
			computed++
		case pkg.H1 == "" || slices.Contains(s.Undecided, platform):
			open++
		}
	}
	if computed == len(r.Packages) {
		s.Unknown = slices.Concat(s.Unmatched, s.Unknown)
		return
	}
	// If no locked hash is known to be of this release, the package may have been swapped, and adding our
	// hashes would hide that.
	hasTrueHash := len(s.Covered)+len(s.Extra) > 0 || slices.ContainsFunc(r.Checksums, c.holds)
	s.MustMatchAll = verify == VerifyAll || c.conflicted || !hasTrueHash || len(s.Unmatched) > open ||
		slices.ContainsFunc(s.Unmatched, c.adds) || len(r.Misreported()) > 0
	if c.outgoing {
		// Its packages are needed only if it covers a platform that is not wanted, or if a check might find an unknown hash in it.
		s.MustMatchAll = s.MustMatchAll || len(s.Unmatched) > min(len(s.Undecided), open-len(s.Undecided))
	}
}

// contradicted returns those of the platforms whose zip is not among the entry's
// checksums. A lock made from a mirror may keep checksums for only some of its
// platforms, so that counts only while a checksum is left that no zip matches.
func (r Release) contradicted(c lockedHashes, platforms []provider.Platform) []provider.Platform {
	unmatched := r.checksumsOfNoZip(c)
	return slices.DeleteFunc(slices.Clone(platforms), func(platform provider.Platform) bool {
		zip := r.Packages[platform].ZH
		return zip == "" || c.holds(zip) || len(unmatched) == 0
	})
}

func (r Release) checksumsOfNoZip(c lockedHashes) []provider.Hash {
	unmatched := slices.DeleteFunc(slices.Clone(c.hashes), func(hash provider.Hash) bool { return !hash.IsZH() })
	for _, pkg := range r.Packages {
		unmatched = slices.DeleteFunc(unmatched, func(hash provider.Hash) bool { return hash == pkg.ZH })
	}
	return unmatched
}

// unmatchedChecksums returns the checksums that a mirror cannot confirm. One alone, beside true ones, is taken
// for that of the release's manifest, which no mirror holds and no engine installs.
func (r Release) unmatchedChecksums(c lockedHashes) []provider.Hash {
	matchesAny := slices.ContainsFunc(r.Platforms(), func(p provider.Platform) bool { return c.holds(r.Packages[p].ZH) })
	if unmatched := r.checksumsOfNoZip(c); len(unmatched) > 1 || !matchesAny {
		return unmatched
	}
	return nil
}

// IsSpared reports whether a selection's packages were not needed, since the change leaves its entry alone.
func (facts RegistryFacts) IsSpared(group LockGroup, sel Selection) bool {
	return sel.Unchanged && facts.Audit(group, sel).mayBeComplete()
}
