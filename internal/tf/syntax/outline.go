package syntax

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Body is the outline of a file or block: its structure, with the expressions
// checked but left as text. Its strings share the memory of the whole file.
type Body struct {
	Attributes []Attribute
	Blocks     []Block
}

// Block is a block in an outline.
type Block struct {
	Type   string
	Labels []string
	Line   int
	// Start, Open and End are the byte offsets of the block, of its opening
	// brace and of what follows its closing one.
	Start, Open, End int
	Body
}

// Attribute is an argument in an outline.
type Attribute struct {
	Name string
	Line int
	// Start is the byte offset of the name.
	Start int
	Value Expr
}

// Attribute returns the first attribute of a name.
func (b Body) Attribute(name string) (Attribute, bool) {
	for _, attribute := range b.Attributes {
		if attribute.Name == name {
			return attribute, true
		}
	}
	return Attribute{}, false
}

// Outline checks a file in native syntax as Parse does, in a small part of the
// time. Building no tree, it has no limit on tokens or on the size of templates.
func Outline(name string, src []byte) (Body, *Problem) { return OutlineWithPlaceholders(name, src, "") }

// OutlineWithPlaceholders is Outline for the output of a template that was not run. A
// word that contains placeholder may stand alone, and becomes an attribute with no
// value. Attributes may repeat, as they do in the branches of a condition.
func OutlineWithPlaceholders(name string, src []byte, placeholder string) (Body, *Problem) {
	if problem := checkSize(name, src); problem != nil {
		return Body{}, problem
	}
	s := newScanner(name, string(src))
	s.placeholder = placeholder
	if body, ok := s.wholeFile(); ok {
		return body, nil
	}
	tree, problem := s.describeError()
	if problem != nil {
		return Body{}, problem
	}
	return outlineOf(tree, s.text), nil
}

func outlineOf(tree *hclsyntax.Body, text string) Body {
	var body Body
	for _, attribute := range tree.Attributes {
		whole, value := attribute.SrcRange, attribute.Expr.Range()
		body.Attributes = append(body.Attributes, Attribute{
			Name: attribute.Name, Line: whole.Start.Line, Start: whole.Start.Byte,
			Value: Expr{File: value.Filename, Line: value.Start.Line, Start: value.Start.Byte, Text: text[value.Start.Byte:whole.End.Byte]},
		})
	}
	slices.SortFunc(body.Attributes, func(a, b Attribute) int { return a.Start - b.Start })
	for _, block := range tree.Blocks {
		body.Blocks = append(body.Blocks, Block{
			Type: block.Type, Labels: block.Labels, Line: block.TypeRange.Start.Line,
			Start: block.TypeRange.Start.Byte, Open: block.OpenBraceRange.Start.Byte, End: block.CloseBraceRange.End.Byte,
			Body: outlineOf(block.Body, text),
		})
	}
	return body
}
