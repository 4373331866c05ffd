package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// sumEdit is the repair of the sum file, while it is being planned.
type sumEdit struct {
	version sumfile.Version
	// lines and steps are kept by masked key. steps says what happens to each line, and fileSteps to the file.
	lines     map[sumfile.Key]sumfile.Entry
	steps     map[sumfile.Key]string
	fileSteps []string
}

// set keeps the line's mark, which a root that is not checked may need.
func (e *sumEdit) set(key sumfile.Key, content sumfile.Content, step string) {
	masked := key.Masked()
	e.lines[masked] = sumfile.Entry{Key: key, Content: content, Calls: e.lines[masked].Calls}
	e.steps[masked] = key.String() + ": " + step
}

func (e *sumEdit) drop(line sumfile.Entry, step string) {
	delete(e.lines, line.Key.Masked())
	e.steps[line.Key.Masked()] = line.Name() + ": " + step
}

// editSums returns the repaired sum file, if anything is repaired.
func (p Planner) editSums(facts survey.Facts) (Change, bool) {
	sums := facts.Sums
	e := &sumEdit{lines: map[sumfile.Key]sumfile.Entry{}, steps: map[sumfile.Key]string{}}
	switch {
	case !sums.Readable():
		return Change{}, false
	case sums.Exists:
		if len(sums.Problems) > 0 && p.may(permit.Edit{Act: permit.Rewrite, Module: sumfile.Name}) {
			e.fileSteps = []string{"repaired the file: " + sums.Problems[0].Message}
		}
	case p.BaseSums.Enforced() && p.may(permit.Edit{Act: permit.RestoreSums}):
		sums.File, e.fileSteps = p.BaseSums.File, []string{"restored from the base"}
	case p.may(permit.Edit{Act: permit.CreateSums}):
		e.fileSteps = []string{"locks the modules from now on"}
	default:
		return Change{}, false
	}
	e.version = cmp.Or(sums.Version, sumfile.Newest)
	for _, line := range sums.Entries {
		e.lines[line.Key.Masked()] = line
	}
	for i := range facts.Locks {
		group := &facts.Locks[i]
		for _, root := range group.Roots {
			for pkg := range root.Packages() {
				add := permit.Edit{Act: permit.LockModule, Root: root.Path, Module: pkg.Key.String()}
				if !facts.Sums.Exists {
					// Without the file, there is no finding to call for the line.
					add = permit.Edit{Act: permit.LockModule}
				}
				p.editLine(e, sums, pkg, add, group)
			}
		}
	}
	p.dropUnused(e, facts)
	if e.version < sumfile.Newest && p.may(permit.Edit{Act: permit.ConvertSums}) {
		e.migrate(facts.VerifiedLines())
	}
	p.markCallers(e, facts)
	return e.change(facts.Sums, sums.Style)
}

// markCallers marks the line of each package that calls another: a line that is written anyway, or one whose mark a finding calls for.
func (p Planner) markCallers(e *sumEdit, facts survey.Facts) {
	if e.version == sumfile.Version1 {
		return
	}
	for root, pkg := range facts.Packages() {
		if !pkg.Calls {
			continue
		}
		key := pkg.Key.Masked()
		line, found := e.lines[key]
		// Only a line that comes from the file has a number.
		isNew := line.Line == 0
		if !found || line.Calls || !isNew && !p.may(permit.Edit{Act: permit.LockModule, Root: root.Path, Module: pkg.Key.String()}) {
			continue
		}
		if !isNew {
			e.steps[key] = line.Name() + ": marked, as it calls other modules"
		}
		line.Calls = true
		e.lines[key] = line
	}
}

// editLine replaces a package's line only if that is accepted. A line that is lacking comes back from the base, or else is new.
func (p Planner) editLine(e *sumEdit, sums survey.Sums, pkg survey.Package, add permit.Edit, group *survey.LockGroup) {
	old, changed := sums.Contradicted(pkg)
	accepted := changed && p.may(permit.Edit{Act: permit.ReplaceSum, Line: old.Key})
	isMissing := sums.Lacks(pkg) && p.may(add)
	// Only what a host serves is locked.
	if pkg.InstalledIn != "" || !accepted && !isMissing {
		return
	}
	dropped, wasLocked := p.BaseSums.Find(pkg.Key)
	if p.BaseSums.Exists {
		// A line comes back whoever uses it, but a new one is an edit for its group. A new file needs all of its lines.
		add.Group = group
	}
	_, planned := e.lines[pkg.Key.Masked()]
	switch {
	case planned && !accepted && pkg.Key == pkg.Key.Masked():
		// Another call has locked it, and may have spelt it out.
	case accepted && pkg.Ref == module.RefBranch:
		e.drop(old, "dropped, as it is now a branch")
	case accepted:
		e.set(pkg.Key, pkg.Content, "accepted "+pkg.Content.In(e.version).Spelt()+" in place of "+old.Spelt())
	case wasLocked:
		e.lines[pkg.Key.Masked()] = dropped
		e.set(pkg.Key, dropped.Content, "locked, as at the base")
	case pkg.IsCurrent() && p.may(add):
		e.set(pkg.Key, pkg.Content, "locked")
	}
}

func (p Planner) dropUnused(e *sumEdit, facts survey.Facts) {
	inUse := sync.OnceValue(facts.KeysInUse)
	for key, line := range e.lines {
		if p.may(permit.Edit{Act: permit.DropSums, Line: key}) && !inUse()[key] {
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
