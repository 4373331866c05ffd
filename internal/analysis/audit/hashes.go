package audit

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
	// Rejected are those of Missing and Undecided on which, without their h1, init itself refuses the package.
	Rejected []provider.Platform
	// Extra are the platforms that are known to be covered but are not wanted.
	Extra []provider.Platform
	// Unmatched are the h1 hashes that no platform is known to have.
	Unmatched []provider.Hash
	// Unknown are the hashes that belong to no file of the release.
	Unknown []provider.Hash
	// MustMatchAll says that the audit is not done until the Unmatched hashes are matched with platforms,
	// and that packages are left to download for that. Suspect says that the entry cannot be trusted until then.
	MustMatchAll, Suspect bool
	// Unverified are all the hashes that are not known to be of the release.
	Unverified []provider.Hash
	// Reported are the hashes that are taken for true on the registry's word alone.
	Reported []provider.Hash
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

// lockedHashes is an entry's hashes, and the platforms that it should cover.
type lockedHashes struct {
	hashes []provider.Hash
	wanted []provider.Platform
	// added are those of the hashes that a change adds, and carried those of the added that the base has for another version.
	added, carried []provider.Hash
	depth          Depth
	conflicted     bool
	engine         provider.Engine
}

func (q Question) lockedHashes() lockedHashes {
	locked := lockedHashes{
		hashes: q.Entry.Hashes, wanted: q.wanted(), added: q.AddedHashes(),
		depth: q.Depth, conflicted: q.Entry.Conflicted, engine: q.Group.Engine,
	}
	for _, hash := range locked.added {
		lacks := func(was lockfile.Entry) bool { return !slices.Contains(was.Hashes, hash) }
		if !slices.ContainsFunc(q.Base, lacks) {
			locked.carried = append(locked.carried, hash)
		}
	}
	return locked
}

// wanted returns the platforms that the entry is to cover, sorted.
func (q Question) wanted() []provider.Platform {
	if len(q.Kept) == 0 {
		return q.Group.Platforms
	}
	return slices.SortedFunc(slices.Values(slices.Concat(q.Group.Platforms, q.Kept)), provider.Platform.Compare)
}

