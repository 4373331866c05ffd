package syntax

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Parse reads a file in HCL's native syntax. The body is nil if there is a problem.
func Parse(name string, src []byte) (*hclsyntax.Body, *Problem) {
	if problem := checkSize(name, src); problem != nil {
		return nil, problem
	}
	s := newScanner(name, string(src))
	if _, ok := s.wholeFile(); !ok {
		return s.describeError()
	}
	if problem := s.overLimit(1); problem != nil {
		return nil, problem
	}
	body, diags := s.build(s.text)
	if problem := FirstProblem(name, diags); problem != nil {
		return nil, problem
	}
	return body, nil
}

// build has hclsyntax parse text, which starts with what s has read.
func (s *scanner) build(text string) (*hclsyntax.Body, hcl.Diagnostics) {
	file, diags := hclsyntax.ParseConfig(hideHeredocs(text, s.longHeredocs), s.file, hcl.InitialPos)
	body, _ := file.Body.(*hclsyntax.Body)
	if !diags.HasErrors() {
		restoreHeredocs(body, text, s.longHeredocs, 0)
	}
	return body, diags
}

// overLimit says why the text that s has read, which starts on firstLine, must not go to hclsyntax.
func (s *scanner) overLimit(firstLine int) *Problem {
	pos := func() Pos { return Pos{File: s.file, Line: firstLine - 1 + lineAt(s.text, s.at)} }
	switch {
	case s.tooDeep:
		return tooDeep(pos())
	case s.longNumber:
		return &Problem{Pos: pos(), Message: fmt.Sprintf("a number is longer than the limit of %d digits", MaxDigits), Hint: "quote it", OverLimit: true}
	case s.tokens > MaxTokens:
		return &Problem{Pos: Pos{File: s.file}, Message: fmt.Sprintf("the text is longer than the limit of %d tokens", MaxTokens), Hint: "split it", OverLimit: true}
	case s.joinCost > maxJoinCost:
		return &Problem{
			Pos:       Pos{File: s.file},
			Message:   "its templates have too many lines or $ and % signs to be parsed in reasonable time",
			Hint:      "split the longest, or move it to a file of its own",
			OverLimit: true,
		}
	}
	return nil
}

// describeError gets hclsyntax's message for the error at which s stopped. The text
// after it was not checked against the limits, so hclsyntax sees only a little of it.
// If that is the whole file and hclsyntax accepts it, its tree is returned.
func (s *scanner) describeError() (*hclsyntax.Body, *Problem) {
	if s.tooDeep || s.longNumber {
		return nil, s.overLimit(1)
	}
	pos := Pos{File: s.file, Line: lineAt(s.text, s.at)}
	problem := &Problem{Pos: pos, Message: "invalid syntax", Hint: "look for an unclosed bracket, string or heredoc"}
	if s.overLimit(1) == nil {
		end := windowEnd(s.text, s.at)
		body, diags := s.build(s.text[:end])
		if !diags.HasErrors() && end == len(s.text) {
			return body, nil
		}
		// The lexer's errors come first, though they may be further on in the file.
		for i, diag := range diags {
			if diag.Subject != nil && diag.Subject.Start.Line <= pos.Line && diag.Severity == hcl.DiagError {
				problem = FirstProblem(s.file, diags[i:])
				break
			}
		}
	}
	if line := s.text[strings.LastIndexByte(s.text[:s.at], '\n')+1:]; strings.HasPrefix(line, "<<<<<<<") {
		problem = &Problem{Pos: pos, Message: "the file holds the markers of a merge conflict", Hint: "resolve the conflict"}
	}
	return nil, cmp.Or(notText(s.file, s.text), problem)
}

// windowEnd returns how far past an error the text is sure to be harmless to hclsyntax.
func windowEnd(text string, errorAt int) int {
	const maxBytes = 16 << 10
	end := errorAt
	for openers := 0; end < len(text) && end-errorAt < maxBytes && openers < MaxDepth; end++ {
		if strings.IndexByte("([{!-?*$%", text[end]) >= 0 {
			openers++
		}
	}
	if lastBreak := strings.LastIndexByte(text[errorAt:end], '\n'); end < len(text) && lastBreak >= 0 {
		return errorAt + lastBreak + 1
	}
	return end
}
