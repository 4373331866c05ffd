package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// MissingChecksums is the rule missing-checksums.
var MissingChecksums = Rule{
	ID: "missing-checksums", Severity: Warning, Repair: ByFix, Act: permit.AddChecksums,
	Summary:  "An entry lacks signed zh checksums.",
	Kind:     Lack,
	provider: missingChecksums,
}

func missingChecksums(s subject) []Finding {
	release := s.Published
	// An entry with no h1 at all lacks its platforms, and gets its checksums with them.
	if !s.stays() || !s.isCompared() || s.IsLocal || !slices.ContainsFunc(s.Provider.Entry.Hashes, provider.Hash.IsH1) {
		return nil
	}
	f := s.finding()
	f.Common.Many = "entries lack checksums that init would add"
	switch {
	case release.Trust == provider.FromMirror:
		// A missing platform gets the mirror's hashes with it.
		if len(s.Hashes.MissingChecksums) == 0 || len(s.Hashes.Missing) > 0 {
			return nil
		}
		f.Message = fmt.Sprintf("%s lacks %d of the hashes that its mirror lists", s.Release(), len(s.Hashes.MissingChecksums))
		f.Details = []string{"tofu init adds them, and so rewrites the lock"}
		return []Finding{f}
	case s.LeftAlone && !release.Known():
		// Nobody was asked, so it may come from a mirror, which signs nothing.
		return nil
	case !slices.ContainsFunc(s.Provider.Entry.Hashes, provider.Hash.IsZH):
		f.Message = fmt.Sprintf("%s has none of its signed zh checksums", s.Release())
	case len(s.Hashes.MissingChecksums) > 0:
		f.Message = fmt.Sprintf("%s lacks %d of its %d signed zh checksums", s.Release(), len(s.Hashes.MissingChecksums), len(release.Checksums))
	default:
		return nil
	}
	f.Details = []string{"a lock made from a plugin cache or mirror looks like this; the next clean init rewrites it"}
	return []Finding{f.hiddenIf(len(s.Hashes.Unknown) > 0)}
}
