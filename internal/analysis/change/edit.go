package change

import (
	"errors"
	"io/fs"
	"path"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/versiontext"
)

// EditKind says what a change does to one file.
type EditKind int

// The kinds of edit.
const (
	// OtherEdit is any that is none of the kinds below.
	OtherEdit EditKind = iota
	LockEdit
	SumsEdit
	// VersionEdit changes nothing but the text of versions.
	VersionEdit
)

// Edit is what a change does to one file.
type Edit struct {
	Path     string
	Kind     EditKind
	Versions []versiontext.Edit
}

// EditsOf tells what a change does to each of its files. It stops at the first OtherEdit, which is then the only one.
func EditsOf(base, head fs.FS, names []string) (edits []Edit) {
	for _, name := range names {
		edit := editOf(base, head, name)
		if edit.Kind == OtherEdit {
			return []Edit{edit}
		}
		edits = append(edits, edit)
	}
	return edits
}

func editOf(base, head fs.FS, name string) Edit {
	was, wasErr := fs.Lstat(base, name)
	is, isErr := fs.Lstat(head, name)
	isFile := isErr == nil && is.Mode().IsRegular()
	wasFile := wasErr == nil && was.Mode().IsRegular()
	isNew := errors.Is(wasErr, fs.ErrNotExist)
	switch {
	case !isFile || !wasFile && !isNew:
		return Edit{Path: name}
	case path.Base(name) == lockfile.Name:
		return Edit{Path: name, Kind: LockEdit}
	case name == sumfile.Name:
		return Edit{Path: name, Kind: SumsEdit}
	case isNew || !module.IsKept(path.Base(name)):
		return Edit{Path: name}
	}
	before, beforeErr := syntax.ReadFile(base, name)
	after, afterErr := syntax.ReadFile(head, name)
	if checkout, ok := head.(interface{ Unconverted(string, []byte) []byte }); ok {
		after = checkout.Unconverted(name, after)
	}
	versions, only := versiontext.Edits(name, before, after)
	if beforeErr != nil || afterErr != nil || !only || len(versions) == 0 {
		return Edit{Path: name}
	}
	return Edit{Path: name, Kind: VersionEdit, Versions: versions}
}
