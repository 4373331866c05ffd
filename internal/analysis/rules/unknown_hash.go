package rules

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/safetext"
)

// UnknownHash is the rule unknown-hash.
var UnknownHash = Rule{
	ID: "unknown-hash", Severity: Error, Repair: Never,
	Summary:        "A locked hash belongs to no file of the locked release.",
	AuditsReplaced: true,
	NeedsPackages:  true,
	provider:       unknownHash,
}

func unknownHash(s subject) []Finding {
	if len(s.audit.Unknown) == 0 {
		return nil
	}
	f := s.finding()
	f.Subject = safetext.List(s.audit.Unknown, len(s.audit.Unknown))
	for _, hash := range s.audit.Unknown {
		f.about = append(f.about, s.Version.String()+" "+string(hash))
	}
	f.Message = fmt.Sprintf("%s is locked with %s that no file of that release has", s.Release(), english.Plural(len(s.audit.Unknown), "hash", ""))
	f.Details = []string{"locked: " + safetext.List(s.audit.Unknown, shownHashes)}
	if len(s.audit.MissingChecksums) > 0 {
		f.Details = append(f.Details, "signed, but not locked: "+safetext.List(s.audit.MissingChecksums, shownHashes))
	}
	f.Details = append(f.Details, "tampering, a bad merge or a re-published release: find out which, then delete what is wrong and run `lock-guard fix`")
	return []Finding{f}
}

const shownHashes = 3
