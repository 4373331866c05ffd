package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/survey"
)

func writableInit(facts survey.Facts) []Finding {
	findings := make([]Finding, len(facts.Inits))
	seen := map[string]int{}
	for i, init := range facts.Inits {
		f := Finding{
			Rule: WritableInit, Pos: init.Pos,
			Message: fmt.Sprintf("`%s` may change the lock instead of obeying it", init.Command),
			Details: []string{"add `-lockfile=readonly`, or set it in TF_CLI_ARGS_init"},
		}
		if init.Upgrade {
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
