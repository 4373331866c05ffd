// Package lockfile reads and writes .terraform.lock.hcl, the file in which init
// records each provider's version and hashes. Parse also reads a damaged lock as
// far as it can, and Format writes the same bytes as the engines.
package lockfile

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Name is the file name of a lock.
const Name = ".terraform.lock.hcl"

// Limits far above real use, which keep the work on one lock small.
const (
	MaxEntries = 1000
	MaxHashes  = 1000
)

// File is a lock as it was read, also one that the engines would refuse.
type File struct {
	// Entries are sorted by address, then version. Two with one address are Conflicted.
	// There are none unless the file is Readable.
	Entries []Entry
	// Problems are the reasons for which the engines would refuse the file.
	Problems []Problem
	Style    Style
}

// Entry is one provider block.
type Entry struct {
	Address     provider.Address
	Version     provider.Version
	Constraints provider.Constraints
	// Hashes are sorted and hold no duplicate.
	Hashes []provider.Hash
	// Line is where the block starts.
	Line int
	// Conflicted says that the sides of a merge conflict disagree on this
	// provider, so that its hashes may belong to either side's version.
	Conflicted bool
	// InvalidConstraints says that the text of the constraints is one of the file's problems.
	InvalidConstraints bool
}

// Release names the locked release.
func (e Entry) Release() provider.ReleaseID {
	return provider.ReleaseID{Address: e.Address, Version: e.Version}
}

// Problem is one reason for which the engines refuse a lock.
type Problem struct {
	// Line is 0 for the file as a whole.
	Line    int
	Message string
	// Repairable says that the file's meaning is still clear, so that it can be rewritten.
	Repairable bool
}

// Style is what a rewrite keeps of the way a file was saved.
type Style struct {
	CRLF bool
	BOM  bool
}

// CountH1 counts the entry's h1 hashes. It covers no more platforms than that.
func (e Entry) CountH1() (count int) {
	for _, hash := range e.Hashes {
		if hash.IsH1() {
			count++
		}
	}
	return count
}

// Readable reports whether Entries hold all that the file means.
func (f File) Readable() bool {
	return !slices.ContainsFunc(f.Problems, func(problem Problem) bool { return !problem.Repairable })
}

// Find returns the entries for address, lowest version first.
func (f File) Find(address provider.Address) []Entry {
	start, _ := slices.BinarySearchFunc(f.Entries, address, func(e Entry, a provider.Address) int { return e.Address.Compare(a) })
	end := start
	for end < len(f.Entries) && f.Entries[end].Address == address {
		end++
	}
	return f.Entries[start:end:end]
}

// Has reports whether the file has an entry for address.
func (f File) Has(address provider.Address) bool { return len(f.Find(address)) > 0 }

// SortedHashes returns the hashes of all lists in a lock's order, without duplicates.
func SortedHashes(lists ...[]provider.Hash) []provider.Hash {
	hashes := slices.Concat(lists...)
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

func sortEntries(entries []Entry) {
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Release().Compare(b.Release()) })
}
