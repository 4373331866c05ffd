package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
)

// VersionMismatch is the rule version-mismatch.
var VersionMismatch = Rule{
	ID: "version-mismatch", Severity: Error, Repair: ByFix,
	Summary:           "The locked version fails a constraint.",
	NeedsReadableRoot: true,
	provider:          versionMismatch,
}

func versionMismatch(s subject) []Finding {
	entries := s.group.Lock.Find(s.Address)
	fits := func(e lockfile.Entry) bool { return s.need.Constraints.Allows(e.Version) }
	if !s.Needed || len(entries) == 0 || slices.ContainsFunc(entries, fits) {
		return nil
	}
	entry := entries[len(entries)-1]
	requirement, refused := s.need.Refuser(entry.Version)

	f := s.findingAt(requirement)
	f.Version = entry.Version
	f.Message = fmt.Sprintf("%s is locked at %s, which fails %q", s.Address.Short(), entry.Version, requirement.Constraints)
	if !refused {
		f.Message = fmt.Sprintf("%s is locked at the prerelease %s, which no constraint names exactly", s.Address.Short(), entry.Version)
	}
	f.Related = []Related{{Pos: s.group.Lock.At(entry.Line), Message: "locked here"}}
	if !s.group.CanChoose() {
		f.Details = append(f.Details, "init fails; the version can be moved once all modules can be read, or "+survey.AssumeCompleteHint)
	}
	return hideIf(s.unsatisfiable(), f)
}
