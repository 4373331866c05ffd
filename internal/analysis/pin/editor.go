package pin

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Editor finds the bytes of a version, wherever they are written: in HCL or JSON, in the text that a wrapper
// generates, or in a local. It goes by text, so whoever makes its edits must read the files again, and see that they did
// what was meant and nothing else. It is safe for concurrent use.
type Editor struct {
	Files fs.FS
	// Owns reports whether a file is the repository's own.
	Owns func(name string) bool

	texts    memo.Map[string, string]
	patterns memo.Map[string, *regexp.Regexp]
}

// Splice is a replacement in a file.
type Splice struct {
	Pos syntax.Pos
	Replacement
	// Step says what it does to its value.
	Step string
}

// Search says where a version may be written.
type Search struct {
	// Pos is the line to which the version is ascribed.
	Pos syntax.Pos
	// Keys are the arguments that may have it. Name, if there is one, is that of the entry or block around them.
	Keys []string
	Name string
	// Others are the further files that may have the argument, or a local that it uses.
	Others func() []string
	// Is tells the value from others. A part that could not be followed is a NUL.
	Is func(value string) bool
}

// Value is a string, put together from the places where its parts are written.
type Value struct {
	Text   string
	pos    syntax.Pos
	pieces []piece
	others func() []string
}

// piece is a part of a value. One that could not be followed has no file.
type piece struct {
	file  string
	start int
	text  string
	// locals are those through which it comes.
	locals []string
}

// text returns a file's link-free name and its content, which is empty if it cannot be read.
func (e *Editor) text(name string) (resolved, text string) {
	resolved, _ = treefs.Resolve(e.Files, name)
	return resolved, e.texts.Get(resolved, func() string {
		src, _ := syntax.ReadFile(e.Files, resolved)
		return string(src)
	})
}

func (e *Editor) pattern(text string) *regexp.Regexp {
	return e.patterns.Get(text, func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// The quotes of these patterns may be escaped, as they are in a string that a wrapper writes to a file.
const (
	interpolation = `\$\{(?:[^{}]|\{[^{}]*\})*\}`
	quoted        = `\\?"((?:` + interpolation + `|\\u\w{4}|\\/|[^"\\\n])*)\\?"`
	reference     = `([a-z_][\w-]*(?:\.[\w-]+|\["[\w-]+"\])+)`
	afterName     = `\\?"?\s*`
)

func computed(pos syntax.Pos) *syntax.Problem {
	return &syntax.Problem{Pos: pos, Message: "the version is computed", Hint: "change it where its value is set"}
}

// Find returns the value that a search is for.
func (e *Editor) Find(search Search) (Value, *syntax.Problem) {
	name, text := e.text(search.Pos.File)
	start, end := lineSpan(text, search.Pos.Line)
	matches := e.matches(name, search)
	onLine := slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return m.end < start || m.start > end })
	if len(onLine) == 1 {
		return onLine[0].Value, nil
	}
	// One line may hold a whole file, or stand for all the lines of a generated one.
	first := slices.IndexFunc(matches, func(m match) bool { return m.isNamed && m.end >= start })
	if first >= 0 {
		return matches[first].Value, nil
	}
	for _, other := range append([]string{name}, search.Others()...) {
		for _, m := range e.matches(other, search) {
			if m.isNamed {
				return m.Value, nil
			}
		}
	}
	return Value{}, computed(search.Pos)
}

// match is an argument that has the value of a search. isNamed says that the search's name leads up to it.
type match struct {
	Value
	start, end int
	isNamed    bool
}

func (e *Editor) matches(name string, search Search) (matches []match) {
	name, text := e.text(name)
	argument := e.pattern(`(?:\b|\\n)(?:` + strings.Join(search.Keys, "|") + `)` + afterName + `[=:](?:[\s(]|/\*.*?\*/)*(?:` + quoted + `|` + reference + `)`)
	named := e.pattern(`(?:^|[^\w/.-]|\\n)` + regexp.QuoteMeta(search.Name) + afterName + `[=:{]`)
	previous := 0
	for _, at := range argument.FindAllStringSubmatchIndex(text, -1) {
		if isInComment(text[strings.LastIndexByte(text[:at[0]], '\n')+1 : at[0]]) {
			continue
		}
		value := Value{pos: search.Pos, others: search.Others, pieces: follower{e, search.Others}.argument(name, text, at)}
		for _, p := range value.pieces {
			value.Text += p.text
		}
		if search.Is(value.Text) {
			matches = append(matches, match{value, at[0], at[1], search.Name == "" || named.MatchString(text[previous:at[1]])})
		}
		previous = at[1]
	}
	return matches
}

