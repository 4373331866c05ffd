// Package syntax parses untrusted HCL, in native or JSON syntax, within limits on
// size and nesting. Parse builds a full tree, and Outline finds only the blocks and
// arguments, much faster. Pos and Problem say where in a file something is wrong.
package syntax

import (
	"cmp"
	"strconv"
)

// Pos is a line of a file. File is a slash path from the repository's top.
type Pos struct {
	File string
	// Line counts from 1; 0 means the file as a whole.
	Line int
}

// IsZero reports whether p is no place.
func (p Pos) IsZero() bool { return p == Pos{} }

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Compare orders positions by file, then line.
func (p Pos) Compare(other Pos) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// Problem is something wrong or unreadable at a place.
type Problem struct {
	Pos Pos
	// Message is one line that gives the cause, in lower case and with no full stop.
	Message string
	// Hint is the next step, in the same style. It may be empty.
	Hint string
	// Blocker is set if the cause is in the run or a host, such as being offline,
	// and so is the same for many places. It gives that cause alone, in the same style.
	Blocker string
	// OverLimit says that the text is beyond one of our limits on size, so the engines may well accept it.
	OverLimit bool
}

func (p Problem) Error() string {
	text := p.Pos.String() + ": " + p.Message
	if p.Hint != "" {
		text += "; " + p.Hint
	}
	return text
}

// Compare orders problems by position, then text.
func (p Problem) Compare(other Problem) int {
	return cmp.Or(p.Pos.Compare(other.Pos), cmp.Compare(p.Message, other.Message), cmp.Compare(p.Hint, other.Hint))
}
