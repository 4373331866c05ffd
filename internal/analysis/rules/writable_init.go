package rules

import (
	"fmt"
)

// WritableInit is the rule writable-init.
var WritableInit = Rule{
	ID: "writable-init", Severity: Notice, Repair: ByHand,
	Summary: "A workflow runs init in a way that may change the lock.",
	all:     writableInit,
}

func writableInit(r Input) []Finding {
	findings := make([]Finding, len(r.Inits))
	seen := map[string]int{}
	for i, init := range r.Inits {
		f := Finding{
			Pos:     init.Pos,
			Message: fmt.Sprintf("`%s` may change the lock instead of obeying it", init.Command),
			Details: []string{"add `-lockfile=readonly`, or set it in TF_CLI_ARGS_init"},
		}
		if init.Upgrade {
			f.Urgent = "init -upgrade defeats every lock"
			f.Message = fmt.Sprintf("`%s -upgrade` ignores the locked versions", init.Command)
			f.Details = []string{"replace `-upgrade` with `-lockfile=readonly`, and upgrade in a pull request"}
		}
		kind := init.Pos.File + " " + f.Message
		seen[kind]++
		f.Subject = fmt.Sprintf("%s %d", kind, seen[kind])
		findings[i] = f
	}
	return findings
}
