package rules

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// MissingPlatform is the rule missing-platform.
var MissingPlatform = Rule{
	ID: "missing-platform", Severity: Error, Repair: ByFix, Act: permit.AddPlatforms,
	Summary:  "An entry lacks the h1 hash of a wanted platform.",
	Kind:     Lack,
	provider: missingPlatform,
}

func missingPlatform(s subject) []Finding {
	if !s.isCompared() {
		return nil
	}
	f := s.finding()
	f.Common.Many = "entries lack the h1 hash of a wanted platform"
	f.Platforms, f.Shortfall = s.Hashes.MissingForSure()
	switch {
	case len(f.Platforms) > 0:
		f.Message = fmt.Sprintf("%s is locked %s", s.Release(), coverage(s.Hashes))
		f.Details = []string{fmt.Sprintf("missing %s: %s", provider.JoinPlatforms(f.Platforms), consequence(s, f.Platforms))}
	case f.Shortfall > 0:
		h1s := len(s.Hashes.Covered) + len(s.Hashes.Unmatched)
		wanted := len(s.Hashes.Covered) + len(s.Hashes.Undecided)
		f.Message = fmt.Sprintf("%s has %s for %s", s.Release(), english.Plural(h1s, "h1 hash", ""), english.Plural(wanted, "platform", ""))
	default:
		return nil
	}
	if f.Shortfall > 0 {
		f.Details = append(f.Details, fmt.Sprintf("by count alone, it lacks at least %d of %s", f.Shortfall, provider.JoinPlatforms(s.Hashes.Undecided)))
	}
	if !slices.ContainsFunc(s.Provider.Entry.Hashes, isKnownScheme) {
		f.Effect.Trust = NoHashes
	} else if s.mayBeNeeded() {
		f.Effect.Fails = failuresOf(f, s.Hashes, rejected(s))
	}
	return []Finding{aboutWindows(s, f).hiddenIf(!s.stays() || len(s.Hashes.Unknown) > 0)}
}

// aboutWindows says why a finding on platforms is about Windows, if that is wanted only because the entry had it.
// An entry that had every published platform shows no wish for it, so losing just that one breaks nothing that is wanted.
func aboutWindows(s subject, f Finding) Finding {
	mayLack := slices.Contains(f.Platforms, provider.Windows) || f.Shortfall > 0 && slices.Contains(s.Hashes.Undecided, provider.Windows)
	if s.Windows == audit.NoWish || !mayLack {
		return f
	}
	f.Details = append(f.Details, fmt.Sprintf("%s is wanted because the entry had it; to do without it, set platforms", provider.Windows))
	if s.Windows == audit.Incidental && len(f.Platforms)+f.Shortfall == 1 {
		f.Severity, f.Effect.Fails = Notice, nil
	}
	return f
}

func isKnownScheme(hash provider.Hash) bool { return hash.IsH1() || hash.IsZH() }

// rejected returns the platforms on which init itself needs the h1. No zh can vouch for an unpacked package.
func rejected(s subject) []provider.Platform {
	platforms := slices.Clone(s.Hashes.Rejected)
	for _, pkg := range s.Group.LocalPackages(s.Address) {
		if pkg.Unpacked && pkg.Version == s.Version {
			platforms = append(platforms, pkg.Platform)
		}
	}
	return platforms
}

// failuresOf sorts the missing platforms by the step that fails on them.
func failuresOf(f Finding, hashes audit.HashAudit, rejected []provider.Platform) []Failure {
	atInit := Failure{Step: Init, Platforms: among(f.Platforms, rejected)}
	atValidate := Failure{Step: Validate, Platforms: f.Platforms, Unnamed: f.Shortfall}
	if f.Shortfall > 0 {
		// The hashes that match no platform may be just those of the rejected ones.
		atInit.Unnamed = max(0, len(among(hashes.Undecided, rejected))-len(hashes.Unmatched))
	}
	if len(atInit.Platforms)+atInit.Unnamed == 0 {
		return []Failure{atValidate}
	}
	return []Failure{atInit, atValidate}
}

func coverage(hashes audit.HashAudit) string {
	covered := provider.JoinPlatforms(slices.Concat(hashes.Covered, hashes.Extra))
	others := english.Plural(len(hashes.Unmatched), "other platform", "")
	switch {
	case len(hashes.Unmatched) > 0 && covered == "":
		return "for " + others + " only"
	case len(hashes.Unmatched) > 0:
		return "for " + covered + " and " + others + " only"
	case covered == "":
		return "for no platform"
	}
	return "for " + covered + " only"
}

// consequence says what the engine does on the platforms whose h1 is missing.
func consequence(s subject, missing []provider.Platform) string {
	const atValidate = "`init -lockfile=readonly` succeeds but `validate` and `plan` fail the checksum"
	atInit := among(missing, rejected(s))
	switch {
	case !slices.ContainsFunc(s.Provider.Entry.Hashes, isKnownScheme):
		return "with no hashes, the engine accepts any package"
	case len(atInit) == len(missing), !slices.ContainsFunc(s.Provider.Entry.Hashes, provider.Hash.IsZH):
		return "on those platforms, `init` fails"
	case len(atInit) > 0:
		return "on " + provider.JoinPlatforms(atInit) + ", `init` fails; on the others, " + atValidate
	}
	return "on those platforms, " + atValidate
}

// among returns those of some platforms that are among the others.
func among(platforms, others []provider.Platform) []provider.Platform {
	return slices.DeleteFunc(slices.Clone(platforms), func(p provider.Platform) bool { return !slices.Contains(others, p) })
}
