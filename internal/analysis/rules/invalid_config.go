package rules

import (
	"github.com/org/lock-guard/internal/analysis/survey"
)

func invalidConfig(root survey.Root) []Finding {
	return problemFindings(InvalidConfig, root, root.Tree.Problems)
}
