package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// IgnoredLock is the rule ignored-lock.
var IgnoredLock = Rule{
	ID: "ignored-lock", Severity: Error, Repair: ByHand,
	Summary: "A git ignore rule keeps locks out of the repository.",
	all:     ignoredLock,
}

// ignoredLock gives one finding for each ignore rule. Where a rule keeps some
// locks out and others are tracked all the same, only the former are reported.
func ignoredLock(r Input) []Finding {
	var keptOut, tracked []Finding
	harmful := map[syntax.Pos]bool{}
	for _, group := range r.Locks {
		for root := range group.CountedRoots() {
			switch {
			case root.Ignored == nil:
			case root.KeptOut() && (root.HasLock || group.WantsLock()):
				f := lockKeptOut(root).failing(ReadOnlyInit)
				if f.Severity == Off && r.hadNoUsableLock(root.Path) {
					// The new rule breaks nothing yet.
					f.Severity = Warning
				}
				keptOut = append(keptOut, f)
				harmful[root.Ignored.Pos] = true
			case root.Ignored.Tracked && !root.Ignored.Personal:
				tracked = append(tracked, lockTrackedAnyway(root))
			}
		}
	}
	for _, f := range tracked {
		if !harmful[f.Pos] {
			keptOut = append(keptOut, f)
		}
	}
	return keptOut
}

// hadNoUsableLock reports whether a root lacked a valid lock at the base, though no ignore rule kept one out.
func (r Input) hadNoUsableLock(dir string) bool {
	if r.Base == nil {
		return false
	}
	was := r.Base.Inventory[dir]
	wasKeptOut := was.Root != nil && was.Root.KeptOut()
	return (was.WantsLock || was.LockUnclear) && !wasKeptOut
}

func lockKeptOut(root survey.Root) Finding {
	rule := root.Ignored
	f := Finding{
		Severity: limitFor(root), Roots: []string{root.Path}, Pos: rule.Pos,
		Message: fmt.Sprintf("the ignore rule %q keeps locks out of git", rule.Pattern),
		Details: []string{"so every checkout selects the newest versions; remove it, or add `!.terraform.lock.hcl` below it, then run `lock-guard fix`"},
	}
	if rule.Personal {
		f.Pos = syntax.Pos{}
		f.Message = fmt.Sprintf("your own ignore rule %q, at %s, keeps locks out of git", rule.Pattern, rule.Pos)
	}
	return f
}

func lockTrackedAnyway(root survey.Root) Finding {
	return Finding{
		Severity: Notice, Roots: []string{root.Path}, Pos: root.Ignored.Pos, Subject: "tracked", Effect: Effect{Identity: []string{""}},
		Message: fmt.Sprintf("the ignore rule %q matches locks that git tracks all the same", root.Ignored.Pattern),
		Details: []string{"the lock of the next new root will be left out; remove the rule"},
	}
}
