package rules

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// ChangedModule is the rule changed-module.
var ChangedModule = Rule{
	ID: "changed-module", Severity: Error, Repair: ByHand,
	Summary: "A locked version of a module now has other content.",
	Kind:    Alarm,
	all:     changedModule,
}

func changedModule(r Input) (findings []Finding) {
	if !r.Sums.Guards() {
		return nil
	}
	for root, pkg := range r.Packages() {
		line, changed := r.Sums.Contradicted(pkg)
		if !changed {
			continue
		}
		key := cmp.Or(pkg.Key, pkg.TagKey)
		f := packageFinding(root, pkg, key)
		f.Effect.Lasting = true
		f.Related = []Related{{Pos: r.Sums.At(line.Line), Message: "locks " + line.Spelt()}}
		if line.Line == 0 {
			f.Related[0].Message = "locked " + line.Spelt() + " before this change"
		}
		accept := fmt.Sprintf("find out why; if the new content is right, run `lock-guard fix --accept-module %s`", safetext.ShellWord(AcceptName(key)))
		switch {
		case pkg.Ref == module.RefBranch:
			f.Message = fmt.Sprintf("the module %s was locked as a tag, and is now a branch", key)
			f.Details = append(f.Details, "a branch can change at any time", accept)
		case pkg.InstalledIn != "":
			f.Message = fmt.Sprintf("the installed module %s does not have the locked content", key)
			f.Details = append(f.Details, fmt.Sprintf("%s is %s", pkg.InstalledIn, pkg.Spelt()),
				"do not plan with it; a module that writes into its own folder looks the same, so delete the installed modules, and check again right after init")
		default:
			f.Message = fmt.Sprintf("the module %s no longer has the locked content", key)
			f.Details = append(f.Details, whatIsServed(line, pkg.Content), "the next init takes that with no commit; "+accept)
		}
		findings = append(findings, f)
	}
	return findings
}

func whatIsServed(line sumfile.Entry, served sumfile.Content) string {
	switch {
	case line.Sum != served.Sum:
		return "its host now serves " + string(served.Sum)
	case line.Dir != served.Dir:
		return fmt.Sprintf("its registry now gives the folder %q of the package, and no longer %q", path.Clean(served.Dir), path.Clean(line.Dir))
	}
	return "a file that it can load has changed in a folder, or under a name, that starts with a dot"
}

// AcceptName is the name by which accept-module takes one line of the sum file. A comma would end an item of that list.
func AcceptName(key sumfile.Key) string {
	return strings.ReplaceAll(strings.TrimSuffix(key.Source+"@"+key.Version, "@"), ",", "%2C")
}

// packageFinding starts a finding on the line that brings a package in.
func packageFinding(root *survey.Root, pkg survey.Package, key sumfile.Key) Finding {
	f := Finding{Roots: []string{root.Path}, Pos: pkg.Pos, Version: module.Origin{Version: key.Version}.ParsedVersion(), Subject: key.String()}
	if len(pkg.Names) > 1 {
		f.Details = []string{calledAs(pkg.Names)}
	}
	return f
}

func calledAs(names []string) string { return "called as module." + strings.Join(names, ".module.") }
