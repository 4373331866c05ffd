package plan

import (
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// SumPolicy says what fix may do to the sum file, besides adding the lines that it lacks.
type SumPolicy struct {
	// Create lets it write the file where there is none.
	Create bool
	// DropUnused says that the facts hold every package of the repository, so that no other line is in use.
	DropUnused bool
	// Accept holds the lines that may be replaced.
	Accept map[sumfile.Key]bool
}

// sumEdit is the repair of the sum file, while it is being planned.
type sumEdit struct {
	lines map[sumfile.Key]sumfile.Sum
	// steps holds what happens to each line, and under the zero Key to the file.
	steps map[sumfile.Key]string
}

// editSums returns the repaired sum file, if anything is repaired.
func (p Planner) editSums(facts survey.Facts, found findings) (Change, bool) {
	sums, base := facts.Sums, survey.Sums{}
	if p.Base != nil {
		base = p.Base.Sums
	}
	e := sumEdit{lines: map[sumfile.Key]sumfile.Sum{}, steps: map[sumfile.Key]string{}}
	switch {
	case !sums.Readable() || p.Frozen[sums.Path]:
		return Change{}, false
	case sums.Exists:
		if len(sums.Problems) > 0 && !p.Narrow && found[rules.Key{Rule: rules.InvalidLock.ID, Subject: sumfile.Name}] {
			e.steps[sumfile.Key{}] = "repaired the file: " + sums.Problems[0].Message
		}
	case !p.Sums.Create || p.Narrow || p.HashesOnly:
		return Change{}, false
	case base.Enforced():
		sums.File, e.steps[sumfile.Key{}] = base.File, "restored from the base"
	case p.Base != nil:
		// A change sees only some roots, and the file would fail all the others.
		return Change{}, false
	default:
		e.steps[sumfile.Key{}] = "locks the modules from now on"
	}
	for _, line := range sums.Entries {
		e.lines[line.Key] = line.Sum
	}
	for _, group := range facts.Locks {
		for _, root := range group.Roots {
			for pkg := range root.Packages() {
				key := rules.Key{Rule: rules.UnlockedModule.ID, Root: root.Path, Subject: pkg.Key.String()}
				wanted := !facts.Sums.Exists || found[key] && (p.New == nil || p.New[key])
				p.editLine(e, sums, base, pkg, wanted && !p.Narrow && !p.HashesOnly, !group.Untouched || !base.Exists)
			}
		}
	}
	if p.Sums.DropUnused && !p.Narrow && !p.HashesOnly {
		e.dropUnused(facts.KeysInUse())
	}
	return e.change(facts.Sums, sums.Style)
}

// editLine replaces a package's line only if that is accepted. A line that is wanted comes back from the base, or else is new.
func (p Planner) editLine(e sumEdit, sums, base survey.Sums, pkg survey.Package, wanted, mayAdd bool) {
	old, changed := sums.Contradicted(pkg)
	dropped, wasLocked := base.Find(pkg.Key)
	switch {
	case pkg.InstalledIn != "":
		// Only what a host serves is locked.
	case changed && p.Sums.Accept[old.Key] && old.Key == pkg.TagKey:
		delete(e.lines, old.Key)
		e.steps[old.Key] = "dropped, as it is now a branch"
	case changed && p.Sums.Accept[old.Key]:
		e.lines[old.Key], e.steps[old.Key] = pkg.Sum, "accepted "+string(pkg.Sum)+" in place of "+string(old.Sum)
	case !wanted || !sums.Lacks(pkg):
	case wasLocked:
		e.lines[pkg.Key], e.steps[pkg.Key] = dropped.Sum, "locked, as at the base"
	case mayAdd && pkg.CurrentSum() != "":
		e.lines[pkg.Key], e.steps[pkg.Key] = pkg.Sum, "locked"
	}
}

func (e sumEdit) dropUnused(inUse map[sumfile.Key]bool) {
	for key := range e.lines {
		if !inUse[key] {
			delete(e.lines, key)
			e.steps[key] = "dropped, as no root uses it"
		}
	}
}

func (e sumEdit) change(before survey.Sums, style sumfile.Style) (Change, bool) {
	change := Change{Path: before.Path, Before: before.Content}
	for _, key := range slices.SortedFunc(maps.Keys(e.steps), sumfile.Key.Compare) {
		if key.IsZero() {
			change.Steps = append(change.Steps, e.steps[key])
		} else {
			change.Steps = append(change.Steps, key.String()+": "+e.steps[key])
		}
	}
	var entries []sumfile.Entry
	for key, sum := range e.lines {
		entries = append(entries, sumfile.Entry{Key: key, Sum: sum})
	}
	change.After = sumfile.Format(entries, style)
	return change, len(change.Steps) > 0
}
