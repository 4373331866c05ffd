package rules

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// MissingPlatform is the rule missing-platform.
var MissingPlatform = Rule{
	ID: "missing-platform", Severity: Error, Repair: ByFix,
	Summary:           "An entry lacks the h1 hash of a wanted platform.",
	NeedsReadableRoot: true,
	NeedsPackages:     true,
	provider:          missingPlatform,
}

func missingPlatform(s subject) []Finding {
	if !s.completable {
		return nil
	}
	f := s.finding()
	f.Platforms, f.Shortfall = s.audit.MissingForSure()
	switch {
	case len(f.Platforms) > 0:
		f.Message = fmt.Sprintf("%s is locked %s", s.Release(), coverage(s.audit))
		f.Details = []string{fmt.Sprintf("missing %s: %s", provider.JoinPlatforms(f.Platforms), consequence(s))}
	case f.Shortfall > 0:
		h1s := len(s.audit.Covered) + len(s.audit.Unmatched)
		wanted := len(s.audit.Covered) + len(s.audit.Undecided)
		f.Message = fmt.Sprintf("%s has %s for %s", s.Release(), english.Plural(h1s, "h1 hash", ""), english.Plural(wanted, "platform", ""))
	default:
		return nil
	}
	if f.Shortfall > 0 {
		f.Details = append(f.Details, fmt.Sprintf("by count alone, it lacks at least %d of %s", f.Shortfall, provider.JoinPlatforms(s.audit.Undecided)))
	}
	return []Finding{f}
}

func coverage(audit survey.HashAudit) string {
	covered := provider.JoinPlatforms(slices.Concat(audit.Covered, audit.Extra))
	others := english.Plural(len(audit.Unmatched), "other platform", "")
	switch {
	case len(audit.Unmatched) > 0 && covered == "":
		return "for " + others + " only"
	case len(audit.Unmatched) > 0:
		return "for " + covered + " and " + others + " only"
	case covered == "":
		return "for no platform"
	}
	return "for " + covered + " only"
}

// consequence says what the engine does on a platform whose h1 is missing.
func consequence(s subject) string {
	switch {
	case slices.ContainsFunc(s.Entry.Hashes, provider.Hash.IsZH):
		return "on those platforms, `init -lockfile=readonly` succeeds but `validate` and `plan` fail the checksum"
	case slices.ContainsFunc(s.Entry.Hashes, provider.Hash.IsH1):
		return "on those platforms, `init` fails"
	}
	return "with no hashes, the engine accepts any package"
}
