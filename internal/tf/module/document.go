package module

import (
	"bytes"
	"errors"
	"io/fs"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// document is the content of one file. Its declarations are read once and kept.
// Its values, which are bulky and seldom matter, are read only if an expression needs them.
type document struct {
	documentKey
	sourceTree *sourceTree
	// generated is set for a file that a wrapper writes.
	generated *Generated
	// err says why the file cannot be opened.
	err error

	declared memo.Lazy[*declarations]
	valued   memo.Lazy[*values]
	skimmed  memo.Lazy[skimmedText]
}

// outline is a document's structure.
type outline struct {
	syntax.Body
	// src is the text to which the offsets refer.
	src []byte
	// hasPlaceholders says that the text is a template that was not run: parts are missing, and all its branches appear.
	hasPlaceholders bool
}

// at returns the position of one of the document's lines.
func (d *document) at(line int) position {
	if d.generated == nil {
		return position{pkg: d.sourceTree.id, pos: syntax.Pos{File: d.path, Line: line}}
	}
	pos := d.generated.Pos
	if d.generated.Verbatim && line > 0 {
		pos.Line += line - 1
	}
	return position{pos: pos}
}

func (d *document) syntaxProblem(problem *syntax.Problem) moduleProblem {
	return moduleProblem{position: d.at(problem.Pos.Line), message: problem.Message, hint: problem.Hint, unread: problem.OverLimit}
}

func (d *document) read() ([]byte, error) {
	switch {
	case d.err != nil:
		return nil, d.err
	case d.generated != nil:
		return d.generated.Content, nil
	}
	return syntax.ReadFile(d.sourceTree.files, d.path)
}

func (d *document) outline() (outline, *moduleProblem) {
	src, err := d.read()
	if err != nil {
		return outline{}, new(d.readProblem(syntax.Cause(err)))
	}
	placeholder := ""
	if d.templated && bytes.Contains(src, []byte("<%")) {
		src, placeholder = blankERB(src), UnknownText
	} else if d.generated != nil && bytes.Contains(src, []byte(UnknownText)) {
		placeholder = UnknownText
	}
	var body syntax.Body
	var problem *syntax.Problem
	if d.json {
		body, problem = syntax.OutlineJSON(d.path, src, jsonSchema(d.kind))
	} else {
		body, problem = syntax.OutlineWithPlaceholders(d.path, src, placeholder)
	}
	switch {
	case problem == nil:
		return outline{Body: body, src: src, hasPlaceholders: placeholder != ""}, nil
	case placeholder != "":
		return outline{}, new(unread(d.at(problem.Pos.Line), "the template does not parse until the wrapper has run").
			withHint("keep what the wrapper fills in within strings and values"))
	}
	return outline{}, new(d.syntaxProblem(problem))
}

func (d *document) readProblem(err error) moduleProblem {
	switch at := d.at(0); {
	case errors.Is(err, treefs.ErrOutside) && at.pkg != "":
		return unread(at, "the file was not read: it links to a place outside its package")
	case errors.Is(err, treefs.ErrOutside):
		return unread(at, "the file was not read: it links to a place outside the repository").withHint("use a relative link to a file inside it")
	case errors.Is(err, errIgnoredTarget):
		return unread(at, "the file was not read: %v", err).withHint(buildFirst)
	case errors.Is(err, fs.ErrNotExist):
		return invalid(at, "the file is a link to nothing").withHint("fix or remove the link")
	case errors.Is(err, treefs.ErrLoop), errors.Is(err, treefs.ErrNotRegular), errors.Is(err, treefs.ErrPrivateTarget):
		return invalid(at, "the file cannot be read: %v", err)
	default:
		return unread(at, "the file was not read: %v", err)
	}
}

// jsonSchema names the blocks that matter, with the number of their labels.
func jsonSchema(kind fileKind) syntax.Schema {
	switch kind {
	case testFile:
		return syntax.Schema{"provider": {Labels: 1}, "run": {Labels: 1, Blocks: syntax.Schema{"module": {}}}}
	case stackFile:
		return syntax.Schema{"required_providers": {}, "component": {Labels: 1}, "stack": {Labels: 1}, "removed": {}}
	case configFile:
		return syntax.Schema{
			"terraform": {Blocks: syntax.Schema{"required_providers": {}, "backend": {Labels: 1}, "cloud": {}, "encryption": {}}},
			"language":  {Blocks: syntax.Schema{"compatible_with": {}}}, "moved": {}, "removed": {},
			"provider": {Labels: 1}, "module": {Labels: 1, Blocks: syntax.Schema{"_": {}}}, "variable": {Labels: 1}, "output": {Labels: 1}, "locals": {}, "import": {},
			"resource": {Labels: 2}, "data": {Labels: 2}, "ephemeral": {Labels: 2}, "action": {Labels: 2},
			"check": {Labels: 1, Blocks: syntax.Schema{"data": {Labels: 2}}},
		}
	}
	return nil
}
