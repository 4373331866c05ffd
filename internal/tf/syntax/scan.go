package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// scanner recognises HCL's native syntax in one pass, without tokens or a tree.
// It accepts just what hclsyntax accepts, and measures what hclsyntax would
// spend on the text. Its methods return false at the first error, and leave its offset in at.
type scanner struct {
	file string
	text string
	at   int
	// newlines says that a line break ends what is being read, as it does outside brackets.
	newlines bool
	// placeholder, if set, is a word that may stand alone on a line; attributes may then repeat.
	placeholder string

	// end is the offset just after the last token.
	end int
	// depth counts the open constructs, and height is that of the tallest
	// finished expression within the innermost one.
	depth, height int
	tooDeep       bool
	longNumber    bool
	tokens        int
	joinCost      float64
	longHeredocs  []heredoc

	counted, line int
	attributes    []Attribute
	blocks        []Block
}

func newScanner(file, text string) *scanner {
	return &scanner{file: file, text: text, newlines: true, line: 1}
}

// lineOf returns the line of an offset that is no earlier than the last one asked for.
func (s *scanner) lineOf(offset int) int {
	s.line += strings.Count(s.text[s.counted:offset], "\n")
	s.counted = offset
	return s.line
}

// peek skips blanks and comments and returns the next byte: '\n' for any line
// break that counts, and 0 at the end of the text.
func (s *scanner) peek() byte {
	for s.at < len(s.text) {
		c := s.text[s.at]
		switch {
		case c == ' ' || c == '\t' || c == '\r' && s.byteAt(s.at+1) == '\n':
			s.at++
		case c == '\n' && !s.newlines:
			s.advanceBlank(1)
		case c == '#' || c == '/' && s.byteAt(s.at+1) == '/':
			length := strings.IndexByte(s.text[s.at:], '\n')
			if length < 0 {
				length = len(s.text) - s.at
			}
			s.advanceBlank(length)
		case c == '/' && s.byteAt(s.at+1) == '*':
			length := strings.Index(s.text[s.at+2:], "*/")
			if length < 0 {
				return invalidByte
			}
			s.advanceBlank(length + len("/**/"))
		case c == 0:
			return invalidByte
		default:
			return c
		}
	}
	return 0
}

// invalidByte starts no token.
const invalidByte = '@'

func (s *scanner) byteAt(offset int) byte {
	if offset < len(s.text) {
		return s.text[offset]
	}
	return 0
}

func (s *scanner) advanceBlank(length int) {
	s.at += length
	s.tokens++
}

// advance consumes a token.
func (s *scanner) advance(length int) {
	s.advanceBlank(length)
	s.end = s.at
}

// take consumes symbol if it comes next.
func (s *scanner) take(symbol string) bool {
	if s.peek() != symbol[0] || !strings.HasPrefix(s.text[s.at:], symbol) {
		return false
	}
	s.advance(len(symbol))
	return true
}

// takeEquals consumes an equals sign that is not the start of "=>" or "==".
func (s *scanner) takeEquals() bool {
	return s.peek() == '=' && s.byteAt(s.at+1) != '>' && s.byteAt(s.at+1) != '=' && s.take("=")
}

// takeWord consumes the next identifier and returns it, or "" if none comes next.
func (s *scanner) takeWord() string {
	s.peek()
	word := s.wordAt(s.at)
	if word != "" {
		s.advance(len(word))
	}
	return word
}

func (s *scanner) takeKeyword(keyword string) bool {
	return s.peek() == keyword[0] && s.wordAt(s.at) == keyword && s.take(keyword)
}

func (s *scanner) wordAt(start int) string {
	end, ascii := start, true
	for ; end < len(s.text); end++ {
		c := s.text[end]
		if c >= utf8.RuneSelf {
			ascii = false
		} else if !isLetter(c) && (end == start || !isDigit(c) && c != '-') {
			break
		}
	}
	word := s.text[start:end]
	if !ascii && (strings.HasPrefix(word, byteOrderMark) || !utf8.ValidString(word) || !hclsyntax.ValidIdentifier(word)) {
		return ""
	}
	return word
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// number consumes a number, which starts with the digit at hand.
func (s *scanner) number(allowDot bool) bool {
	end, dots, exponent := s.at, 0, false
	for i, pending := s.at, 0; i < len(s.text); i++ {
		c := s.text[i]
		if c == '.' {
			pending++
			continue
		}
		if c|0x20 == 'e' {
			if i++; s.byteAt(i) == '+' || s.byteAt(i) == '-' {
				i++
			}
		}
		if !isDigit(s.byteAt(i)) {
			break
		}
		end, dots, exponent = i+1, pending, exponent || !isDigit(c)
	}
	if s.longNumber = end-s.at > MaxDigits; s.longNumber || dots > 1 || dots == 1 && !allowDot {
		return false
	}
	if exponent {
		if _, err := cty.ParseNumberVal(s.text[s.at:end]); err != nil {
			return false
		}
	}
	s.advance(end - s.at)
	return true
}

// enter opens a level of nesting, which the caller closes by lowering depth.
func (s *scanner) enter() bool {
	s.depth++
	s.tooDeep = s.depth > MaxDepth
	return !s.tooDeep
}
