package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// LoosenedPolicy is the rule loosened-policy.
var LoosenedPolicy = Rule{
	ID: "loosened-policy", Severity: Warning, Repair: ByHand,
	Summary:  "A change to the configuration file hides or lowers findings.",
	OnChange: true, UnderBasePolicy: true,
	all: loosenedPolicy,
}

func loosenedPolicy(r run) []Finding {
	if len(r.Base.Loosened) == 0 {
		return nil
	}
	return []Finding{{
		Pos: syntax.Pos{File: r.Base.SettingsFile}, Message: "this change loosens the policy that it is checked by",
		Details: append(slices.Clone(r.Base.Loosened), "review that as you would a change to a workflow"),
	}}
}
