package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

func missingChecksums(s subject, audit survey.HashAudit) []Finding {
	release := s.registry.Releases[s.Release()]
	// An entry with no h1 at all lacks its platforms, and gets its checksums with them.
	if s.registry.Mirrored || !slices.ContainsFunc(s.Entry.Hashes, provider.Hash.IsH1) {
		return nil
	}
	f := s.finding(MissingChecksums)
	switch {
	case !slices.ContainsFunc(s.Entry.Hashes, provider.Hash.IsZH):
		f.Message = fmt.Sprintf("%s has none of its signed zh checksums", s.Release())
	case len(audit.MissingChecksums) > 0:
		f.Message = fmt.Sprintf("%s lacks %d of its %d signed zh checksums", s.Release(), len(audit.MissingChecksums), len(release.Checksums))
	default:
		return nil
	}
	f.Details = []string{"a lock made from a plugin cache or mirror looks like this; the next clean init rewrites it"}
	return []Finding{f}
}
