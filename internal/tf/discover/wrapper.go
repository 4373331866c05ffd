package discover

import (
	"path"
	"slices"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// wrapperFacts is what Atmos, Terramate or Terraspace does to a folder.
type wrapperFacts struct {
	// missingFiles are the places that add configuration which the repository does not hold.
	// They make the folder count even if it has no files of its own.
	missingFiles []syntax.Problem
}

// findWrappers finds the projects of Atmos, Terramate and Terraspace, and the folders that they fill.
func (r *repository) findWrappers() {
	r.findTerraspaceProjects()
	r.findAtmosProjects()
	r.findTerramateStacks()
}

func (r *repository) addMissingFiles(dir string, problem syntax.Problem) {
	f := r.folderAt(dir)
	f.missingFiles = append(f.missingFiles, problem)
}

// hasConfigBelow reports whether the repository holds configuration at any depth in dir.
func (r *repository) hasConfigBelow(dir string) bool {
	return slices.ContainsFunc(r.below(dir), func(name string) bool { return module.IsConfigFile(path.Base(name)) })
}

// wrapperRoot makes a root of a wrapper's folder. With neither configuration nor a lock, it is only probable.
func (f *folder) wrapperRoot(reason string) classification {
	if len(f.configs) == 0 && !f.hasLock && !f.hasRuby {
		return probablyRoot(reason + ", but its files are not committed")
	}
	return isRoot(reason)
}

// addWrapperFacts adds to a root what its wrapper does that we cannot follow, and the files that say so.
func (r *repository) addWrapperFacts(f *folder, root *Root) {
	unread := f.missingFiles
	if project, isComponent := r.atmosProjectOf(f.path); isComponent && root.Kind == Plain {
		unread = slices.Concat(unread, r.atmosUnread(project, f))
		root.Module.OpenInputs = true
	}
	root.Module.Unread = slices.Concat(root.Module.Unread, module.UnreadTexts(unread...))
	if root.Kind == Terraspace {
		for _, part := range root.Module.Unread {
			root.Reads = append(root.Reads, part.Pos.File)
		}
	}
	for _, problem := range unread {
		root.Reads = append(root.Reads, problem.Pos.File)
	}
}

func problemAt(file string, line int, message, hint string) syntax.Problem {
	return syntax.Problem{Pos: syntax.Pos{File: file, Line: line}, Message: syntax.Shorten(message), Hint: hint}
}
