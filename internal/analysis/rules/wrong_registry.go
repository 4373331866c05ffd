package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// WrongRegistry is the rule wrong-registry.
var WrongRegistry = Rule{
	ID: "wrong-registry", Severity: Error, Repair: ByFix, Act: permit.Migrate,
	Summary: "The lock, or a provider's source, is for the other engine.",
	Kind:    Lack,
	lock:    wrongRegistry,
	all:     wrongEngine,
}

// wrongEngine finds what fix leaves alone, since only the user knows which side is right.
func wrongEngine(in Input) (findings []Finding) {
	for _, group := range in.Locks {
		for _, root := range group.Roots {
			for _, f := range slices.Concat(contradictedLock(root, group.Lock), reroutedProviders(root)) {
				f.Roots, f.Severity = []string{root.Path}, Warning
				if group.IsDoubtful() {
					f.Severity = Notice
				}
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// contradictedLock finds a lock that is the only sign of its engine.
func contradictedLock(root survey.Root, lock survey.Lock) []Finding {
	isOwn := func(e lockfile.Entry) bool { return e.Address.Host == root.Engine.DefaultHost() }
	first := slices.IndexFunc(lock.Entries, isOwn)
	if root.Basis != discover.ByLock || first < 0 {
		return nil
	}
	signs, other := root.Setup.Against(root.Engine), root.Engine.Other()
	if len(signs) == 0 {
		return nil
	}
	f := Finding{
		Pos: lock.At(lock.Entries[first].Line), Subject: "signs", Related: citePins(signs),
		Message: fmt.Sprintf("this lock is %s's, but %s names %s", root.Engine.Title(), signs[0].Pos.File, other.Title()),
		Details: []string{
			fmt.Sprintf("%s does not look on %s, so its read-only init fails", other.Command(), root.Engine.DefaultHost()),
			fmt.Sprintf("restore the lock, or move it: set engine to %s and run fix; if the root is for %s, set engine to %s", other, root.Engine.Title(), root.Engine),
		},
	}
	if signs[0].Place != toolchain.Workflow {
		f.Effect.Discord = LockAgainstSigns
	}
	return []Finding{f}
}

func reroutedProviders(root survey.Root) (findings []Finding) {
	for i := range root.Tree.Requirements {
		requirement := &root.Tree.Requirements[i]
		if root.Engine.Reroutes(requirement.Address) {
			findings = append(findings, Finding{
				Pos: requirement.Pos, Provider: requirement.Address, Subject: "host",
				Message: fmt.Sprintf("OpenTofu's read-only init fails on %s, which it also looks for on its own registry", requirement.Address),
				Details: append(origin(requirement), fmt.Sprintf("drop the host: source = %q", requirement.Address.Short())),
			}.failing(ReadOnlyInit))
		}
	}
	return findings
}

// wrongRegistry gives one finding for a lock, on its first misplaced entry.
func wrongRegistry(group *survey.LockGroup) []Finding {
	var names []string
	line := 0
	for _, need := range group.Needs {
		misplaced := group.Misplaced(need)
		if len(misplaced) > 0 {
			names, line = append(names, need.Address.Short()), cmp.Or(line, misplaced[0].Line)
		}
	}
	if len(names) == 0 {
		return nil
	}
	other := group.Engine.Other()
	message := fmt.Sprintf("this lock is %s's, but the root is for %s", other.Title(), group.Engine.Title())
	remedy := fmt.Sprintf("if the root is for %s after all, set engine to %s", other.Title(), other)
	switch {
	case !slices.ContainsFunc(group.Providers, group.Migrates):
		message = fmt.Sprintf("this lock also has %s's entries, but the root is for %s", other.Title(), group.Engine.Title())
		remedy = "a read-only init fails until those are dropped"
	case !group.CanChoose():
		remedy = "the entries can be moved once all modules can be read, or " + survey.AssumeCompleteHint
	}
	return []Finding{{
		Roots: group.Dirs, Pos: group.Lock.At(line), Message: message,
		Details: []string{
			fmt.Sprintf("it locks %s on %s, where %s does not look", strings.Join(names, ", "), other.DefaultHost(), group.Engine.Command()),
			remedy,
		},
		Effect: Effect{Fails: []Failure{{Step: ReadOnlyInit}}},
	}}
}

// keepHostAdvice is for a provider that the other engine's registry has, and this one's lacks. It is empty for any other.
func keepHostAdvice(s subject) string {
	old := s.Address.On(s.Group.Engine.Other().DefaultHost())
	if !s.Group.Migrates(s.Provider) || s.Group.Engine.Reroutes(old) {
		return ""
	}
	return fmt.Sprintf("to keep it where it is, spell out the host in each module that requires it: source = %q", old)
}
