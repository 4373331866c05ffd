package rules

import (
	"cmp"
	"fmt"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/tf/module"
)

// IncompatibleModule is the rule incompatible-module.
var IncompatibleModule = Rule{
	ID: "incompatible-module", Severity: Error, Repair: ByHand,
	Summary: "A module's new version does not fit the block that calls it.",
	all:     incompatibleModule,
}

func incompatibleModule(in Input) (findings []Finding) {
	for _, broken := range in.BrokenCalls {
		call := broken.Call
		name := "module." + call.Name()
		release := change.ModuleSource(call.Origin).Short() + " " + cmp.Or(call.Version, "with no ref")
		for _, misfit := range broken.Misfits {
			f := Finding{Roots: []string{broken.Dir}, Pos: misfit.Pos, Subject: fmt.Sprint(name, " ", misfit.Kind, " ", misfit.Name)}
			step, remedy := "validate", ""
			switch misfit.Kind {
			case module.UnknownVariable:
				f.Message, remedy = fmt.Sprintf("%s passes %q, and %s has no such variable", name, misfit.Name, release), "remove or rename the argument"
			case module.MissingVariable:
				f.Message, remedy = fmt.Sprintf("%s does not pass %q, which %s requires", name, misfit.Name, release), "add the argument"
			case module.UnknownOutput:
				f.Message, remedy = fmt.Sprintf("%s.%s is used here, and %s has no such output", name, misfit.Name, release), "use another output"
				step = "validate or plan"
			}
			f.Details = []string{step + " fails; " + remedy + ", or stay on " + cmp.Or(broken.From, "the old source")}
			if call.CallPos != misfit.Pos {
				f.Related = []Related{{Pos: call.CallPos, Message: "moves the module"}}
			}
			findings = append(findings, f.failing(Validate))
		}
	}
	return findings
}
