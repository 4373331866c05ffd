package discover

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/terragrunt"
)

func (r *repository) readUnit(f *folder, request Request) *terragrunt.Unit {
	if request.Twin != nil {
		twin := request.Twin.folders.byPath[f.path]
		differs := func(name string) bool { return !request.Same(name) }
		isAlike := twin != nil && twin.generated == nil && twin.unitFile == f.unitFile && !differs(f.path)
		if isAlike && !slices.ContainsFunc(twin.unit.Reads, differs) && (twin.unit.SourceDir == "" || !differs(twin.unit.SourceDir)) {
			return twin.unit
		}
	}
	return new(r.units.Unit(f.unitFile))
}

// isUnit reports whether Terragrunt is run in the folder, rather than reading its file for other units.
func (f *folder) isUnit() bool {
	switch {
	case f.unit == nil:
		return false
	case f.generated != nil:
		return true
	case f.includedBy != "":
		return f.hasLock && f.unit.HasSource
	}
	// A file that does not parse may have a source, and must not go unreported.
	return f.unit.HasSource || len(f.unit.Root.Problems) > 0 || !f.hasUnitsBelow || len(f.configs) > 0 && f.hasLock
}

// byScaffold rules out a lockless template: its path, a source, or the line that does not parse, is yet to be filled in.
func (r *repository) byScaffold(f *folder) classification {
	const reason = "is a template, with {{ }} to fill in"
	switch {
	case f.generated != nil || f.hasLock:
		return classification{}
	case f.summary.Placeholders || templateAction.MatchString(f.path):
		return notRoot(reason)
	case !f.isUnit():
		return classification{}
	}
	root := f.unit.Root
	isBlank := func(problem syntax.Problem) bool {
		lines := strings.Split(string(r.content(problem.Pos.File)), "\n")
		return problem.Pos.Line > 0 && problem.Pos.Line <= len(lines) && templateAction.MatchString(lines[problem.Pos.Line-1])
	}
	if root.Source != nil && templateAction.MatchString(root.Source.Dir+root.Source.Remote.Text) || slices.ContainsFunc(root.Problems, isBlank) {
		return notRoot(reason)
	}
	return classification{}
}

func byTerragrunt(f *folder) classification {
	// A module may ship a terragrunt.hcl of its own, which the unit's replaces.
	if !f.isUnit() || f.sourceOf != "" && !f.unit.HasSource && !f.hasLock {
		return classification{}
	}
	reason := "has " + path.Base(f.unitFile)
	if name, isSample := f.isUnderSamples(); isSample && !f.hasLock && !f.named {
		return probablyRoot(reason + ", but no lock, and is under " + name)
	}
	if f.unit.NeedsStack && !f.hasLock && !f.named {
		return probablyRoot(reason + ", but no lock, and works only where a stack generates it")
	}
	return isRoot(reason)
}

// callFromTop matches a generated source that names a folder of the repository by its absolute path.
var callFromTop = regexp.MustCompile(`\bsource"?\s*[=:]\s*"` + module.Top + `/([^"]+)"`)

// generatedCalls returns the folders that a unit's generated files call from the repository's top.
func (f *folder) generatedCalls() (dirs []string) {
	if f.unit == nil {
		return nil
	}
	for _, generated := range f.unit.Root.Generated {
		for _, match := range callFromTop.FindAllSubmatch(generated.Content, -1) {
			dirs = append(dirs, path.Clean("./"+string(match[1])))
		}
	}
	return dirs
}

func (r *repository) relateUnit(f *folder) {
	if f.unit == nil {
		return
	}
	r.hasUnits = true
	r.recordUse(f, []string{f.unit.SourceDir}, func(used *folder) *string { return &used.sourceOf })
	for _, name := range f.unit.Reads {
		if module.IsConfigFile(path.Base(name)) && r.has(name) {
			r.recordUse(f, []string{path.Dir(name)}, func(used *folder) *string { return &used.copiedBy })
		}
	}
	for _, name := range f.unit.Includes {
		if parent := r.byPath[path.Dir(name)]; parent != nil && parent.unitFile == name {
			r.recordUse(f, []string{parent.path}, func(used *folder) *string { return &used.includedBy })
		}
	}
	for above := range treefs.Upwards(f.path) {
		if parent := r.byPath[above]; parent != nil && parent != f {
			parent.hasUnitsBelow = true
		}
	}
}

// findSeedLock finds the lock that a wrapper would hand the engine in place of the root's own.
func (r *repository) findSeedLock(f *folder) {
	if f.hasLock || r.usesTemplateLock(f) {
		return
	}
	if source := r.unitSource(f); source != nil && source.hasLock {
		f.seedLock, f.seedServes = path.Join(source.path, lockfile.Name), true
	} else if project, isStack := r.terraspaceStack(f.path); isStack {
		f.seedLock, f.seedServes = r.terraspaceSeed(project, path.Base(f.path))
	}
	if f.seedServes {
		f.reads = append(f.reads, f.seedLock)
		if owner := r.byPath[path.Dir(f.seedLock)]; owner != nil {
			owner.seedUsers = append(owner.seedUsers, f.path)
		}
	}
}

// unitSource is the folder of the repository that a unit is built from, or nil.
func (r *repository) unitSource(f *folder) *folder {
	if f.unit == nil || f.unit.Root.Source == nil {
		return nil
	}
	return r.byPath[f.unit.Root.Source.Dir]
}
