package repo

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// MergeText merges two versions of a file line by line, as git does. Changes to the same or to
// adjacent lines conflict unless they are alike, and so do any two changes to a binary file.
// After a conflict, merged is nil.
func MergeText(base, ours, theirs []byte) (merged []byte, clean bool) {
	switch {
	case bytes.Equal(base, theirs), bytes.Equal(ours, theirs):
		return ours, true
	case bytes.Equal(base, ours):
		return theirs, true
	case isBinary(base), isBinary(ours), isBinary(theirs):
		return nil, false
	}
	lines := linesOf(base)
	hunks := slices.Concat(hunksOf(lines, linesOf(ours)), hunksOf(lines, linesOf(theirs)))
	slices.SortFunc(hunks, func(a, b hunk) int { return cmp.Compare(a.start, b.start) })
	var text bytes.Buffer
	done := 0
	for i, h := range slices.Compact(hunks) {
		if i > 0 && h.start <= done {
			return nil, false
		}
		text.WriteString(strings.Join(lines[done:h.start], ""))
		text.WriteString(h.text)
		done = h.end
	}
	text.WriteString(strings.Join(lines[done:], ""))
	return text.Bytes(), true
}

func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }

func linesOf(content []byte) []string { return slices.Collect(strings.Lines(string(content))) }

// hunk replaces the base's lines from start up to end.
type hunk struct {
	start, end int
	text       string
}

// hunksOf returns the changes from base to side, with at least one line between any two. Where
// equal lines leave a choice, a change lies as low as it can, so that both sides choose alike.
func hunksOf(base, side []string) []hunk {
	var hunks []hunk
	diffs := lcs.DiffLines(base, side)
	for len(diffs) > 0 {
		d := diffs[0]
		diffs = diffs[1:]
		for {
			if len(diffs) > 0 && diffs[0].Start == d.End {
				d.End, d.ReplEnd = diffs[0].End, diffs[0].ReplEnd
				diffs = diffs[1:]
				continue
			}
			if !canSlide(d, base, side) {
				break
			}
			d = lcs.Diff{Start: d.Start + 1, End: d.End + 1, ReplStart: d.ReplStart + 1, ReplEnd: d.ReplEnd + 1}
		}
		hunks = append(hunks, hunk{start: d.Start, end: d.End, text: strings.Join(side[d.ReplStart:d.ReplEnd], "")})
	}
	return hunks
}

// canSlide reports whether a change gives the same text one line further down.
func canSlide(d lcs.Diff, base, side []string) bool {
	return d.End < len(base) && base[d.Start] == side[d.ReplStart]
}
