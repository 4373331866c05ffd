package rules

import "path"

// InvalidConfig is the rule invalid-config.
var InvalidConfig = Rule{
	ID: "invalid-config", Severity: Error, Repair: ByHand,
	Summary: "The engine would refuse the configuration.",
	all:     invalidConfig,
}

// invalidConfig gives an error only where something shows that an engine is run. Any other
// folder may be a template or a snippet, which was never meant to be initialised as it is.
func invalidConfig(r Input) (findings []Finding) {
	for _, group := range r.Locks {
		for _, root := range group.Roots {
			for _, problem := range root.Tree.Problems {
				f := Finding{
					Roots: []string{root.Path}, Pos: problem.Pos, Message: problem.Message, Details: lines(problem.Hint),
					Subject: problem.Pos.File + " " + withoutNumbers(problem.Message),
				}
				f.Effect.Identity = root.IdentityOf(problem)
				if len(root.Tree.UnreadAt(problem.Pos)) == 0 {
					f.Effect.Identity[0] += " in " + path.Base(problem.Pos.File)
				}
				if root.Probable || root.Presumed {
					f.Severity = Notice
				}
				findings = append(findings, f.failing(Init))
			}
		}
	}
	return findings
}
