package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// VersionMismatch is the rule version-mismatch.
var VersionMismatch = Rule{
	ID: "version-mismatch", Severity: Error, Repair: ByFix, Act: permit.Choose,
	Summary:  "The locked version fails a constraint.",
	Kind:     Lack,
	provider: versionMismatch,
}

// versionMismatch gives a finding for each root that refuses the entry. Where roots share a lock, another may take it.
func versionMismatch(s subject) (findings []Finding) {
	if s.Fit != survey.Mismatched {
		return nil
	}
	for _, root := range s.Group.Roots {
		for _, need := range root.Needs() {
			if need.Address == s.Address && !need.Constraints.Allows(s.Version) {
				findings = append(findings, mismatchOf(s, need))
			}
		}
	}
	return findings
}

func mismatchOf(s subject, need survey.Need) Finding {
	refusers := need.Refusers(s.Version)
	f := s.findingAt(need.Requirements[0])
	f.Message = fmt.Sprintf("%s is locked at the prerelease %s, which no constraint names exactly", s.Address.Short(), s.Version)
	if len(refusers) > 0 {
		f = s.findingAt(refusers[0])
		f.Message = fmt.Sprintf("%s is locked at %s, which fails %q", s.Address.Short(), s.Version, refusers[0].Constraints)
		f.Related = asking(refusers[1:min(len(refusers), maxRelated)])
	}
	f.Common.Many = "entries fail a constraint"
	f.Roots, f.Version = need.Roots, s.Version
	f.Related = append(f.Related, Related{Pos: s.Group.PlaceOf(s.Provider), Message: "locked here"})
	if !s.Group.CanChoose() {
		f.Details = append(f.Details, "init fails; the version can be moved once all modules can be read, or "+survey.AssumeCompleteHint)
	}
	return f.failing(Init).hiddenIf(s.unsatisfiable())
}
