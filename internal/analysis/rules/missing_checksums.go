package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

func missingChecksums(s subject, standing survey.Standing) []Finding {
	release := s.known.Releases[s.Release()]
	// An entry with no h1 at all lacks its platforms, and gets its checksums with them.
	if s.known.Mirrored || !slices.ContainsFunc(s.Held.Hashes, provider.Hash.IsH1) {
		return nil
	}
	f := s.finding(MissingChecksums)
	switch {
	case !slices.ContainsFunc(s.Held.Hashes, provider.Hash.IsZH):
		f.Message = fmt.Sprintf("%s has none of its signed zh checksums", s.Release())
	case len(standing.MissingChecksums) > 0:
		f.Message = fmt.Sprintf("%s lacks %d of its %d signed zh checksums", s.Release(), len(standing.MissingChecksums), len(release.Checksums))
	default:
		return nil
	}
	f.Details = []string{"a lock made from a plugin cache or mirror looks like this; the next clean init rewrites it"}
	return []Finding{f}
}
