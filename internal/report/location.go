package report

import (
	"path/filepath"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// Location says where the reader of a text stands, so that its paths open from there.
// The zero value is the repository's top.
type Location struct {
	// Top is the repository's top and Dir the current folder. Both are absolute and link-free.
	Top, Dir string
}

// Path respells a path from the top. It is absolute if neither of the two folders holds the other.
func (l Location) Path(name string) string {
	if l.Top == l.Dir || name == "" || filepath.IsAbs(name) {
		return name
	}
	name = filepath.Join(l.Top, name)
	if relative, err := filepath.Rel(l.Dir, name); err == nil && (holds(l.Top, l.Dir) || holds(l.Dir, l.Top)) {
		name = relative
	}
	return filepath.ToSlash(name)
}

func holds(outer, inner string) bool {
	relative, err := filepath.Rel(outer, inner)
	return err == nil && filepath.IsLocal(relative)
}

func (l Location) pos(pos syntax.Pos) syntax.Pos {
	pos.File = l.Path(pos.File)
	return pos
}

func (l Location) paths(names []string) []string { return each(names, l.Path) }
