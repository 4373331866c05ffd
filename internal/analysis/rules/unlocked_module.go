package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/tf/sumfile"
)

// UnlockedModule is the rule unlocked-module.
var UnlockedModule = Rule{
	ID: "unlocked-module", Severity: Error, Repair: ByFix,
	Summary:           "The sum file has no line for a module's package.",
	NeedsReadableRoot: true,
	all:               unlockedModule,
}

func unlockedModule(r run) (findings []Finding) {
	if !r.Sums.Enforced() {
		return nil
	}
	for root, pkg := range r.Packages() {
		if !r.Sums.Lacks(pkg) {
			continue
		}
		f := packageFinding(root, pkg, pkg.Key)
		// What is installed is about to be planned, however long it has lacked a line.
		f.Severity, f.alwaysNew = limitFor(*root), pkg.InstalledIn != ""
		f.Message = fmt.Sprintf("the module %s has no line in %s", pkg.Key, sumfile.Name)
		f.Details = append(f.Details, "nothing would show if its content changed")
		if pkg.Ref.Floats() || pkg.InstalledIn != "" {
			f.Details = append(f.Details, "a range takes each new version with no commit; review this one and lock it with `lock-guard fix`, or pin the call")
		}
		findings = append(findings, f)
	}
	return findings
}
