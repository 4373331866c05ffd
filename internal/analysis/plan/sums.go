package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// SumPolicy says what fix may do to the sum file, besides adding the lines that it lacks.
type SumPolicy struct {
	// Create lets it write the file where there is none.
	Create bool
	// DropUnused says that the facts hold every package of the repository, so that no other line is in use.
	DropUnused bool
	// Migrate lets it rewrite a file of an older format, if every line is verified.
	Migrate bool
	// Accept holds the masked keys of the lines that may be replaced.
	Accept map[sumfile.Key]bool
	// Base is the file before the change. It is nil for a full run.
	Base *survey.Sums
}

// MayMigrate reports whether a plan rewrites an older sum file once its lines are verified.
func (p Planner) MayMigrate() bool { return p.Sums.Migrate && !p.Narrow && !p.HashesOnly }

// sumEdit is the repair of the sum file, while it is being planned.
type sumEdit struct {
	version sumfile.Version
	// lines and steps are kept by masked key. steps says what happens to each line, and fileSteps to the file.
	lines     map[sumfile.Key]sumfile.Entry
	steps     map[sumfile.Key]string
	fileSteps []string
}

func (e *sumEdit) set(key sumfile.Key, content sumfile.Content, step string) {
	e.lines[key.Masked()], e.steps[key.Masked()] = sumfile.Entry{Key: key, Content: content}, key.String()+": "+step
}

func (e *sumEdit) drop(line sumfile.Entry, step string) {
	delete(e.lines, line.Key.Masked())
	e.steps[line.Key.Masked()] = line.Name() + ": " + step
}

// editSums returns the repaired sum file, if anything is repaired.
func (p Planner) editSums(facts survey.Facts, found findings) (Change, bool) {
	sums, base := facts.Sums, survey.Sums{}
	if p.Sums.Base != nil {
		base = *p.Sums.Base
	}
	e := &sumEdit{lines: map[sumfile.Key]sumfile.Entry{}, steps: map[sumfile.Key]string{}}
	switch {
	case !sums.Readable():
		return Change{}, false
	case sums.Exists:
		if len(sums.Problems) > 0 && !p.Narrow && found[rules.Key{Rule: rules.InvalidLock.ID, Subject: sumfile.Name}] {
			e.fileSteps = []string{"repaired the file: " + sums.Problems[0].Message}
		}
	case !p.Sums.Create || p.Narrow || p.HashesOnly:
		return Change{}, false
	case base.Enforced():
		sums.File, e.fileSteps = base.File, []string{"restored from the base"}
	case p.Sums.Base != nil:
		// A change sees only some roots, and the file would fail all the others.
		return Change{}, false
	default:
		e.fileSteps = []string{"locks the modules from now on"}
	}
	e.version = cmp.Or(sums.Version, sumfile.Newest)
	for _, line := range sums.Entries {
		e.lines[line.Key.Masked()] = line
	}
	for _, group := range facts.Locks {
		for _, root := range group.Roots {
			for pkg := range root.Packages() {
				key := rules.Key{Rule: rules.UnlockedModule.ID, Root: root.Path, Subject: pkg.Key.String()}
				isLacking := found[key] && (p.Old == survey.MendOld || p.New[key])
				wanted := isLacking || !facts.Sums.Exists && root.Role == discover.IsRoot
				p.editLine(e, sums, base, pkg, wanted && !p.Narrow && !p.HashesOnly, !group.Untouched || !base.Exists)
			}
		}
	}
	if p.Sums.DropUnused && !p.Narrow && !p.HashesOnly {
		e.dropUnused(facts.KeysInUse())
	}
	if p.MayMigrate() && e.version < sumfile.Newest {
		e.migrate(facts.VerifiedLines())
	}
	return e.change(facts.Sums, sums.Style)
}

// editLine replaces a package's line only if that is accepted. A line that is wanted comes back from the base, or else is new.
func (p Planner) editLine(e *sumEdit, sums, base survey.Sums, pkg survey.Package, wanted, mayAdd bool) {
	old, changed := sums.Contradicted(pkg)
	accepted := changed && p.Sums.Accept[old.Key.Masked()]
	isMissing := wanted && sums.Lacks(pkg)
	// Only what a host serves is locked.
	if pkg.InstalledIn != "" || !accepted && !isMissing {
		return
	}
	dropped, wasLocked := base.Find(pkg.Key)
	_, planned := e.lines[pkg.Key.Masked()]
	switch {
	case planned && !accepted && pkg.Key == pkg.Key.Masked():
		// Another call has locked it, and may have spelt it out.
	case accepted && pkg.Ref == module.RefBranch:
		e.drop(old, "dropped, as it is now a branch")
	case accepted:
		e.set(pkg.Key, pkg.Content, "accepted "+pkg.Content.In(e.version).Spelt()+" in place of "+old.Spelt())
	case wasLocked:
		e.set(pkg.Key, dropped.Content, "locked, as at the base")
	case mayAdd && pkg.IsCurrent():
		e.set(pkg.Key, pkg.Content, "locked")
	}
}

func (e *sumEdit) dropUnused(inUse map[sumfile.Key]bool) {
	for key, line := range e.lines {
		if !inUse[key] {
			e.drop(line, "dropped, as no root uses it")
		}
	}
}

// migrate rewrites the file in the newest format, unless one of its old lines is not verified.
// That line would then claim more than anyone has seen.
func (e *sumEdit) migrate(verified map[sumfile.Key]survey.Package) {
	for _, line := range e.lines {
		if _, found := verified[line.Key]; line.Partial && !found {
			return
		}
	}
	for key, line := range e.lines {
		if !line.Partial {
			continue
		}
		pkg := verified[line.Key]
		e.lines[key] = sumfile.Entry{Key: pkg.Key, Content: pkg.Content}
		if pkg.Key == key && line.Key != key {
			e.steps[key] = key.String() + ": masked its path; if that holds a token, revoke it, since git's history still has it"
		}
	}
	e.version = sumfile.Newest
	e.fileSteps = append(e.fileSteps, fmt.Sprintf("verified each line, and rewrote the file in format %d", e.version))
}

func (e *sumEdit) change(before survey.Sums, style sumfile.Style) (Change, bool) {
	steps := slices.Concat(e.fileSteps, slices.Sorted(maps.Values(e.steps)))
	after := sumfile.Format(e.version, slices.Collect(maps.Values(e.lines)), style)
	return Change{Path: before.Path, Before: before.Content, After: after, Steps: steps}, len(steps) > 0
}
