package rules

import (
	"fmt"
	"slices"
	"time"
)

// UnusedIgnore is the rule unused-ignore.
var UnusedIgnore = Rule{
	ID: "unused-ignore", Severity: Notice, Repair: ByHand,
	Summary: "An ignore block of the configuration file matches nothing, or has expired.",
	all:     unusedIgnore,
}

// unusedIgnore must run after every other rule. Only a run over the whole repository in
// which every registry answered can tell that an ignore block matches nothing.
func unusedIgnore(r run) []Finding {
	canTell := len(r.Policy.Ignores) > 0 && r.Whole && r.AllAnswered()
	var findings []Finding
	for i, ignore := range r.Policy.Ignores {
		f := Finding{Pos: ignore.Pos, Provider: ignore.Provider, Subject: string(ignore.Rule)}
		switch {
		case r.Policy.hasExpired(ignore):
			f.Message = fmt.Sprintf("this ignore of %s expired after %s, and no longer hides anything", ignore.Rule, ignore.Until.Format(time.DateOnly))
			f.Details = []string{"remove it, or set a later `until`"}
		case canTell && !r.filter.used[i] && ignore.Rule != r.rule.ID && !slices.Contains(r.onChange, ignore.Rule):
			f.Message = fmt.Sprintf("this ignore matches no %s finding", ignore.Rule)
			f.Details = []string{"remove it, so that it cannot hide a later one"}
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}
