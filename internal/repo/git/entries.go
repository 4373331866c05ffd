package git

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
)

// Entries are the files, links and submodules of the index or of a commit, sorted by path and each path once.
// They are packed, since a repository may have a million.
type Entries struct {
	// Paths must not be changed.
	Paths []string
	// details holds width bytes for each path: the place of its mode in modes, and its id.
	details []byte
	width   int
}

var modes = []Mode{Regular, Executable, Symlink, Submodule}

func (e Entries) detail(i int) []byte { return e.details[i*e.width : (i+1)*e.width] }

// Mode returns the mode of Paths[i].
func (e Entries) Mode(i int) Mode { return modes[e.details[i*e.width]] }

// At returns the entry of Paths[i].
func (e Entries) At(i int) Entry {
	return Entry{Path: e.Paths[i], Mode: e.Mode(i), ID: ObjectID(hex.EncodeToString(e.detail(i)[1:]))}
}

// Find returns the entry of a path, or the zero Entry.
func (e Entries) Find(path string) Entry {
	if i, found := slices.BinarySearch(e.Paths, path); found {
		return e.At(i)
	}
	return Entry{}
}

// Differences yields, in order, the paths that only one list has, and those with another mode or content.
func (e Entries) Differences(other Entries) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, j, more := 0, 0, true; more && (i < len(e.Paths) || j < len(other.Paths)); {
			switch {
			case j == len(other.Paths) || i < len(e.Paths) && e.Paths[i] < other.Paths[j]:
				more, i = yield(e.Paths[i]), i+1
			case i == len(e.Paths) || e.Paths[i] != other.Paths[j]:
				more, j = yield(other.Paths[j]), j+1
			default:
				more, i, j = bytes.Equal(e.detail(i), other.detail(j)) || yield(e.Paths[i]), i+1, j+1
			}
		}
	}
}

// Keep removes the entries whose path keep refuses. It is asked in order.
func (e *Entries) Keep(keep func(path string) bool) {
	kept := 0
	for i, path := range e.Paths {
		if keep(path) {
			e.Paths[kept] = path
			copy(e.detail(kept), e.detail(i))
			kept++
		}
	}
	e.Paths, e.details = e.Paths[:kept], e.details[:kept*e.width]
}

// add appends an entry in git's spelling. Of two in a row with one path, as in a merge conflict, the later stays.
// Only a damaged tree is out of order.
func (e *Entries) add(mode, id []byte, path string) error {
	switch last := len(e.Paths) - 1; {
	case last < 0:
	case e.Paths[last] > path:
		return fmt.Errorf("%q is out of order", path)
	case e.Paths[last] == path:
		e.Paths, e.details = e.Paths[:last], e.details[:last*e.width]
	}
	if len(e.Paths) == 0 {
		e.width = 1 + len(id)/2
	}
	kind := slices.IndexFunc(modes, func(m Mode) bool { return string(m) == string(mode) })
	details, err := hex.AppendDecode(append(e.details, byte(max(kind, 0))), id)
	if err != nil || len(details)-len(e.details) != e.width {
		return fmt.Errorf("%q has the id %q", path, id)
	}
	e.Paths, e.details = append(e.Paths, path), details
	return nil
}

// splitEntry splits a record of three fields, a tab and a path.
func splitEntry(record []byte) (first, second, third, path []byte) {
	fields, path, _ := bytes.Cut(record, []byte("\t"))
	first, fields, _ = bytes.Cut(fields, []byte(" "))
	second, third, _ = bytes.Cut(fields, []byte(" "))
	return first, second, third, path
}
