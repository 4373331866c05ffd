package rules

import "fmt"

// UnusedIgnore is the rule unused-ignore.
var UnusedIgnore = Rule{
	ID: "unused-ignore", Severity: Notice, Repair: ByHand,
	Summary: "An ignore block of the configuration file matches nothing.",
	all:     unusedIgnore,
}

// unusedIgnore must run after every other rule. Only a run over the whole repository in
// which every registry answered can tell that an ignore block matches nothing.
func unusedIgnore(r run) []Finding {
	if len(r.filter.Ignores) == 0 || !r.whole || !r.AllAnswered() {
		return nil
	}
	var findings []Finding
	for i, ignore := range r.filter.Ignores {
		if !r.filter.used[i] && ignore.Rule != r.rule.ID {
			findings = append(findings, Finding{
				Pos: ignore.Pos, Provider: ignore.Provider, Subject: string(ignore.Rule),
				Message: fmt.Sprintf("this ignore matches no %s finding", ignore.Rule),
				Details: []string{"remove it, so that it cannot hide a later one"},
			})
		}
	}
	return findings
}
