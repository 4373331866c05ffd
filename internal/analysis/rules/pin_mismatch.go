package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// PinMismatch is the rule pin-mismatch.
var PinMismatch = Rule{
	ID: "pin-mismatch", Severity: Warning, Repair: ByHand,
	Summary:  "A module is pinned to a commit, and its comment names a tag of another commit.",
	OnChange: true,
	all:      pinMismatch,
}

func pinMismatch(r Input) (findings []Finding) {
	for _, group := range r.Locks {
		for _, root := range group.Roots {
			for _, call := range root.Tree.Remotes {
				tag := r.Tags[survey.Claim{Origin: call.Origin, Tag: call.Claim}]
				if tag.Name == "" || tag.Pinned {
					continue
				}
				source := change.ModuleSource(call.Origin)
				findings = append(findings, Finding{
					Roots: []string{root.Path}, Pos: call.Pos, Subject: source.String(),
					Message: fmt.Sprintf("the comment says %s, but that tag of %s is another commit", tag.Name, source.Short()),
					Details: []string{
						fmt.Sprintf("%s is %s, and the ref is %s", tag.Name, tag.Commit, call.Version),
						"reviewers read the comment, and init takes the commit, which may even be a fork's; correct whichever is wrong",
					},
				})
			}
		}
	}
	return findings
}
