package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
)

// UntestedVersion is the rule untested-version.
var UntestedVersion = Rule{
	ID: "untested-version", Severity: Error, Repair: ByHand,
	Summary: "A root locks a higher version than the root that it follows.",
	all:     untestedVersion,
}

// untestedVersion also looks at an unaffected root if the one that it follows is checked, since that may have gone down.
func untestedVersion(r Input) (findings []Finding) {
	var all, checked map[string]*survey.LockGroup
	for i, group := range slices.Concat(r.Locks, r.Unaffected) {
		for _, root := range group.Roots {
			if root.Follows.Dir == "" {
				continue
			}
			if all == nil {
				all, checked = survey.LocksByRoot(r.Locks, r.Followed), survey.LocksByRoot(r.Locks)
			}
			if followed := all[root.Follows.Dir]; followed != nil && (i < len(r.Locks) || checked[root.Follows.Dir] != nil) {
				findings = append(findings, aheadOf(root, group.Lock, followed.Lock)...)
			}
		}
	}
	return findings
}

func aheadOf(root survey.Root, lock, followed survey.Lock) (findings []Finding) {
	for _, entry := range lock.Entries {
		tested := followed.VersionOf(entry.Address)
		if tested.IsZero() || entry.Version.Compare(tested) <= 0 {
			continue
		}
		back := "lock-guard set " + safetext.ShellWord(entry.Address.Short()) + " --versions-from " + safetext.ShellPath(root.Follows.Dir) + " " + safetext.ShellPath(root.Path)
		findings = append(findings, Finding{
			Roots: []string{root.Path}, Pos: lock.At(entry.Line), Provider: entry.Address, Version: entry.Version, Subject: entry.Version.String(),
			Message: fmt.Sprintf("%s is locked here, but %s has only %s", entry.Release(), root.Follows.Dir, tested),
			Common:  Common{Many: "entries are ahead of the root that theirs follows"},
			Related: []Related{{Pos: root.Follows.Pos, Message: "says which root this one follows; `" + back + "` takes its versions"}},
			Details: []string{"move the followed root first, or go back to its version"},
		})
	}
	return findings
}
