package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Expr is an expression as it is written, not yet parsed. The zero value is no expression.
type Expr struct {
	File string
	Line int
	// Start is the byte offset of Text in the file.
	Start int
	Text  string
	JSON  bool
}

// IsZero reports whether e is no expression.
func (e Expr) IsZero() bool { return e.Text == "" }

// End is the offset just after e.
func (e Expr) End() int { return e.Start + len(e.Text) }

// PlainString returns the value of an ASCII string with no escapes or sequences.
// It spares the commonest expressions a parse.
func (e Expr) PlainString() (string, bool) {
	if len(e.Text) < 2 || e.Text[0] != '"' || e.Text[len(e.Text)-1] != '"' {
		return "", false
	}
	content := e.Text[1 : len(e.Text)-1]
	if strings.ContainsFunc(content, func(c rune) bool { return c > '~' || c == '"' || c == '\\' || c == '$' || c == '%' }) {
		return "", false
	}
	return content, true
}

// Parse builds the tree of e, with the file's own lines. In JSON, strings are templates.
func (e Expr) Parse() (hclsyntax.Expression, *Problem) {
	if e.JSON {
		return e.parseJSON(true)
	}
	// A heredoc ends only at a line break.
	s := newScanner(e.File, e.Text+"\n")
	s.newlines = false
	return e.parseScanned(s, s.expression() && s.peek() == 0, hclsyntax.ParseExpression)
}

// ParseLiteral is Parse for the places in which a string in JSON is plain text,
// such as a variable's default.
func (e Expr) ParseLiteral() (hclsyntax.Expression, *Problem) {
	if e.JSON {
		return e.parseJSON(false)
	}
	return e.Parse()
}

// ParseReference is Parse for the places in which a string, in either syntax,
// may hold an expression, such as a resource's provider.
func (e Expr) ParseReference() (hclsyntax.Expression, *Problem) {
	if text, quoted := e.PlainString(); quoted {
		e.Text = text
	} else if e.JSON {
		e.Text = JSON{Text: e.Text}.String()
	}
	e.JSON = false
	return e.Parse()
}

func (e Expr) parseScanned(s *scanner, valid bool, parse func([]byte, string, hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics)) (hclsyntax.Expression, *Problem) {
	if problem := s.overLimit(e.Line); problem != nil {
		return nil, problem
	}
	if !valid {
		return nil, &Problem{Pos: Pos{File: e.File, Line: e.Line}, Message: "invalid expression"}
	}
	tree, diags := parse(hideHeredocs(s.text, s.longHeredocs), e.File, hcl.Pos{Line: e.Line, Column: 1, Byte: e.Start})
	if problem := FirstProblem(e.File, diags); problem != nil {
		return nil, problem
	}
	restoreHeredocs(tree, s.text, s.longHeredocs, e.Start)
	return tree, nil
}

func (e Expr) parseJSON(templates bool) (hclsyntax.Expression, *Problem) {
	if len(e.Text) > MaxTokens {
		return nil, &Problem{Pos: Pos{File: e.File, Line: e.Line}, Message: "the value is too long to be evaluated", Hint: "split it", OverLimit: true}
	}
	return JSON{Text: e.Text, Start: e.Start, Line: e.Line}.tree(e.File, templates)
}

// Expression builds the tree of a value of the named file. Its strings are templates.
func (v JSON) Expression(file string) (hclsyntax.Expression, *Problem) { return v.tree(file, true) }

func (v JSON) tree(file string, templates bool) (hclsyntax.Expression, *Problem) {
	at := hcl.Range{Filename: file, Start: hcl.Pos{Line: v.Line, Byte: v.Start}, End: hcl.Pos{Line: v.Line, Byte: v.End()}}
	part := Expr{File: file, Line: v.Line, Start: v.Start, Text: v.String()}
	switch kind := v.Kind(); {
	case kind == JSONScalar:
		return part.Parse()
	case kind == JSONString && templates && (strings.Contains(part.Text, "${") || strings.Contains(part.Text, "%{")):
		s := newScanner(file, part.Text)
		return part.parseScanned(s, s.bareTemplate(), hclsyntax.ParseTemplate)
	case kind == JSONString:
		return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(part.Text), SrcRange: at}, nil
	}
	tuple, object := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: at}, &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: at}
	for _, member := range v.Members() {
		value, problem := member.Value.tree(file, templates)
		if problem != nil {
			return nil, problem
		}
		if v.Kind() == JSONArray {
			tuple.Exprs = append(tuple.Exprs, value)
			continue
		}
		key, problem := member.Key.tree(file, templates)
		if problem != nil {
			return nil, problem
		}
		object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: key, ValueExpr: value})
	}
	if v.Kind() == JSONArray {
		return tuple, nil
	}
	return object, nil
}
