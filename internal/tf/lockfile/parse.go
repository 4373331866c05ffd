package lockfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Parse reads a lock. It never fails: what is wrong is in the File's Problems.
// The result shares memory with src, which must not change afterwards.
func Parse(src []byte) File {
	file := File{Style: styleOf(src)}
	if conflict, found := splitConflict(src); found {
		file.Entries, file.Problems = conflict.read()
	} else {
		file.Entries, file.Problems = readEntries(src)
	}
	if !file.Readable() {
		file.Entries = nil
	}
	return file
}

func styleOf(src []byte) Style {
	lines := bytes.Count(src, []byte("\n"))
	return Style{
		CRLF: 2*bytes.Count(src, []byte("\r\n")) > lines,
		BOM:  bytes.HasPrefix(src, []byte(byteOrderMark)),
	}
}

// block is a provider block whose texts have not been validated yet.
type block struct {
	address, version, constraints text
	hashes                        []text
	// hashesLine is 0 if there is no hashes attribute.
	hashesLine int
}

// text is a string and its line. An absent attribute has line 0.
type text struct {
	value string
	line  int
}

func readEntries(src []byte) ([]Entry, []Problem) {
	if problem := syntax.CheckLineEndings(Name, src); problem != nil {
		return nil, []Problem{*fromSyntax(problem)}
	}
	blocks, plain := scanPlainBlocks(src)
	if !plain {
		var problem *Problem
		if blocks, problem = decodeBlocks(src); problem != nil {
			return nil, []Problem{*problem}
		}
	}
	var v validator
	if len(blocks) > MaxEntries {
		v.reject(blocks[MaxEntries].address.line, "it has over %d entries, which is more than lock-guard reads", MaxEntries)
		return nil, v.problems
	}
	entries := make([]Entry, 0, len(blocks))
	for _, b := range blocks {
		entries = append(entries, v.entry(b))
	}
	if !(File{Problems: v.problems}).Readable() {
		return nil, v.problems
	}
	sortEntries(entries)
	return v.withoutRepeats(entries), v.problems
}

// validator turns blocks into entries, and gathers what the engines would refuse in them.
type validator struct {
	problems []Problem
}

func (v *validator) reject(line int, format string, args ...any) {
	v.problems = append(v.problems, Problem{Line: line, Message: fmt.Sprintf(format, args...)})
}

func (v *validator) repairable(line int, format string, args ...any) {
	v.problems = append(v.problems, Problem{Line: line, Message: fmt.Sprintf(format, args...), Repairable: true})
}

func (v *validator) entry(b block) Entry {
	entry := Entry{Line: b.address.line, Address: v.address(b.address), Version: v.version(b), Hashes: v.hashes(b)}
	entry.Constraints, entry.InvalidConstraints = v.constraints(b.constraints)
	return entry
}

func (v *validator) address(t text) provider.Address {
	address, err := provider.ParseAddress(t.value, provider.Terraform)
	switch {
	case err != nil:
		v.reject(t.line, "%s", err)
	case strings.Count(t.value, "/") < 2:
		v.reject(t.line, "the address %q lacks its registry's host", t.value)
	case address.IsBuiltIn():
		v.reject(t.line, "%s is built into the engine and cannot be locked", address)
	case address.String() != t.value:
		v.repairable(t.line, "the address %q must be spelt %q", t.value, address)
	}
	return address
}

func (v *validator) version(b block) provider.Version {
	if b.version.line == 0 {
		v.reject(b.address.line, "the entry for %q has no version", b.address.value)
		return provider.Version{}
	}
	version, err := provider.ParseVersion(b.version.value)
	switch {
	case err != nil:
		v.reject(b.version.line, "%s", err)
	case version.String() != b.version.value:
		v.repairable(b.version.line, "the version %q must be spelt %q", b.version.value, version)
	}
	return version
}

func (v *validator) constraints(t text) (constraints provider.Constraints, invalid bool) {
	if t.value == "" {
		return provider.Constraints{}, false
	}
	constraints, err := provider.ParseConstraints(t.value)
	switch {
	case err != nil:
		v.repairable(t.line, "%s", err)
	case constraints.String() != t.value:
		v.repairable(t.line, "the constraints %q must be spelt %q", t.value, constraints)
	default:
		return constraints, false
	}
	return constraints, true
}

func (v *validator) hashes(b block) []provider.Hash {
	if b.hashesLine != 0 && len(b.hashes) == 0 {
		v.repairable(b.hashesLine, "the list of hashes is empty")
	}
	if len(b.hashes) > MaxHashes {
		v.reject(b.hashesLine, "this entry has over %d hashes, which is more than lock-guard reads", MaxHashes)
		return nil
	}
	hashes := make([]provider.Hash, len(b.hashes))
	for i, t := range b.hashes {
		var err error
		if hashes[i], err = provider.ParseHash(t.value); err != nil {
			v.reject(t.line, "%s", err)
		}
	}
	return SortedHashes(hashes)
}

// withoutRepeats joins the sorted entries that lock one release twice. Two versions of a provider are what a
// careless merge leaves, and count as a conflict.
func (v *validator) withoutRepeats(entries []Entry) []Entry {
	kept := entries[:0]
	for _, entry := range entries {
		if len(kept) == 0 || kept[len(kept)-1].Address != entry.Address {
			kept = append(kept, entry)
			continue
		}
		first := &kept[len(kept)-1]
		line := max(first.Line, entry.Line)
		if first.Version != entry.Version {
			v.repairable(line, "%s is locked twice, at %s and at %s", entry.Address.Short(), first.Version, entry.Version)
			first.Conflicted, entry.Conflicted = true, true
			kept = append(kept, entry)
			continue
		}
		v.repairable(line, "%s is locked twice", entry.Address.Short())
		first.Hashes = SortedHashes(first.Hashes, entry.Hashes)
	}
	return slices.Clip(kept)
}
