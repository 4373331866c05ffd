// Package sumfile reads and writes .lock-guard.sum, the file that records the content of each
// remote module package, and computes the sums that it holds. Parse also reads a damaged file
// as far as it can.
package sumfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/safetext"
)

// Name is the file's name, at the repository's top.
const Name = ".lock-guard.sum"

// Version is a version of the file's format.
type Version int

// The versions of the format.
const (
	// Version1 has only the Sum of each package.
	Version1 Version = 1
	// Newest has all of its Content.
	Newest Version = 2
)

// Content is what a line holds a package to.
type Content struct {
	// Sum covers the files that are no dot files.
	Sum Sum
	// Dots covers the dot files that an engine can load. It is empty if there are none.
	Dots Sum `json:",omitempty"`
	// Dir is the folder that a registry gives as the module. It is empty for the package's top.
	Dir string `json:",omitempty"`
}

// In returns as much of the content as a file of a version records.
func (c Content) In(version Version) Content {
	if version == Version1 {
		return Content{Sum: c.Sum}
	}
	return c
}

// Spelt gives the content for a message, as a line spells it.
func (c Content) Spelt() string { return strings.Join(append(c.extraFields(), string(c.Sum)), " ") }

// Key names one version of a package. It holds no credentials. The zero Key names none.
type Key struct {
	Source string
	// Version is a registry's version, a tag or a commit. It is empty for most archives.
	Version string
}

// IsZero reports whether k names no package.
func (k Key) IsZero() bool { return k == Key{} }

// Masked returns the key with the path of its URL masked. A line under either form locks the package.
func (k Key) Masked() Key {
	_, place, hasScheme := strings.Cut(k.Source, "://")
	if !hasScheme {
		place, _ = strings.CutPrefix(k.Source, "git::")
	}
	// A registry's source is neither.
	if _, path, _ := strings.Cut(place, "/"); place != k.Source {
		k.Source = strings.TrimSuffix(k.Source, path) + safetext.MaskPath(path)
	}
	return k
}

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
	Content
	// Calls says that the package, as some root uses it, calls another. Version1 does not record that.
	Calls bool
	// Line counts from 1, and Partial says that the line is of Version1. Format ignores both.
	Line    int
	Partial bool
}

// Admits reports whether a package of this content is the one that the line locks.
func (e Entry) Admits(content Content) bool {
	return e.Content == content || e.Partial && e.Sum == content.Sum
}

// Agrees reports whether one package could match both lines.
func (e Entry) Agrees(other Entry) bool { return e.Admits(other.Content) || other.Admits(e.Content) }

// Name gives the line's key for a message. Version1 did not mask the paths that others had written.
func (e Entry) Name() string {
	isRepositoryName := strings.HasPrefix(e.Key.Source, "git::") && safetext.IsRepositoryName(e.Key.Source)
	if e.Partial && !isRepositoryName {
		return e.Key.Masked().String()
	}
	return e.Key.String()
}

// File is a sum file as it was read.
type File struct {
	// Version is Newest for a file that has no line of another.
	Version Version
	// Entries are sorted, with one for each package. There are none unless the file is Readable.
	Entries []Entry
	// byPackage holds the Entries by their masked keys.
	byPackage map[Key]Entry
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

// Find returns the entry of the package that key names.
func (f File) Find(key Key) (Entry, bool) {
	// Most lines are spelt as their key is, and masking costs a digest.
	i, found := slices.BinarySearchFunc(f.Entries, key, func(e Entry, k Key) int { return e.Key.Compare(k) })
	if found {
		return f.Entries[i], true
	}
	entry, found := f.byPackage[key.Masked()]
	return entry, found
}

func compareEntries(a, b Entry) int { return a.Key.Compare(b.Key) }
