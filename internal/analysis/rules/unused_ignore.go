package rules

import (
	"fmt"
	"time"
)

// UnusedIgnore is the rule unused-ignore.
var UnusedIgnore = Rule{
	ID: "unused-ignore", Severity: Notice, Repair: ByHand,
	Summary: "An ignore block of the configuration file matches nothing, or has expired.",
}

// Unused gives the findings of unused-ignore, once the filter has been applied to all others. Only a run over the
// whole repository in which every registry answered can tell that an ignore block matches nothing.
func (s Filter) Unused(canTell bool) (findings []Finding) {
	for i, ignore := range s.Ignores {
		f := Finding{Rule: UnusedIgnore.ID, Pos: ignore.Pos, Provider: ignore.Provider, Subject: string(ignore.Rule)}
		// Such a rule may have findings in another run.
		isSeasonal := ignore.Rule == UnusedIgnore.ID || ignore.Rule.Rule().OnChange
		switch {
		case s.hasExpired(ignore):
			f.Message = fmt.Sprintf("this ignore of %s expired after %s, and no longer hides anything", ignore.Rule, ignore.Until.Format(time.DateOnly))
			f.Details = []string{"remove it, or set a later `until`"}
		case canTell && !s.used[i] && !isSeasonal:
			f.Message = fmt.Sprintf("this ignore matches no %s finding", ignore.Rule)
			f.Details = []string{"remove it, so that it cannot hide a later one"}
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}
