package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
)

// MissingChecksums is the rule missing-checksums.
var MissingChecksums = Rule{
	ID: "missing-checksums", Severity: Warning, Repair: ByFix,
	Summary:           "An entry lacks signed zh checksums.",
	NeedsReadableRoot: true,
	provider:          missingChecksums,
}

func missingChecksums(s subject) []Finding {
	release := s.registry.ReleaseOf(s.Selection)
	// An entry with no h1 at all lacks its platforms, and gets its checksums with them.
	if !s.completable || s.Local != nil || !slices.ContainsFunc(s.Entry.Hashes, provider.Hash.IsH1) {
		return nil
	}
	f := s.finding()
	switch {
	case release.Trust == provider.FromMirror:
		// A missing platform gets the mirror's hashes with it.
		if len(s.audit.MissingChecksums) == 0 || len(s.audit.Missing) > 0 {
			return nil
		}
		f.Message = fmt.Sprintf("%s lacks %d of the hashes that its mirror lists", s.Release(), len(s.audit.MissingChecksums))
		f.Details = []string{"tofu init adds them, and so rewrites the lock"}
		return []Finding{f}
	case !slices.ContainsFunc(s.Entry.Hashes, provider.Hash.IsZH):
		f.Message = fmt.Sprintf("%s has none of its signed zh checksums", s.Release())
	case len(s.audit.MissingChecksums) > 0:
		f.Message = fmt.Sprintf("%s lacks %d of its %d signed zh checksums", s.Release(), len(s.audit.MissingChecksums), len(release.Checksums))
	default:
		return nil
	}
	f.Details = []string{"a lock made from a plugin cache or mirror looks like this; the next clean init rewrites it"}
	return hideIf(len(s.audit.Unknown) > 0, f)
}
