package sumfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Parse reads a sum file. It takes the lines of both sides of a merge conflict.
// No message repeats a line that it cannot read, since that may hold anything.
func Parse(src []byte) File {
	text, hasMark := strings.CutPrefix(string(src), byteOrderMark)
	first, _, _ := strings.Cut(text, "\n")
	file := File{Style: Style{BOM: hasMark, CRLF: strings.HasSuffix(first, "\r")}}
	p := parser{byKey: map[Key]Entry{}}
	for line := range strings.Lines(text) {
		p.line++
		if fatal := p.read(strings.Fields(line)); fatal != "" {
			file.Problems = []Problem{{Line: p.line, Message: fatal}}
			return file
		}
	}
	p.finish()
	file.Problems = p.problems
	slices.SortStableFunc(file.Problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	if file.Readable() {
		file.Entries = slices.SortedFunc(slices.Values(p.entries), compareEntries)
	}
	return file
}

type parser struct {
	line int
	// marker is the character of the last marker of a conflict that is still open, or 0.
	marker       byte
	conflictLine int
	hasHeader    bool
	// disorder is the first line that is repeated or out of place.
	disorder Problem
	entries  []Entry
	byKey    map[Key]Entry
	problems []Problem
}

var conflictMarker = regexp.MustCompile(`^(<{7,}|\|{7,}|={7,}|>{7,})$`)

// read takes the fields of one line. It returns a message if nothing after the line can be trusted.
func (p *parser) read(fields []string) (fatal string) {
	switch {
	case len(fields) == 0:
	case conflictMarker.MatchString(fields[0]):
		return p.readMarker(fields[0][0])
	case p.marker == '|':
		// These are the lines of the common ancestor, which both sides have replaced.
	case fields[0] == headerWord && !isEntry(fields):
		return p.readHeader(fields[1:])
	default:
		return p.readEntry(fields)
	}
	return ""
}

const brokenConflict = "it holds the markers of a merge conflict, and they are not in git's order"

func (p *parser) readMarker(marker byte) (fatal string) {
	mayFollow := map[byte]string{0: "<", '<': "|=", '|': "=", '=': ">"}[p.marker]
	if strings.IndexByte(mayFollow, marker) < 0 {
		return brokenConflict
	}
	p.conflictLine = cmp.Or(p.conflictLine, p.line)
	if p.marker = marker; marker == '>' {
		p.marker = 0
	}
	return ""
}

func (p *parser) readHeader(rest []string) (fatal string) {
	// What is not a number gives 0, and what is too large gives the largest number.
	version, _ := strconv.ParseUint(strings.Join(rest[:min(len(rest), 1)], ""), 10, 32)
	switch {
	case version > FormatVersion:
		return fmt.Sprintf("it has format version %d, and this lock-guard reads only version %d; use a newer lock-guard", version, FormatVersion)
	case version == 0 || len(rest) > 1:
		return fmt.Sprintf("the format version is malformed; the line should be \"%s %d\"", headerWord, FormatVersion)
	case p.hasHeader || len(p.entries) > 0:
		p.noteDisorder("the format version should be on the first line only")
	}
	p.hasHeader = true
	return ""
}

func isEntry(fields []string) bool { return len(fields) == 3 && Sum(fields[2]).valid() }

func (p *parser) readEntry(fields []string) (fatal string) {
	if len(fields) != 3 {
		return "the line is malformed: it should hold a source, a version and an h1: hash"
	}
	source, sourceOK := parseField(fields[0])
	version, versionOK := parseField(fields[1])
	entry := Entry{Key: Key{Source: source, Version: version}, Sum: Sum(fields[2]), Line: p.line}
	earlier, repeated := p.byKey[entry.Key]
	switch {
	case !sourceOK || !versionOK || source == "":
		return "the line is malformed: its source or version cannot be read"
	case !entry.Sum.valid():
		return "the line is malformed: its hash is not h1: and a SHA-256 sum in base64"
	case repeated && earlier.Sum != entry.Sum:
		message := fmt.Sprintf("%s has two hashes, here and on line %d; find out which is right, and delete the other", entry.Key, earlier.Line)
		p.problems = append(p.problems, Problem{Line: p.line, Message: message})
	case repeated:
		p.noteDisorder(fmt.Sprintf("the line repeats line %d", earlier.Line))
	default:
		if len(p.entries) > 0 && compareEntries(p.entries[len(p.entries)-1], entry) > 0 {
			p.noteDisorder("its lines are not sorted")
		}
		p.entries, p.byKey[entry.Key] = append(p.entries, entry), entry
	}
	return ""
}

func (p *parser) noteDisorder(message string) {
	p.disorder = cmp.Or(p.disorder, Problem{Line: p.line, Message: message, Repairable: true, Untidy: true})
}

// finish adds at most one problem with the file's shape, since one rewrite repairs them all.
func (p *parser) finish() {
	switch {
	case p.marker != 0:
		p.problems = append(p.problems, Problem{Line: p.conflictLine, Message: brokenConflict})
	case !p.hasHeader && len(p.entries) > 0:
		p.problems = append(p.problems, Problem{Line: 1, Message: fmt.Sprintf("it has no format version; the first line should be \"%s %d\"", headerWord, FormatVersion)})
	case p.conflictLine > 0:
		p.problems = append(p.problems, Problem{Line: p.conflictLine, Message: "it holds an unresolved merge conflict", Repairable: true})
	case !p.hasHeader:
		p.problems = append(p.problems, Problem{Message: "it is empty", Repairable: true})
	case p.disorder.Line > 0:
		p.problems = append(p.problems, p.disorder)
	}
}
