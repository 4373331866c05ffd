package rules

import (
	"github.com/org/lock-guard/internal/analysis/survey"
)

// MissingRequiredVersion is the rule missing-required-version.
var MissingRequiredVersion = Rule{
	ID: "missing-required-version", Severity: Notice, Repair: ByHand,
	Summary: "A root does not set required_version.",
	Kind:    Lack,
	root:    missingRequiredVersion,
}

func missingRequiredVersion(root survey.Root) []Finding {
	mayBeInUnreadFile := len(root.Tree.Problems) > 0 || len(root.Module.Unread) > 0 || (root.Module.Source != nil || root.Module.Template != nil) && !root.Complete()
	if root.Tree.HasRequiredVersion || mayBeInUnreadFile {
		return nil
	}
	return []Finding{{
		Roots: []string{root.Path}, Pos: root.Tree.Anchor,
		Message: "this root does not set required_version",
		Details: []string{"any version of " + root.Engine.Title() + " may run it; set required_version in its terraform block"},
	}}
}
