package rules

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// UnreadModule is the rule unread-module.
var UnreadModule = Rule{
	ID: "unread-module", Severity: Warning, Repair: ByHand,
	Summary: "A module or wrapper expression could not be read.",
	all:     unreadModule,
}

// unreadModule gives a finding for each thing that was not read, but one for all
// that the same blocker kept from us. The policy is applied before they are joined.
func unreadModule(r run) []Finding {
	var findings []Finding
	blocked := map[string][]Finding{}
	for _, group := range r.Locks {
		for _, root := range group.Roots {
			var problems []syntax.Problem
			for _, part := range root.Tree.Unread {
				problems = append(problems, part.Problem)
			}
			for i, f := range problemFindings(root, problems) {
				f.unverified = true
				blocker := root.Tree.Unread[i].Blocker
				if blocker == "" {
					findings = append(findings, f)
				} else if f, kept := r.apply(f); kept {
					f.Subject = withoutNumbers(blocker)
					blocked[blocker] = append(blocked[blocker], f)
				}
			}
		}
	}
	for blocker, calls := range blocked {
		findings = append(findings, joinBlocked(blocker, joinByCause(calls)))
	}
	return findings
}

// joinBlocked stands on the first of the sorted calls, and cites the next few.
func joinBlocked(blocker string, calls []Finding) Finding {
	f := calls[0]
	if len(calls) == 1 {
		return f
	}
	f.Message = fmt.Sprintf("%s were not read: %s", english.Plural(len(calls), "module call", ""), blocker)
	for _, call := range calls[1:] {
		f.Roots, f.claims = append(f.Roots, call.Roots...), append(f.claims, call.claims...)
		if len(f.Related) < maxRelated {
			f.Related = append(f.Related, Related{Pos: call.Pos, Message: "not read either"})
		}
	}
	return f
}
