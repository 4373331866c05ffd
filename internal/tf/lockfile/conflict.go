package lockfile

import (
	"bytes"
	"slices"
)

// conflict is a lock that holds git's conflict markers, as each side has it.
// Lines that are not a side's are blank in it, so that line numbers hold.
type conflict struct {
	ours, theirs []byte
	// line is that of the first marker.
	line int
	// balanced says that the markers come in git's order.
	balanced bool
}

// section is the part of a conflicted file that a line lies in.
type section int

const (
	common section = iota
	oursOnly
	ancestor
	theirsOnly
)

// marker returns the section that a conflict marker opens.
func marker(line []byte) (section, bool) {
	const markerLength = 7
	if len(line) < markerLength || bytes.Count(line[:markerLength], line[:1]) != markerLength {
		return common, false
	}
	opened := bytes.IndexByte([]byte("><|="), line[0])
	return section(opened), opened >= 0
}

func splitConflict(src []byte) (c conflict, found bool) {
	if !bytes.Contains(src, []byte("<<<<<<<")) && !bytes.Contains(src, []byte(">>>>>>>")) {
		return c, false
	}
	c.balanced = true
	current, number := common, 0
	for line := range bytes.Lines(bytes.TrimPrefix(src, []byte(byteOrderMark))) {
		number++
		opened, isMarker := marker(line)
		if isMarker {
			if c.line == 0 {
				c.line = number
			}
			inOrder := opened == (current+1)%(theirsOnly+1) || current == oursOnly && opened == theirsOnly
			c.balanced = c.balanced && inOrder
			current = opened
		}
		c.ours = appendLine(c.ours, line, !isMarker && (current == common || current == oursOnly))
		c.theirs = appendLine(c.theirs, line, !isMarker && (current == common || current == theirsOnly))
	}
	c.balanced = c.balanced && current == common
	return c, c.line != 0
}

func appendLine(side, line []byte, belongs bool) []byte {
	if belongs {
		return append(side, line...)
	}
	return append(side, '\n')
}

// read returns the entries of both sides, and the conflict as the one problem.
func (c conflict) read() ([]Entry, []Problem) {
	ours, ourProblems := readEntries(c.ours)
	theirs, theirProblems := readEntries(c.theirs)
	if !c.balanced || !(File{Problems: slices.Concat(ourProblems, theirProblems)}).Readable() {
		return nil, []Problem{{Line: c.line, Message: "it holds the markers of a merge conflict whose sides are not whole locks"}}
	}
	entries := slices.Concat(ours, theirs)
	sortEntries(entries)
	joined := joinSides(entries)
	// Where the sides are for different engines, git may have merged the hashes of one release into the other's entry.
	for i, entry := range joined {
		isTwin := func(other Entry) bool {
			return other.Address != entry.Address && other.Address.HasName(entry.Address.AnyPublic())
		}
		joined[i].Conflicted = entry.Conflicted || slices.ContainsFunc(joined, isTwin)
	}
	return joined, []Problem{{Line: c.line, Message: "it holds an unresolved merge conflict", Repairable: true}}
}

// joinSides keeps one entry for each release among the sorted entries of both sides.
func joinSides(entries []Entry) []Entry {
	var joined []Entry
	for _, entry := range entries {
		if len(joined) == 0 || joined[len(joined)-1].Address != entry.Address {
			joined = append(joined, entry)
			continue
		}
		previous := &joined[len(joined)-1]
		if previous.Version != entry.Version {
			previous.Conflicted, entry.Conflicted = true, true
			joined = append(joined, entry)
			continue
		}
		previous.Conflicted = previous.Conflicted || entry.Conflicted || !slices.Equal(previous.Hashes, entry.Hashes)
		previous.Hashes = SortedHashes(previous.Hashes, entry.Hashes)
	}
	return joined
}
