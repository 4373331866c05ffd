// Package sumfile reads and writes .lock-guard.sum, the file that records the content of each
// remote module package, and computes the sums that it holds. Parse also reads a damaged file
// as far as it can.
package sumfile

import (
	"cmp"
	"slices"
)

// Name is the file's name, at the repository's top.
const Name = ".lock-guard.sum"

// FormatVersion is the format that Format writes, and the newest that Parse reads.
const FormatVersion = 1

// Key names one version of a package. It holds no credentials. The zero Key names none.
type Key struct {
	Source string
	// Version is a registry's version, a tag or a commit. It is empty for most archives.
	Version string
}

// IsZero reports whether k names no package.
func (k Key) IsZero() bool { return k == Key{} }

// Compare orders keys as the file does: by the bytes of the source, then of the version.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Source, other.Source), cmp.Compare(k.Version, other.Version))
}

// String gives the key for a message, as one line of printable characters.
func (k Key) String() string {
	if k.Version == "" {
		return formatField(k.Source)
	}
	return formatField(k.Source) + " " + formatField(k.Version)
}

// Entry is the line of one package.
type Entry struct {
	Key Key
	Sum Sum
	// Line counts from 1. Format ignores it.
	Line int
}

// File is a sum file as it was read.
type File struct {
	// Entries are sorted, with one for each key. There are none unless the file is Readable.
	Entries []Entry
	// Problems are in the order of their lines.
	Problems []Problem
	Style    Style
}

// Problem is one thing that is wrong with a sum file.
type Problem struct {
	// Line is 0 for the file as a whole.
	Line    int
	Message string
	// Repairable says that the file's meaning is still clear, so that it can be rewritten.
	Repairable bool
	// Untidy says that only the order or the repetition of lines is wrong, as after a union merge.
	Untidy bool
}

// Style is what a rewrite keeps of the way a file was saved.
type Style struct {
	CRLF bool
	BOM  bool
}

// Readable reports whether Entries hold all that the file means.
func (f File) Readable() bool {
	return !slices.ContainsFunc(f.Problems, func(problem Problem) bool { return !problem.Repairable })
}

// Find returns the entry for key.
func (f File) Find(key Key) (Entry, bool) {
	i, found := slices.BinarySearchFunc(f.Entries, key, func(e Entry, k Key) int { return e.Key.Compare(k) })
	if !found {
		return Entry{}, false
	}
	return f.Entries[i], true
}

func compareEntries(a, b Entry) int { return a.Key.Compare(b.Key) }
