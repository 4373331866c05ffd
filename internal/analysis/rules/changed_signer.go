package rules

import (
	"fmt"
	"slices"
	"strings"
)

// ChangedSigner is the rule changed-signer.
var ChangedSigner = Rule{
	ID: "changed-signer", Severity: Warning, Repair: ByHand,
	Summary:  "The new version is not signed by the key that signed the base's.",
	OnChange: true,
	provider: changedSigner,
}

func changedSigner(s subject) (findings []Finding) {
	now := s.Published
	if !s.HasSigner() {
		return nil
	}
	for _, id := range s.Previous() {
		before := s.audits.Releases[id].Signers
		isOther := func(signer string) bool { return !slices.Contains(before, signer) }
		sameKeys := now.Trust.IsSigned() && !slices.ContainsFunc(now.Signers, isOther)
		if len(before) == 0 || sameKeys {
			continue
		}
		f := s.finding()
		f.Message = fmt.Sprintf("%s is not signed, but %s was", s.Release(), id.Version)
		f.Details = []string{fmt.Sprintf("%s was signed by %s", id.Version, strings.Join(before, ", "))}
		if now.Trust.IsSigned() {
			f.Message = fmt.Sprintf("%s is signed by another key than %s", s.Release(), id.Version)
			f.Details = append(f.Details, fmt.Sprintf("%s is signed by %s", s.Version, strings.Join(now.Signers, ", ")))
		}
		f.Details = append(f.Details, "publishers do rotate keys, but a stolen account looks the same; look for the publisher's announcement")
		findings = append(findings, f)
	}
	return findings
}
