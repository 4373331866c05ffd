package rules

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/safetext"
)

// UnknownHash is the rule unknown-hash.
var UnknownHash = Rule{
	ID: "unknown-hash", Severity: Error, Repair: ByHand,
	Summary:  "A locked hash belongs to no file of the locked release.",
	Kind:     Alarm,
	provider: unknownHash,
}

func unknownHash(s subject) []Finding {
	if len(s.Hashes.Unknown) == 0 {
		return nil
	}
	f := s.finding()
	f.Effect.Trust = OneFalse
	f.Subject = safetext.List(s.Hashes.Unknown, len(s.Hashes.Unknown))
	for _, hash := range s.Hashes.Unknown {
		f.Effect.Identity = append(f.Effect.Identity, s.Version.String()+" "+string(hash))
	}
	f.Message = fmt.Sprintf("%s is locked with %s that no file of that release has", s.Release(), english.Plural(len(s.Hashes.Unknown), "hash", ""))
	f.Details = []string{"locked: " + safetext.List(s.Hashes.Unknown, shownHashes)}
	if len(s.Hashes.MissingChecksums) > 0 {
		f.Details = append(f.Details, "signed, but not locked: "+safetext.List(s.Hashes.MissingChecksums, shownHashes))
	}
	f.Details = append(f.Details, "tampering, a bad merge or a re-published release: find out which, then delete what is wrong and run `lock-guard fix`")
	return []Finding{f}
}

const shownHashes = 3
