package verdict

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/versiontext"
)

// inspected holds the places of the repository whose versions the table of dependencies accounts for.
type inspected struct {
	// locks are those that an engine uses, and constraints the files that set a provider's version for such a lock.
	locks, constraints map[string]bool
	// lockless holds the files that set a provider's version for a folder with no lock.
	lockless map[string]bool
	calls    map[syntax.Pos]bool
}

func inspectedIn(head change.Inventory) inspected {
	in := inspected{locks: map[string]bool{}, constraints: map[string]bool{}, lockless: map[string]bool{}, calls: map[syntax.Pos]bool{}}
	for _, folder := range head {
		if folder.Root == nil {
			continue
		}
		files := in.lockless
		if folder.HasLock() {
			files, in.locks[folder.Lock] = in.constraints, true
		}
		for _, requirement := range folder.Root.Tree.Requirements {
			files[requirement.Pos.File] = true
		}
		for _, call := range folder.Modules {
			if call.InRepository {
				in.calls[syntax.Pos{File: call.CallPos.File, Line: call.CallPos.Line}] = true
			}
		}
	}
	return in
}

// concernsOfEdits says which of a change's bytes are not those of a dependency that was checked.
func concernsOfEdits(edits []change.Edit, head change.Inventory) (reasons []string) {
	in := inspectedIn(head)
	for _, edit := range edits {
		switch {
		case edit.Kind == change.OtherEdit:
			reasons = append(reasons, edit.Path+" changes in more than a version")
		case edit.Kind == change.LockEdit && !in.locks[edit.Path]:
			reasons = append(reasons, edit.Path+" changes, and no checked folder uses it")
		}
		for _, version := range edit.Versions {
			if concern := in.concernOf(edit.Path, version); concern != "" {
				reasons = append(reasons, fmt.Sprintf("%s:%d %s", edit.Path, version.Line, concern))
			}
		}
	}
	return reasons
}

func (in inspected) concernOf(file string, edit versiontext.Edit) string {
	isProvider := edit.Kind == versiontext.ProviderConstraint
	switch {
	case isProvider && in.constraints[file]:
		// The lock says which version is taken.
		return ""
	case isProvider && !in.lockless[file], !isProvider && !in.calls[syntax.Pos{File: file, Line: edit.Line}]:
		return "changes a version that no checked folder uses"
	case edit.Kind != versiontext.Ref && !isSmallStep(edit.From, edit.To):
		return fmt.Sprintf("goes from %q to %q, which no lock holds to a minor step", edit.From, edit.To)
	}
	return ""
}

var versionInText = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// isSmallStep reports whether two constraints differ only in versions that take a patch or minor step up.
func isSmallStep(from, to string) bool {
	shapeOf := func(text string) string {
		return versionInText.ReplaceAllStringFunc(text, func(version string) string { return strconv.Itoa(strings.Count(version, ".")) })
	}
	return shapeOf(from) == shapeOf(to) && slices.EqualFunc(versionInText.FindAllString(from, -1), versionInText.FindAllString(to, -1), func(before, after string) bool {
		was, wasErr := provider.ParseVersion(before)
		is, isErr := provider.ParseVersion(after)
		return wasErr == nil && isErr == nil && (was == is || was.Compare(is) < 0 && was.StepTo(is) != provider.MajorStep)
	})
}
