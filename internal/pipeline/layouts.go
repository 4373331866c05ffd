package pipeline

import (
	"cmp"
	"slices"

	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
)

// only returns the folders of a layout that match.
func only(layout discover.Layout, matches func(dir string) bool) discover.Layout {
	matching := discover.Layout{Notes: layout.Notes}
	for _, root := range layout.Roots {
		if matches(root.Path) {
			matching.Roots = append(matching.Roots, root)
		}
	}
	for _, folder := range layout.Others {
		if matches(folder.Path) {
			matching.Others = append(matching.Others, folder)
		}
	}
	return matching
}

// merge returns the folders of both layouts. Of two with one path, it takes the first's.
func merge(first, second discover.Layout) discover.Layout {
	inFirst := rolesOf(first)
	second = only(second, func(dir string) bool {
		_, isTaken := inFirst[dir]
		return !isTaken
	})
	merged := discover.Layout{Roots: slices.Concat(first.Roots, second.Roots), Others: slices.Concat(first.Others, second.Others), Notes: first.Notes}
	slices.SortFunc(merged.Roots, func(a, b discover.Root) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(merged.Others, func(a, b discover.Folder) int { return cmp.Compare(a.Path, b.Path) })
	return merged
}

// role is what discovery makes of a folder.
type role struct {
	discover.Role
	probable, presumed, deadPins bool
	engine                       provider.Engine
	pins                         string
}

func rolesOf(layout discover.Layout) map[string]role {
	roles := make(map[string]role, len(layout.Roots)+len(layout.Others))
	for _, root := range layout.Roots {
		roles[root.Path] = role{probable: root.Probable, presumed: root.Presumed, engine: root.Engine, pins: root.Setup.Key()}
	}
	for _, folder := range layout.Others {
		own := role{Role: folder.Role, deadPins: !folder.DeadPins.IsZero()}
		if folder.IsJudged() {
			own.engine, own.pins = folder.Engine, folder.Setup.Key()
		}
		roles[folder.Path] = own
	}
	return roles
}

// isLessThan reports whether a folder is less of a root than it was.
func (r role) isLessThan(was discover.Root) bool {
	return r.Role != discover.IsRoot || r.probable && !was.Probable
}

// reclassified returns the folders of head whose role is not what it was in base, such as a module that lost its last caller.
func reclassified(base, head discover.Layout) map[string]bool {
	before, changed := rolesOf(base), map[string]bool{}
	for dir, now := range rolesOf(head) {
		was, existed := before[dir]
		if now.Role != discover.IsRoot && was.Role != discover.IsRoot {
			// A module that gains a first caller does not bear on all else that reads it.
			was.Role = now.Role
		}
		if now != was || !existed {
			changed[dir] = true
		}
	}
	return changed
}
