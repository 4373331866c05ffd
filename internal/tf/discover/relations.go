package discover

import (
	"io/fs"
	"path"

	"github.com/org/lock-guard/internal/repo/treefs"
)

// relations name, for each way to use a folder, the first other folder that does so.
type relations struct {
	calledBy, testedBy, linkedBy, copiedBy, sourceOf, includedBy, templateOf string
	hasUnitsBelow                                                            bool
}

func (r *repository) readLinks(f *folder) {
	if len(f.configs) == 0 {
		return
	}
	entries, _ := fs.ReadDir(r.files, f.path) // The survey reports a folder that cannot be read.
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 || !isConfig(entry.Name()) {
			continue
		}
		if target, err := treefs.Resolve(r.files, path.Join(f.path, entry.Name())); err == nil {
			f.linkTargets = append(f.linkTargets, target)
		}
	}
}

func (r *repository) relate() {
	for _, f := range r.folders {
		f.summary.LocalCalls = append(f.generatedCalls(), f.summary.LocalCalls...)
		r.recordUse(f, f.summary.LocalCalls, func(used *folder) *string { return &used.calledBy })
		r.recordUse(f, f.summary.TestCalls, func(used *folder) *string { return &used.testedBy })
		r.recordUse(f, foldersOf(f.linkTargets), func(used *folder) *string { return &used.linkedBy })
		for _, target := range f.linkTargets {
			r.linked[target] = true
		}
		r.relateUnit(f)
	}
	r.breakCallCycles()
}

// recordUse records user in the given field of each folder among dirs.
func (r *repository) recordUse(user *folder, dirs []string, field func(*folder) *string) {
	for _, dir := range dirs {
		if used := r.byPath[dir]; used != nil && used != user && *field(used) == "" {
			*field(used) = user.path
		}
	}
}

func foldersOf(files []string) []string {
	dirs := make([]string, len(files))
	for i, name := range files {
		dirs[i] = path.Dir(name)
	}
	return dirs
}

// breakCallCycles lets one folder of each cycle of calls count as uncalled if no
// folder outside calls into it. Otherwise the cycle would hide its own root.
func (r *repository) breakCallCycles() {
	reached := map[*folder]bool{}
	for _, f := range r.folders {
		if f.calledBy == "" || f.summary.Backend {
			r.reach(f, reached)
		}
	}
	for _, likely := range []bool{true, false} {
		for _, f := range r.folders {
			looksLikeRoot := f.hasLock || f.hasTfvars || f.summary.ConfiguredProvider
			if !reached[f] && len(f.summary.LocalCalls) > 0 && looksLikeRoot == likely {
				f.calledBy = ""
				r.reach(f, reached)
			}
		}
	}
}

// reach marks start and all that it calls, at any depth.
func (r *repository) reach(start *folder, reached map[*folder]bool) {
	for pending := []*folder{start}; len(pending) > 0; pending = pending[1:] {
		if f := pending[0]; f != nil && !reached[f] {
			reached[f] = true
			for _, dir := range f.summary.LocalCalls {
				pending = append(pending, r.byPath[dir])
			}
		}
	}
}