func (c lockedHashes) equal(other lockedHashes) bool {
	sameKind := c.conflicted == other.conflicted && c.depth == other.depth && c.engine == other.engine
	return sameKind && slices.Equal(c.hashes, other.hashes) && slices.Equal(c.wanted, other.wanted) && slices.Equal(c.added, other.added)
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

// mustMatch reports whether the audit is not done until a hash is matched with a package.
func (c lockedHashes) mustMatch(hash provider.Hash) bool {
	return c.adds(hash) || c.depth == Whole && hash.IsH1()
}

// rejects reports whether init refuses a package whose h1 the entry lacks. It takes any if the entry has no hash that it knows.
func (c lockedHashes) rejects(pkg provider.Package) bool {
	hasZH := slices.ContainsFunc(c.hashes, provider.Hash.IsZH)
	switch {
	case !hasZH && !slices.ContainsFunc(c.hashes, provider.Hash.IsH1):
		return false
	case pkg.ZH == "":
		return !hasZH
	}
	return !c.holds(pkg.ZH) && !c.holds(pkg.ArchiveH1)
}

func (r Release) audit(c lockedHashes, verify Verify) HashAudit {
	s := r.auditPlatforms(c, verify)
	accounted := make([]provider.Hash, 0, 2*len(r.Packages))
	for platform, pkg := range r.Packages {
		isReported, wanted := pkg.Source == provider.Reported, slices.Contains(c.wanted, platform)
		believed := !isReported || verify == VerifyReported || !c.mustMatch(pkg.H1)
		if believed && !slices.Contains(s.Undecided, platform) {
			accounted = append(accounted, pkg.H1, pkg.ArchiveH1)
		}
		if believed && c.holds(pkg.H1) {
			if !wanted {
				s.Extra = append(s.Extra, platform)
			}
			if isReported && c.mustMatch(pkg.H1) {
				s.Reported = append(s.Reported, pkg.H1)
			}
		}
		if c.engine == provider.OpenTofu && (wanted || r.TrustsListed) {
			s.MissingChecksums = append(s.MissingChecksums, pkg.Listed...)
		}
	}
	s.MissingChecksums = lockfile.SortedHashes(c.lacking(s.MissingChecksums), c.lacking(r.ChecksumsFor(c.wanted)))
	slices.SortFunc(s.Extra, provider.Platform.Compare)
	for _, hash := range c.hashes {
		if hash.IsH1() && !slices.Contains(accounted, hash) {
			s.Unmatched = append(s.Unmatched, hash)
		}
	}
	switch {
	case r.Trust == provider.FromMirror:
		r.auditAgainstMirror(c, &s)
	case r.Known():
		r.auditAgainstChecksums(c, &s)
		s.Unverified = lockfile.SortedHashes(s.Unmatched, s.Unknown)
	default:
		s.Unverified = c.hashes
	}
	return s
}

func (r Release) auditPlatforms(c lockedHashes, verify Verify) (s HashAudit) {
	for _, platform := range c.wanted {
		pkg, published := r.Packages[platform]
		switch {
		case r.Known() && !published:
			s.Unpublished = append(s.Unpublished, platform)
			continue
		case pkg.H1 == "" || pkg.Source == provider.Reported && verify != VerifyReported:
			s.Undecided = append(s.Undecided, platform)
		case c.covers(pkg):
			s.Covered = append(s.Covered, platform)
			continue
		default:
			s.Missing = append(s.Missing, platform)
		}
		if c.rejects(pkg) {
			s.Rejected = append(s.Rejected, platform)
		}
	}
	return s
}

func (r Release) auditAgainstMirror(c lockedHashes, s *HashAudit) {
	s.Contradicted = r.contradicted(c, s.Missing)
	// No mirror holds a release's manifest, whose checksum mostly stays from one version to the next.
	unmatchedZH := slices.DeleteFunc(r.checksumsOfNoZip(c), func(hash provider.Hash) bool { return slices.Contains(c.carried, hash) })
	s.Unverified = slices.Concat(s.Unmatched, unmatchedZH)
	untried := slices.ContainsFunc(r.Platforms(), func(p provider.Platform) bool { return r.Packages[p].H1 == "" })
	mayLosePlatform := c.depth == Outgoing && len(s.Unmatched) > len(s.Undecided)
	s.Suspect = untried && (len(s.Contradicted) > 0 || slices.ContainsFunc(s.Unverified, c.adds))
	s.MustMatchAll = s.Suspect || untried && (mayLosePlatform || slices.ContainsFunc(s.Unverified, c.mustMatch))
}

func (r Release) auditAgainstChecksums(c lockedHashes, s *HashAudit) {
	for _, hash := range c.hashes {
		isChecksum := hash.IsZH() || !hash.IsH1() && c.adds(hash)
		if isChecksum && !slices.Contains(r.Checksums, hash) {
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
		s.Unknown = slices.Concat(s.Unknown, s.Unmatched)
		return
	}
	// If no locked hash is known to be of this release, the package may have been swapped, and adding our
	// hashes would hide that.
	hasTrueHash := len(s.Covered)+len(s.Extra) > 0 || slices.ContainsFunc(r.Checksums, c.holds)
	isDoubtful := !hasTrueHash || len(s.Unmatched) > open || len(r.Misreported()) > 0
	s.Suspect = isDoubtful || c.conflicted || slices.ContainsFunc(s.Unmatched, c.adds)
	mayLosePlatform := c.depth == Outgoing && len(s.Unmatched) > min(len(s.Undecided), open-len(s.Undecided))
	s.MustMatchAll = s.Suspect || mayLosePlatform || slices.ContainsFunc(s.Unmatched, c.mustMatch)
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
