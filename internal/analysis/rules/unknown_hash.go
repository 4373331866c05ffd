package rules

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

func unknownHash(s subject, audit survey.HashAudit) []Finding {
	if len(audit.Unknown) == 0 {
		return nil
	}
	f := s.finding(UnknownHash)
	f.Subject = listHashes(audit.Unknown, len(audit.Unknown))
	f.Message = fmt.Sprintf("%s is locked with %s that no file of that release has", s.Release(), english.Plural(len(audit.Unknown), "hash", ""))
	f.Details = []string{"locked: " + listHashes(audit.Unknown, shownHashes)}
	if len(audit.MissingChecksums) > 0 {
		f.Details = append(f.Details, "signed, but not locked: "+listHashes(audit.MissingChecksums, shownHashes))
	}
	f.Details = append(f.Details, "tampering, a bad merge or a re-published release: find out which, then delete what is wrong and run `lock-guard fix`")
	return []Finding{f}
}

const shownHashes = 3

func listHashes(hashes []provider.Hash, limit int) string {
	var texts []string
	for _, hash := range hashes[:min(limit, len(hashes))] {
		texts = append(texts, string(hash))
	}
	if len(hashes) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), len(hashes)-limit)
	}
	return strings.Join(texts, ", ")
}
