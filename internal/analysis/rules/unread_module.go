package rules

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/gap"
)

// UnreadModule is the rule unread-module.
var UnreadModule = Rule{
	ID: "unread-module", Severity: Warning, Repair: ByHand,
	Summary: "A module or wrapper expression could not be read.",
	all:     unreadModule,
}

func unreadModule(r Input) (findings []Finding) {
	for i := range r.Gaps {
		g := &r.Gaps[i]
		if !g.IsUnread() || g.AtBase {
			continue
		}
		findings = append(findings, Finding{
			Roots: g.Folders, Pos: g.Pos, Message: g.Cause, Details: lines(g.Hint),
			Subject: cmp.Or(withoutNumbers(g.Host), g.Pos.File+" "+withoutNumbers(g.Cause)),
			Effect:  Effect{Gap: g, Identity: g.Identity, Hidden: g.Kind == gap.ForbiddenModule},
		})
	}
	return findings
}

// joinUnread stands on the first of the sorted calls that one cause kept from us, and cites the next few.
func joinUnread(calls []Finding) Finding {
	f := calls[0]
	if len(calls) == 1 {
		return f
	}
	f.Message = fmt.Sprintf("%s were not read: %s", english.Plural(len(calls), "module call", ""), f.Effect.Gap.Host)
	for _, call := range calls[1:] {
		f.Roots = append(f.Roots, call.Roots...)
		if len(f.Related) < maxRelated {
			f.Related = append(f.Related, Related{Pos: call.Pos, Message: "not read either"})
		}
	}
	return f
}
