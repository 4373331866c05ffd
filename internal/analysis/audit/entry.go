package audit

import (
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Entry is one provider of one lock, with what was learnt of it.
type Entry struct {
	// Question has the version that init would select, where the lock gives none.
	Question
	// Published is zero unless the release was looked up.
	Published Release
	// IsLocal says that the provider exists only in terraform.d/plugins, whose packages then stand for the release.
	IsLocal bool
	// Conflict says that the provider exists, but no version of it fits.
	Conflict bool
	// Hashes is zero if nothing is said of the entry.
	Hashes HashAudit
	// Errors are the lookups that failed and that the result depends on.
	Errors []LookupError
	// Windows says whether the provider's former entries had that platform. It is then among the Kept.
	Windows Wish
	// Date is zero unless the release's age is judged.
	Date Date
}

// Answer returns what is known about a question.
func (r Result) Answer(q Question) Entry {
	e := Entry{Question: q}
	if q.IsOpen() {
		list := r.ListFor(q.Group, q.Address)
		if list.Err != nil {
			e.Errors = []LookupError{{Release: provider.ReleaseID{Address: q.Address}, Err: list.Err}}
		}
		_, someFit := q.Need.Constraints.Newest(list.Versions())
		e.Conflict = q.LacksVersion() && list.Err == nil && !someFit
		e.Question = r.selected(q)
	}
	if q.Depth.IsSilent() || e.Version.IsZero() {
		return e
	}
	var unlearnt []LookupError
	if q.Depth.asksHost() {
		e.Published, e.IsLocal = r.Releases[e.Release()], r.isLocal(q)
		e.Date = r.dateOf(q)
		e.Windows, unlearnt = r.wishOf(q)
		e.Question = e.keeping(e.Windows)
	}
	if e.IsLocal {
		e.Published = e.localRelease()
	}
	e.Hashes = e.Published.audit(e.lockedHashes(), r.Verify)
	if q.Depth == Proposed && q.HasEntry() {
		// The plan of a check makes the entry without the hashes that fix would download.
		e.Hashes.Covered, e.Hashes.Undecided = append(e.Hashes.Covered, e.Hashes.Undecided...), nil
	}
	e.Errors = append(e.Errors, e.releaseErrors()...)
	if !slices.Contains(e.Hashes.Extra, provider.Windows) {
		e.Errors = WithErrors(e.Errors, unlearnt)
	}
	return e
}

// selected gives an unlocked provider the version that init selects.
func (r Result) selected(q Question) Question {
	if q.Fit == survey.Unlocked && q.Version.IsZero() {
		q.Version, _ = q.Need.Constraints.Newest(r.ListFor(q.Group, q.Address).Versions())
	}
	return q
}

func (e Entry) releaseErrors() (errs []LookupError) {
	release := e.Published
	fail := func(platform provider.Platform, hostErr *provider.Error) {
		errs = append(errs, LookupError{Release: e.Release(), Platform: platform, Err: hostErr})
	}
	if release.Err != nil {
		fail(provider.Platform{}, release.Err)
	}
	if release.RefreshErr != nil && e.IsNew() {
		fail(provider.Platform{}, release.RefreshErr)
	}
	if cause := release.Trust.WhyRefusedBy(e.Group.Engine); cause != "" {
		fail(provider.Platform{}, &provider.Error{Kind: provider.Untrusted, Host: e.Address.Host.ForDisplay(), Cause: cause})
	}
	for _, platform := range slices.SortedFunc(maps.Keys(release.PackageErrors), provider.Platform.Compare) {
		hostErr := release.PackageErrors[platform]
		isWanted := slices.Contains(e.Hashes.Undecided, platform) || slices.Contains(e.localHashes().wanted, platform)
		if hostErr.Kind == provider.Untrusted || e.Hashes.MustMatchAll || isWanted {
			fail(platform, hostErr)
		}
	}
	for _, platform := range e.Hashes.Contradicted {
		fail(platform, &provider.Error{
			Kind: provider.Untrusted, Host: "the mirror",
			Cause: "the mirror's package is " + string(release.Packages[platform].ZH) + ", which is none of the lock's zh checksums",
		})
	}
	return errs
}

// NotMirrored says why some hashes that had to be matched could not be, though nothing failed. It is nil if all were.
func (e Entry) NotMirrored() *provider.Error {
	if e.Published.Trust != provider.FromMirror || len(e.Errors) > 0 || !e.HasEntry() {
		return nil
	}
	if !slices.ContainsFunc(e.Hashes.Unverified, e.lockedHashes().mustMatch) {
		return nil
	}
	host, which := "the mirror", "locked"
	if e.Depth != Whole {
		which = "added"
	}
	if e.IsLocal {
		host = mirror.PluginDir
	}
	return &provider.Error{
		Kind: provider.NotMirrored, Host: host, Cause: "it has no package for some of the " + which + " hashes",
		Hint: "add the other platforms to it, or lock only the platforms that it has",
	}
}

// ReleaseErrors returns the Errors that are about the release, and not the list of versions.
func (e Entry) ReleaseErrors() []LookupError {
	return slices.DeleteFunc(slices.Clone(e.Errors), func(failed LookupError) bool { return failed.Release.Version.IsZero() })
}

// IsUntrusted reports whether the release failed verification, or the entry holds an unknown hash.
func (e Entry) IsUntrusted() bool {
	hasUnknown := len(e.Hashes.Unknown) > 0 && !e.Entry.Conflicted
	return hasUnknown || slices.ContainsFunc(e.Errors, LookupError.IsUntrusted)
}

// HasSigner reports whether the lock keeps an entry whose registry has said who signed it, if anyone.
func (e Entry) HasSigner() bool {
	isInUse := e.Group.Keeps(e.Provider) || e.Fit == survey.Seeded
	return isInUse && e.Published.Known() && e.Published.Trust != provider.FromMirror
}

// CanAddHashes reports whether fix may add hashes to the entry: the release is known and verified, and no
// locked hash is unknown or suspect.
func (e Entry) CanAddHashes() bool {
	return e.Published.Known() && !e.IsUntrusted() && !e.Hashes.Suspect
}

// CanCreate reports whether fix may write a new entry: hashes can be added, and the lookup of every wanted platform succeeded.
func (e Entry) CanCreate() bool { return e.CanAddHashes() && len(e.ReleaseErrors()) == 0 }

func (e Entry) hasFault() bool {
	h := e.Hashes
	lacks := len(h.Missing)+len(h.Undecided)+len(h.Unpublished) > 0
	return lacks || e.IsUntrusted() || len(e.Group.LocalPackages(e.Address)) > 0
}
