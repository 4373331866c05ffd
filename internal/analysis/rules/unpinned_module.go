package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// UnpinnedModule is the rule unpinned-module.
var UnpinnedModule = Rule{
	ID: "unpinned-module", Severity: Notice, Repair: ByPinModules, Act: permit.ConstrainModule,
	Summary: "A module call can take new content with no commit.",
	Kind:    Lack,
	root:    unpinnedModule,
}

// unpinnedModule gives one finding for a line of the repository: on its own call, or else on the nearest one that it leads to.
func unpinnedModule(root survey.Root) (findings []Finding) {
	var seen map[syntax.Pos]bool
	for _, call := range root.Tree.Remotes {
		if !call.Ref.Floats() || seen[call.Pos] {
			continue
		}
		if seen == nil {
			seen = map[syntax.Pos]bool{}
		}
		seen[call.Pos] = true
		source := change.ModuleSource(call.Origin)
		how, remedy := floating(call)
		f := Finding{Roots: []string{root.Path}, Pos: call.CallPos, Subject: source.String(), Message: fmt.Sprintf("the module %s %s", source.Short(), how), Details: []string{remedy}}
		if !call.InRepository {
			f.Pos, f.Message = call.Pos, fmt.Sprintf("this brings in the module %s, which %s", source.Short(), how)
			f.Details = []string{"a remote module makes that call, so only its authors can pin it"}
		}
		f.Common = Common{"module calls can take new content with no commit", f.Details[0]}
		findings = append(findings, f)
	}
	return findings
}

func floating(call module.Remote) (how, remedy string) {
	const byHand, byFix = "give it a tag or a commit in ?ref=", "`lock-guard fix --pin-modules` writes the version that it resolves to today"
	switch {
	case call.Ref == module.RefNone:
		return "has no ref, and so follows the default branch", byHand
	case call.Ref == module.RefBranch:
		return fmt.Sprintf("follows the branch %q", call.Version), byHand
	case call.Constraint == "":
		return "takes any version", byFix
	}
	return fmt.Sprintf("takes any version that fits %q", call.Constraint), byFix
}
