package rules

import (
	"github.com/org/lock-guard/internal/analysis/survey"
)

// InvalidConfig is the rule invalid-config.
var InvalidConfig = Rule{
	ID: "invalid-config", Severity: Error, Repair: ByHand,
	Summary: "The engine would refuse the configuration.",
	root:    invalidConfig,
}

func invalidConfig(root survey.Root) []Finding {
	return problemFindings(root, root.Tree.Problems)
}
