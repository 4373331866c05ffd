package versiontext

import (
	"bytes"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// placeholder is as long as the shortest interpolation.
const placeholder = "____"

// withoutSequences returns a string or heredoc with underscores for each interpolation and spaces
// for each directive, so that every byte keeps its offset. It fails for any other expression.
func withoutSequences(template string) (literal string, ok bool) {
	// A heredoc ends only at a line break.
	src := []byte(template + "\n")
	tokens, diags := hclsyntax.LexExpression(src, "", hcl.InitialPos)
	if diags.HasErrors() {
		return "", false
	}
	var opener hclsyntax.Token
	depth := 0
	for _, token := range tokens[1:] {
		switch token.Type {
		case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			if depth == 0 {
				opener = token
			}
			depth++
		case hclsyntax.TokenTemplateSeqEnd:
			depth--
			if depth == 0 {
				blank(src[opener.Range.Start.Byte:token.Range.End.Byte], opener.Type)
			}
		case hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
			if depth == 0 {
				return string(src[:len(template)]), token.Range.End.Byte >= len(strings.TrimRight(template, "\r\n"))
			}
		}
	}
	return "", false
}

func blank(sequence []byte, opener hclsyntax.TokenType) {
	filler := placeholder[:1]
	if opener == hclsyntax.TokenTemplateControl {
		filler = " "
	}
	copy(sequence, bytes.Repeat([]byte(filler), len(sequence)))
}

// unescapeSequences gives an escaped sequence the meaning that it has in the generated file, at the same offset.
var unescapeSequences = strings.NewReplacer("$${", " ${", "%%{", " %{")

// generated adds the versions that a generate block writes out in a heredoc, if that becomes native configuration.
func (f *finder) generated(block syntax.Block) {
	target, _ := block.Attribute("path")
	name, _ := target.Value.PlainString()
	contents, _ := block.Attribute("contents")
	isConfig := module.IsConfigFile(path.Base(name)) && path.Ext(name) != ".json"
	if !isConfig || !strings.HasPrefix(contents.Value.Text, "<<") {
		return
	}
	literal, isTemplate := withoutSequences(contents.Value.Text)
	if !isTemplate {
		return
	}
	literal = strings.TrimRight(literal, "\r\n")
	lines := span{strings.IndexByte(literal, '\n') + 1, strings.LastIndexByte(literal, '\n') + 1}
	inner := finder{text: unescapeSequences.Replace(lines.in(literal))}
	body, problem := syntax.OutlineWithPlaceholders(name, []byte(inner.text), placeholder)
	if problem != nil {
		return
	}
	inner.body(body, moduleDialect)
	offset := contents.Value.Start + lines.start
	for _, p := range inner.places {
		p.version = span{offset + p.version.start, offset + p.version.end}
		p.comment = span{offset + p.comment.start, offset + p.comment.end}
		f.places = append(f.places, p)
	}
}
