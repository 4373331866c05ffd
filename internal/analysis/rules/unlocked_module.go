package rules

import (
	"cmp"
	"fmt"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// UnlockedModule is the rule unlocked-module.
var UnlockedModule = Rule{
	ID: "unlocked-module", Severity: Error, Repair: ByFix, Act: permit.LockModule,
	Summary: "The sum file has no line for a module's package, or one that misses what is loaded.",
	Kind:    Lack,
	all:     unlockedModule,
}

func unlockedModule(r Input) (findings []Finding) {
	if !r.Sums.Enforced() {
		return nil
	}
	for root, pkg := range r.Packages() {
		if line, partly := r.Sums.CoversPartly(pkg); partly {
			findings = append(findings, partlyLocked(root, pkg, r.Sums.At(line.Line)))
		}
		if line, lacksMark := r.Sums.LacksMark(pkg); lacksMark {
			findings = append(findings, unmarked(root, pkg, r.Sums.At(line.Line)))
		}
		if !r.Sums.Lacks(pkg) {
			continue
		}
		f := packageFinding(root, pkg, pkg.Key)
		// What is installed is about to be planned, however long it has lacked a line.
		f.Severity, f.Effect.Lasting = limitFor(*root), pkg.InstalledIn != ""
		f.Effect.Trust = NoHashes
		f.Message = fmt.Sprintf("the module %s has no line in %s", pkg.Key, sumfile.Name)
		f.Details = append(f.Details, "nothing would show if its content changed")
		if pkg.Ref.Floats() || pkg.InstalledIn != "" {
			f.Details = append(f.Details, "a range takes each new version with no commit; review this one and lock it with `lock-guard fix`, or pin the call")
		}
		findings = append(findings, f)
	}
	return findings
}

func partlyLocked(root *survey.Root, pkg survey.Package, line syntax.Pos) Finding {
	f := packageFinding(root, pkg, pkg.Key)
	f.Severity, f.Subject = cmp.Or(limitFor(*root), Warning), "part of "+f.Subject
	f.Message = fmt.Sprintf("the module %s loads %s, which its line does not cover", pkg.Key, pkg.DotFile)
	if pkg.DotFile == "" {
		f.Message = fmt.Sprintf("the module %s is the folder %s of its package, which its line does not record", pkg.Key, pkg.Dir)
	}
	f.Related = []Related{{Pos: line, Message: "this line is of format 1"}}
	f.Details = append(f.Details, "nothing would show if that changed; `lock-guard fix`, over the whole repository and without since, verifies each line and rewrites the file in format 2")
	return f
}

func unmarked(root *survey.Root, pkg survey.Package, line syntax.Pos) Finding {
	f := packageFinding(root, pkg, pkg.Key)
	f.Severity = limitFor(*root)
	f.Message = fmt.Sprintf("the module %s calls other modules, which its line does not record", pkg.Key)
	f.Related = []Related{{Pos: line, Message: "this line should end in `calls`"}}
	f.Details = append(f.Details, "a change could drop their lines unseen")
	return f
}