var openComment = regexp.MustCompile(`(?:^|\s)(?:#|//|/\*(?:[^*]|\*+[^*/])*$)`)

// isInComment reports whether the start of a line has opened a comment.
func isInComment(lead string) bool {
	// In a generated file that is one string, only the last of its lines counts.
	return openComment.MatchString(lead[strings.LastIndex(lead, `\n`)+1:])
}

// lineSpan returns where a line starts and ends.
func lineSpan(text string, line int) (start, end int) {
	for each := range strings.Lines(text) {
		start, end = end, end+len(each)
		line--
		if line <= 0 {
			break
		}
	}
	return start, end - 1
}

// OnLine returns the first place on a line that has just the text old, after what the pattern lead matches.
func (e *Editor) OnLine(pos syntax.Pos, lead, old string) (Value, *syntax.Problem) {
	name, text := e.text(pos.File)
	start, end := lineSpan(text, pos.Line)
	at := e.pattern(lead + `.*?(?:^|[^\d.])(` + regexp.QuoteMeta(old) + `)(?:$|[^\w-])`).FindStringSubmatchIndex(text[start : end+1])
	if at == nil {
		return Value{}, computed(pos)
	}
	return Value{Text: old, pos: pos, pieces: []piece{{file: name, start: start + at[2], text: old}}}, nil
}

// Splices places some replacements of a value in the files. Each must lie in one piece of it.
func (e *Editor) Splices(value Value, replacements ...Replacement) (splices []Splice, _ *syntax.Problem) {
	for _, r := range replacements {
		p, offset := value.pieceOf(r)
		if p.file == "" {
			return nil, computed(value.pos)
		}
		_, text := e.text(p.file)
		shift := p.start - offset
		splice := Splice{Pos: syntax.Pos{File: p.file, Line: strings.Count(text[:r.Start+shift], "\n") + 1}, Replacement: Replacement{r.Start + shift, r.End + shift, r.Text}}
		splice.Step = fmt.Sprintf("%s becomes %s", value.Text[r.Start:r.End], r.Text)
		problem := cmp.Or(e.refusal(splice.Pos), e.otherUse(value, p))
		if problem != nil {
			return nil, problem
		}
		splices = append(splices, splice)
	}
	return splices, nil
}

// pieceOf returns the piece that holds a replacement, and its offset in the value.
func (v Value) pieceOf(r Replacement) (piece, int) {
	offset := 0
	for _, p := range v.pieces {
		if r.Start >= offset && r.End <= offset+len(p.text) {
			return p, offset
		}
		offset += len(p.text)
	}
	return piece{}, 0
}

func (e *Editor) refusal(pos syntax.Pos) *syntax.Problem {
	_, text := e.text(pos.File)
	switch {
	case !e.Owns(pos.File):
		return &syntax.Problem{Pos: pos, Message: "this file is not the repository's own: git ignores it, or it lies in a submodule"}
	case isGenerated([]byte(text)):
		return &syntax.Problem{Pos: pos, Message: "the file is generated", Hint: "change the version in what generates it"}
	}
	return nil
}

// AddVersion returns the splice that gives a version to a call which has none.
func (e *Editor) AddVersion(want ModuleWant) ([]Splice, *syntax.Problem) {
	result := SetModules(e.Files, []ModuleWant{want})
	if len(result.Refusals) > 0 {
		return nil, &result.Refusals[0].Problem
	}
	before, after := result.Edits[0].Before, result.Edits[0].After
	start, tail := 0, 0
	for start < len(before) && before[start] == after[start] {
		start++
	}
	for tail < len(before)-start && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	added := Replacement{start, len(before) - tail, string(after[start : len(after)-tail])}
	return []Splice{{want.Call.CallPos, added, "pinned to " + want.Version}}, e.refusal(want.Call.CallPos)
}

// Apply returns the edits that make some splices, sorted by path. Of those that overlap, only the first is made.
func (e *Editor) Apply(splices []Splice) (edits []Edit) {
	byFile := map[string][]Replacement{}
	for _, splice := range splices {
		byFile[splice.Pos.File] = append(byFile[splice.Pos.File], splice.Replacement)
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		slices.SortStableFunc(byFile[name], func(a, b Replacement) int { return cmp.Compare(a.Start, b.Start) })
		var apart []Replacement
		for _, r := range byFile[name] {
			if len(apart) == 0 || r.Start > apart[len(apart)-1].End {
				apart = append(apart, r)
			}
		}
		_, text := e.text(name)
		edits = append(edits, Edit{Path: name, Before: []byte(text), After: []byte(Replaced(text, apart))})
	}
	return edits
}
