package rules

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// LoosenedPolicy is the rule loosened-policy.
var LoosenedPolicy = Rule{
	ID: "loosened-policy", Severity: Warning, Repair: ByHand,
	Summary: "A change hides or lowers findings in the configuration file, or unlocks a module.",
	Kind:    Alarm, OnChange: true,
	all: loosenedPolicy,
}

func loosenedPolicy(r Input) (findings []Finding) {
	if len(r.Base.Loosened) > 0 {
		findings = append(findings, Finding{
			Pos: syntax.Pos{File: r.Base.SettingsFile}, Message: "this change loosens the policy that it is checked by",
			Details: append(slices.Clone(r.Base.Loosened), "review that as you would a change to a workflow"),
		})
	}
	if ways := loosenedSums(r); len(ways) > 0 {
		findings = append(findings, Finding{
			Pos: r.Sums.At(0), Subject: sumfile.Name, Message: "this change lets modules take other content than the base locks",
			Details: append(ways, "find out what changed in each package, and review that"),
		})
	}
	return findings
}

func loosenedSums(r Input) (ways []string) {
	switch base := r.Base.Sums; {
	case !base.Exists || !r.Sums.Readable() || bytes.Equal(base.Content, r.Sums.Content) && r.Sums.Exists:
		return nil
	case !r.Sums.Exists:
		return []string{"it deletes " + sumfile.Name}
	}
	if r.Sums.Version < r.Base.Sums.Version && len(r.Base.Sums.Entries) > 0 {
		ways = append(ways, "it takes "+sumfile.Name+" back to format 1, which covers less of each package")
	}
	inUse := r.KeysInUse()
	for _, was := range r.Base.Sums.Entries {
		is, found := r.Sums.Find(was.Key)
		if found && was.Calls && !is.Calls && !is.Partial {
			ways = append(ways, fmt.Sprintf("line %d no longer says that %s calls other modules", is.Line, was.Name()))
		}
		switch {
		case !inUse[was.Key.Masked()]:
		case !found:
			ways = append(ways, fmt.Sprintf("it drops the line of %s, which is still in use", was.Name()))
		case !is.Agrees(was):
			ways = append(ways, fmt.Sprintf("it replaces the hash of %s on line %d", was.Name(), is.Line))
		}
	}
	for root, pkg := range r.Packages() {
		is, _ := r.Sums.Find(pkg.Key)
		for _, call := range r.Base.Inventory[root.Path].Modules {
			was, found := r.Base.Sums.Find(call.Key)
			respelt := call.Origin == pkg.Origin && call.Key != pkg.Key
			if found && respelt && is.Sum != "" && !is.Agrees(was) {
				ways = append(ways, fmt.Sprintf("it locks other content for %s under a new spelling, on line %d", was.Name(), is.Line))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ways)))
}
