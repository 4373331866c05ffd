package sumfile

import (
	"cmp"
	"fmt"
	"maps"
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
	file := File{Version: Newest, Style: Style{BOM: hasMark, CRLF: strings.HasSuffix(first, "\r")}}
	p := parser{version: Newest, byPackage: map[Key]Entry{}}
	for line := range strings.Lines(text) {
		p.line++
		if fatal := p.read(strings.Fields(line)); fatal != "" {
			file.Problems = []Problem{{Line: p.line, Message: fatal}}
			return file
		}
	}
	p.index()
	p.finish()
	file.Problems = p.problems
	slices.SortStableFunc(file.Problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	if file.Readable() {
		file.Version, file.Entries, file.byPackage = p.version, slices.SortedFunc(maps.Values(p.byPackage), compareEntries), p.byPackage
	}
	return file
}

type parser struct {
	line int
	// marker is the character of the last marker of a conflict that is still open, or 0.
	marker       byte
	conflictLine int
	hasHeader    bool
	// version is the oldest that a header names. After a merge, any line may be of that one.
	version Version
	// disorder is the first line that is repeated or out of place.
	disorder  Problem
	entries   []Entry
	byPackage map[Key]Entry
	problems  []Problem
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
	case version > uint64(Newest):
		return fmt.Sprintf("it has format version %d, and this lock-guard reads only up to version %d; use a newer lock-guard", version, Newest)
	case version == 0 || len(rest) > 1:
		return fmt.Sprintf("the format version is malformed; the line should be \"%s %d\"", headerWord, Newest)
	case p.hasHeader || len(p.entries) > 0:
		p.noteDisorder("the format version should be on the first line only")
	}
	p.hasHeader, p.version = true, min(p.version, Version(version))
	return ""
}

func isEntry(fields []string) bool { return len(fields) >= 3 && Sum(fields[len(fields)-1]).valid() }

const wrongFields = "the line is malformed: it should hold a source, a version and an h1: hash"

func (p *parser) readEntry(fields []string) (fatal string) {
	last := len(fields) - 1
	calls := fields[last] == callsMark
	if calls {
		last--
	}
	if last < 2 {
		return wrongFields
	}
	source, sourceOK := parseField(fields[0])
	version, versionOK := parseField(fields[last-1])
	content, extraOK := parseContent(fields[1:last-1], fields[last])
	switch {
	case !extraOK:
		return wrongFields
	case !sourceOK || !versionOK || source == "":
		return "the line is malformed: its source or version cannot be read"
	case !content.Sum.valid():
		return "the line is malformed: its hash is not h1: and a SHA-256 sum in base64"
	}
	entry := Entry{Key: Key{Source: source, Version: version}, Content: content, Calls: calls, Line: p.line}
	p.entries = append(p.entries, entry)
	return ""
}

// index keeps one entry for each package, once the file's version is known.
func (p *parser) index() {
	var last Entry
	for _, entry := range p.entries {
		p.line, entry.Content, entry.Partial = entry.Line, entry.In(p.version), p.version == Version1
		key := entry.Key.Masked()
		earlier, repeated := p.byPackage[key]
		switch {
		case repeated && earlier.Content != entry.Content:
			message := fmt.Sprintf("%s has two hashes, here and on line %d; find out which is right, and delete the other", entry.Name(), earlier.Line)
			p.problems = append(p.problems, Problem{Line: p.line, Message: message})
		case repeated:
			p.noteDisorder(fmt.Sprintf("the line repeats line %d", earlier.Line))
			earlier.Calls = earlier.Calls || entry.Calls
			p.byPackage[key] = earlier
		default:
			if compareEntries(last, entry) > 0 {
				p.noteDisorder("its lines are not sorted")
			}
			last, p.byPackage[key] = entry, entry
		}
	}
}

func (p *parser) noteDisorder(message string) {
	if p.disorder.Line == 0 || p.line < p.disorder.Line {
		p.disorder = Problem{Line: p.line, Message: message, Repairable: true, Untidy: true}
	}
}

// finish adds at most one problem with the file's shape, since one rewrite repairs them all.
func (p *parser) finish() {
	switch {
	case p.marker != 0:
		p.problems = append(p.problems, Problem{Line: p.conflictLine, Message: brokenConflict})
	case !p.hasHeader && len(p.entries) > 0:
		p.problems = append(p.problems, Problem{Line: 1, Message: fmt.Sprintf("it has no format version; the first line should be \"%s %d\"", headerWord, Newest)})
	case p.conflictLine > 0:
		p.problems = append(p.problems, Problem{Line: p.conflictLine, Message: "it holds an unresolved merge conflict", Repairable: true})
	case !p.hasHeader:
		p.problems = append(p.problems, Problem{Message: "it is empty", Repairable: true})
	case p.disorder.Line > 0:
		p.problems = append(p.problems, p.disorder)
	}
}
