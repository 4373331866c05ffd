package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// uncheckedModules gives unchecked one finding for each host whose packages could not be held against the sum file.
func uncheckedModules(r run) (findings []Finding) {
	type failure struct {
		cause    string
		roots    []string
		packages map[module.Origin]bool
	}
	byHost := map[string]*failure{}
	for root, pkg := range r.Packages() {
		if !pkg.Unverified() {
			continue
		}
		if part, kept := r.apply(Finding{Roots: []string{root.Path}}); kept {
			failed := cmp.Or(byHost[pkg.Origin.Host], &failure{cause: pkg.NoSum, packages: map[module.Origin]bool{}})
			byHost[pkg.Origin.Host], failed.roots, failed.packages[pkg.Origin] = failed, append(failed.roots, part.Roots...), true
		}
	}
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		failed := byHost[host]
		what := english.Plural(len(failed.packages), "module package", "") + " of " + host
		for origin := range failed.packages {
			if len(failed.packages) == 1 {
				what = "the module " + change.ModuleSource(origin).Short()
			}
		}
		f := Finding{Roots: failed.roots, Subject: "modules of " + host, Message: fmt.Sprintf("%s could not be held against %s", what, sumfile.Name)}
		if r.Offline {
			f.Severity, f.Details = Notice, []string{"offline, only a commit's content is certain; after init, `lock-guard check --installed` needs no network"}
		} else {
			f.Message += ": " + failed.cause
		}
		findings = append(findings, f)
	}
	return findings
}

// uncheckedInstallations reports the roots whose installed modules were not all read. One where init has not run cannot be
// planned, and is only a notice, unless that is so of every root that calls a module: then nothing was checked.
func uncheckedInstallations(r run) (findings []Finding) {
	checked := false
	for _, group := range r.Locks {
		for _, root := range group.Roots {
			if root.Installed == nil {
				continue
			}
			checked = checked || len(root.Tree.Remotes) > 0 && !root.Installed.NotInitialised
			if root.Installed.Gap != "" {
				findings = append(findings, Finding{Roots: []string{root.Path}, Subject: "installed", Message: root.Installed.Gap})
			}
		}
	}
	for i := range findings {
		if checked {
			findings[i].Severity = Notice
		}
	}
	return findings
}
