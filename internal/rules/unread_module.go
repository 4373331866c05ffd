package rules

import (
	"github.com/org/lock-guard/internal/survey"
)

func unreadModule(root survey.Root) []Finding {
	return problemFindings(UnreadModule, root, root.Tree.Unread)
}
