package pin

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// What may be pinned, as hints name it.
const providerSubject, moduleSubject = "provider", "module"

// file is a file of the root, as the edits so far have left it.
type file struct {
	path                   string
	linked, override, json bool
	outline                func(src []byte) (syntax.Body, *syntax.Problem)

	before, src []byte
	body        syntax.Body
	newline     string
	// subject is what is being pinned, for hints.
	subject string
}

func openFile(fsys fs.FS, listed module.File) (*file, error) {
	src, err := syntax.ReadFile(fsys, listed.Path)
	if err != nil {
		return nil, err
	}
	body, problem := listed.Outline(src)
	if problem != nil {
		return nil, *problem
	}
	f := &file{
		path: listed.Path, linked: listed.Linked, override: listed.Override, json: listed.IsJSON(), outline: listed.Outline,
		before: src, src: src, body: body, newline: "\n", subject: providerSubject,
	}
	if first, _, _ := bytes.Cut(src, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		f.newline = "\r\n"
	}
	return f, nil
}

func newFile(path, newline string) *file {
	return &file{path: path, newline: newline, subject: providerSubject, outline: func(src []byte) (syntax.Body, *syntax.Problem) { return syntax.Outline(path, src) }}
}

// refusal says why the file must not be edited at a line, or is nil.
func (f *file) refusal(line int) *syntax.Problem {
	const headerSize = 300
	pos := syntax.Pos{File: f.path, Line: line}
	switch {
	case f.linked:
		return linkRefusal(pos, f.subject)
	case bytes.Contains(f.src[:min(len(f.src), headerSize)], []byte("DO NOT EDIT")):
		return &syntax.Problem{Pos: pos, Message: "the file is generated", Hint: "pin the " + f.subject + " in what generates it"}
	}
	return nil
}

func linkRefusal(pos syntax.Pos, subject string) *syntax.Problem {
	return &syntax.Problem{Pos: pos, Message: "the root has only a link to this file, which other roots may share", Hint: "pin the " + subject + " here by hand, for all of them"}
}

// splice replaces a range of bytes with text, whose line breaks become the file's.
type splice struct {
	start, end int
	text       string
}

func insert(at int, text string) splice { return splice{start: at, end: at, text: text} }

// apply makes splices, which are in order, unless the file must not be edited or would no longer parse.
func (f *file) apply(line int, splices ...splice) *syntax.Problem {
	if problem := f.refusal(line); problem != nil {
		return problem
	}
	src := f.src
	for _, s := range slices.Backward(splices) {
		src = slices.Concat(src[:s.start], []byte(strings.ReplaceAll(s.text, "\n", f.newline)), src[s.end:])
	}
	body, problem := f.outline(src)
	if problem != nil {
		return &syntax.Problem{Pos: syntax.Pos{File: f.path, Line: line}, Message: "this layout cannot be edited safely", Hint: "pin the " + f.subject + " by hand"}
	}
	f.src, f.body = src, body
	return nil
}

// formatted keeps a file that passed the engines' fmt passing it. That only aligns the edited entries.
func (f *file) formatted() []byte {
	const maxFormatted = 1 << 20
	before := bytes.TrimPrefix(f.before, []byte("\xef\xbb\xbf"))
	if f.json || len(before) > maxFormatted || !bytes.Equal(hclwrite.Format(before), before) {
		return f.src
	}
	mark := len(f.before) - len(before)
	return slices.Concat(f.src[:mark], hclwrite.Format(f.src[mark:]))
}

// indentAt returns the blanks that open the line of an offset, and whether nothing else precedes the offset.
func (f *file) indentAt(offset int) (indent string, first bool) {
	line := string(f.src[bytes.LastIndexByte(f.src[:offset], '\n')+1 : offset])
	rest := strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest == ""
}

// blocks returns the terraform blocks, and the required_providers blocks inside them.
func (f *file) blocks() (terraform, requirements []syntax.Block) {
	for _, block := range f.body.Blocks {
		if block.Type != "terraform" {
			continue
		}
		terraform = append(terraform, block)
		for _, inner := range block.Blocks {
			if inner.Type == "required_providers" {
				requirements = append(requirements, inner)
			}
		}
	}
	return terraform, requirements
}
