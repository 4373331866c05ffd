package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apparentlymart/go-textseg/v15/textseg"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// heredoc is a long heredoc of plain text. hclsyntax joins a heredoc's lines in
// quadratic time, so it is given a stand-in of the same size and the same number
// of lines, and the value is put into the tree afterwards.
type heredoc struct {
	// start is the offset of "<<"; the content lies between from and to.
	start, from, to int
	flush           bool
}

const standInOpen, standInClose = "${0/*", "*/}\n"

func (h heredoc) padding(text string) (lineBreaks, spaces int) {
	lineBreaks = strings.Count(text[h.from:h.to], "\n") - 1
	return lineBreaks, h.to - h.from - lineBreaks - len(standInOpen) - len(standInClose)
}

func (h heredoc) canHide(text string) bool {
	_, spaces := h.padding(text)
	return spaces >= 0
}

// hideHeredocs returns text with a stand-in for the content of each heredoc.
func hideHeredocs(text string, docs []heredoc) []byte {
	src := []byte(text)
	for _, doc := range docs {
		lineBreaks, spaces := doc.padding(text)
		copy(src[doc.from:], standInOpen+strings.Repeat(" ", spaces)+strings.Repeat("\n", lineBreaks)+standInClose)
	}
	return src
}

// restoreHeredocs replaces the stand-ins in a tree that was parsed from offset base on.
func restoreHeredocs(tree hclsyntax.Node, text string, docs []heredoc, base int) {
	if len(docs) == 0 {
		return
	}
	_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
		template, ok := node.(*hclsyntax.TemplateExpr)
		if !ok {
			return nil
		}
		i, found := slices.BinarySearchFunc(docs, template.SrcRange.Start.Byte-base, func(doc heredoc, start int) int { return doc.start - start })
		if found {
			content := hcl.RangeBetween(template.Parts[0].Range(), template.Parts[len(template.Parts)-1].Range())
			content.Start.Byte, content.Start.Column = base+docs[i].from, 1
			template.Parts = []hclsyntax.Expression{&hclsyntax.LiteralValueExpr{Val: cty.StringVal(docs[i].value(text)), SrcRange: content}}
		}
		return nil
	})
}

func (h heredoc) value(text string) string {
	content := unescape(text[h.from:h.to], false)
	if !h.flush {
		return content
	}
	// Blank lines neither count towards the common indentation nor lose it.
	common := len(content)
	for line := range strings.Lines(content) {
		if rest := strings.TrimLeftFunc(line, unicode.IsSpace); rest != "" {
			common = min(common, utf8.RuneCountInString(line[:len(line)-len(rest)]))
		}
	}
	var value strings.Builder
	for line := range strings.Lines(content) {
		if strings.TrimSpace(line) != "" {
			line = withoutFirst(common, line)
		}
		value.WriteString(line)
	}
	return value.String()
}

// withoutFirst drops n characters as hclsyntax counts them: a space takes its combining marks along.
func withoutFirst(n int, line string) string {
	rest := []byte(line)
	for range n {
		// It fails only on a partial input.
		size, _, _ := textseg.ScanGraphemeClusters(rest, true)
		rest = rest[size:]
	}
	return line[len(line)-len(rest):]
}
