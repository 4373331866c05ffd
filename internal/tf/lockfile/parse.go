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

// block is a provider block whose texts have not been judged yet.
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
	var j judge
	if len(blocks) > MaxEntries {
		j.refuse(blocks[MaxEntries].address.line, "it has over %d entries, which is more than lock-guard reads", MaxEntries)
		return nil, j.problems
	}
	entries := make([]Entry, 0, len(blocks))
	for _, b := range blocks {
		entries = append(entries, j.entry(b))
	}
	if !(File{Problems: j.problems}).Readable() {
		return nil, j.problems
	}
	sortEntries(entries)
	return j.withoutRepeats(entries), j.problems
}

// judge turns blocks into entries, and gathers what the engines would refuse in them.
type judge struct {
	problems []Problem
}

func (j *judge) refuse(line int, format string, args ...any) {
	j.problems = append(j.problems, Problem{Line: line, Message: fmt.Sprintf(format, args...)})
}

func (j *judge) mend(line int, format string, args ...any) {
	j.problems = append(j.problems, Problem{Line: line, Message: fmt.Sprintf(format, args...), Repairable: true})
}

func (j *judge) entry(b block) Entry {
	entry := Entry{Line: b.address.line, Address: j.address(b.address), Version: j.version(b), Hashes: j.hashes(b)}
	entry.Constraints, entry.InvalidConstraints = j.constraints(b.constraints)
	return entry
}

func (j *judge) address(t text) provider.Address {
	address, err := provider.ParseAddress(t.value, provider.Terraform)
	switch {
	case err != nil:
		j.refuse(t.line, "%s", err)
	case strings.Count(t.value, "/") < 2:
		j.refuse(t.line, "the address %q lacks its registry's host", t.value)
	case address.IsBuiltIn():
		j.refuse(t.line, "%s is built into the engine and cannot be locked", address)
	case address.String() != t.value:
		j.mend(t.line, "the address %q must be spelt %q", t.value, address)
	}
	return address
}

func (j *judge) version(b block) provider.Version {
	if b.version.line == 0 {
		j.refuse(b.address.line, "the entry for %q has no version", b.address.value)
		return provider.Version{}
	}
	version, err := provider.ParseVersion(b.version.value)
	switch {
	case err != nil:
		j.refuse(b.version.line, "%s", err)
	case version.String() != b.version.value:
		j.mend(b.version.line, "the version %q must be spelt %q", b.version.value, version)
	}
	return version
}

func (j *judge) constraints(t text) (constraints provider.Constraints, flawed bool) {
	if t.value == "" {
		return provider.Constraints{}, false
	}
	constraints, err := provider.ParseConstraints(t.value)
	switch {
	case err != nil:
		j.mend(t.line, "%s", err)
	case constraints.String() != t.value:
		j.mend(t.line, "the constraints %q must be spelt %q", t.value, constraints)
	default:
		return constraints, false
	}
	return constraints, true
}

func (j *judge) hashes(b block) []provider.Hash {
	if b.hashesLine != 0 && len(b.hashes) == 0 {
		j.mend(b.hashesLine, "the list of hashes is empty")
	}
	if len(b.hashes) > MaxHashes {
		j.refuse(b.hashesLine, "this entry has over %d hashes, which is more than lock-guard reads", MaxHashes)
		return nil
	}
	hashes := make([]provider.Hash, len(b.hashes))
	for i, t := range b.hashes {
		var err error
		if hashes[i], err = provider.ParseHash(t.value); err != nil {
			j.refuse(t.line, "%s", err)
		}
	}
	return SortedHashes(hashes)
}

// withoutRepeats joins the sorted entries that lock one release twice.
func (j *judge) withoutRepeats(entries []Entry) []Entry {
	kept := entries[:0]
	for _, entry := range entries {
		if len(kept) == 0 || kept[len(kept)-1].Address != entry.Address {
			kept = append(kept, entry)
			continue
		}
		first := &kept[len(kept)-1]
		line := max(first.Line, entry.Line)
		if first.Version != entry.Version {
			j.refuse(line, "%s is locked twice, at %s and at %s", entry.Address.Short(), first.Version, entry.Version)
			continue
		}
		j.mend(line, "%s is locked twice", entry.Address.Short())
		first.Hashes = SortedHashes(first.Hashes, entry.Hashes)
	}
	return slices.Clip(kept)
}
