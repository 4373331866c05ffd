package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// longHeredocPieces is the size from which a heredoc of plain text is kept from hclsyntax.
const longHeredocPieces = 500

// template is the state of one string or heredoc that is being read.
type template struct {
	start int
	// pieces counts the tokens of literal text, and sequences the interpolations and directives.
	pieces, sequences int
	// open holds the unfinished directives: 'i' for if, 'e' for else, 'f' for for.
	open    []byte
	deepest int
}

// finish accounts for a template, and reports whether its directives are all closed.
func (s *scanner) finish(t *template) bool {
	pieces := float64(t.pieces)
	s.joinCost += pieces * (float64(s.at-t.start) + 2*pieces)
	s.tokens += t.pieces
	s.height += t.deepest
	return len(t.open) == 0
}

// quoted reads a string, and returns how many sequences it holds.
func (s *scanner) quoted() (sequences int, ok bool) {
	t := template{start: s.at}
	s.advance(1)
	for ok = true; ok; {
		switch c := s.byteAt(s.at); {
		case c == '"':
			s.advance(1)
			return t.sequences, s.finish(&t)
		case c == '\\':
			ok = s.escape()
		case c == '\n' || c == '\r' || s.at == len(s.text):
			ok = false
		case c == '$' || c == '%' || c >= utf8.RuneSelf:
			ok = s.special(&t)
		default:
			s.at++
		}
	}
	s.finish(&t)
	return t.sequences, false
}

func (s *scanner) escape() bool {
	digits := 0
	switch s.byteAt(s.at + 1) {
	case 'n', 'r', 't', '"', '\\':
		s.at += 2
		return true
	case 'u':
		digits = 4
	case 'U':
		digits = 8
	}
	end := s.at + 2 + digits
	if end > len(s.text) {
		return false
	}
	code, err := strconv.ParseUint(s.text[s.at+2:end], 16, 31)
	if err != nil || !utf8.ValidRune(rune(code)) {
		return false
	}
	s.at = end
	return true
}

// heredoc reads from "<<" up to the line break after the closing marker.
func (s *scanner) heredoc() bool {
	doc := heredoc{start: s.at}
	if !s.take("<<") {
		return false
	}
	if doc.flush = s.byteAt(s.at) == '-'; doc.flush {
		s.at++
	}
	marker := s.wordAt(s.at)
	if s.at += len(marker); marker == "" || !s.lineBreak() {
		return false
	}
	doc.from = s.at
	t := template{start: s.at}
	for {
		length := strings.IndexByte(s.text[s.at:], '\n')
		if length >= 0 && strings.TrimSpace(s.text[s.at:s.at+length]) == marker {
			doc.to = s.at
			line := strings.TrimSuffix(s.text[s.at:s.at+length], "\r")
			s.advance(len(line))
			if t.sequences == 0 && t.pieces > longHeredocPieces && doc.canHide(s.text) {
				s.longHeredocs, t.pieces = append(s.longHeredocs, doc), 0
			}
			return s.finish(&t) && !strings.Contains(line, "\r")
		}
		if !s.templateLine(&t) || !s.lineBreak() {
			s.finish(&t)
			return false
		}
	}
}

// bareTemplate reads the whole text as a template, as a string in JSON is read.
func (s *scanner) bareTemplate() bool {
	t := template{}
	ok := s.templateLine(&t)
	for ok && s.lineBreak() {
		ok = s.templateLine(&t)
	}
	return s.finish(&t) && ok && s.at == len(s.text)
}

func (s *scanner) lineBreak() bool {
	if strings.HasPrefix(s.text[s.at:], "\r\n") {
		s.at++
	}
	if s.byteAt(s.at) != '\n' {
		return false
	}
	s.at++
	return true
}

// templateLine reads text and sequences up to a line's end.
func (s *scanner) templateLine(t *template) bool {
	t.pieces++
	for s.at < len(s.text) {
		switch c := s.text[s.at]; {
		case c == '\n' || c == '\r':
			return true
		case c != '$' && c != '%' && c < utf8.RuneSelf:
			s.at++
		case !s.special(t):
			return false
		}
	}
	return true
}

// special reads what starts with '$', '%' or a byte beyond ASCII.
func (s *scanner) special(t *template) bool {
	c := s.text[s.at]
	switch {
	case c >= utf8.RuneSelf:
		return s.multibyte()
	case s.byteAt(s.at+1) == '{':
		return s.sequence(t)
	case s.byteAt(s.at+1) == c && s.byteAt(s.at+2) == '{':
		s.at += 2
	}
	s.at++
	t.pieces += 2
	return true
}

// multibyte is as lax as hclsyntax, which checks only the form of the bytes.
func (s *scanner) multibyte() bool {
	length := 0
	for lead := s.text[s.at]; lead&0x80 != 0; lead <<= 1 {
		length++
	}
	if length < 2 || length > utf8.UTFMax {
		return false
	}
	for i := 1; i < length; i++ {
		if utf8.RuneStart(s.byteAt(s.at + i)) {
			return false
		}
	}
	s.at += length
	return true
}

func (s *scanner) sequence(t *template) bool {
	interpolation := s.text[s.at] == '$'
	if s.advance(2); s.byteAt(s.at) == '~' {
		s.at++
	}
	t.sequences++
	outer := s.newlines
	s.newlines = false
	ok := interpolation && s.expression() || !interpolation && s.directive(t)
	ok = ok && (s.take("}") || s.take("~}"))
	s.newlines = outer
	return ok
}

func (s *scanner) directive(t *template) bool {
	var innermost byte
	if len(t.open) > 0 {
		innermost = t.open[len(t.open)-1]
	}
	switch keyword := s.takeWord(); {
	case keyword == "if" || keyword == "for":
		t.open = append(t.open, keyword[0])
		t.deepest = max(t.deepest, len(t.open))
		return s.enter() && (keyword == "if" && s.expression() || keyword == "for" && s.forHeader())
	case keyword == "else" && innermost == 'i':
		t.open[len(t.open)-1] = 'e'
		return true
	case keyword == "endif" && (innermost == 'i' || innermost == 'e'), keyword == "endfor" && innermost == 'f':
		t.open = t.open[:len(t.open)-1]
		s.depth--
		return true
	}
	return false
}

// unquote returns the value of a valid string's content that holds no sequence.
func unquote(content string) string { return unescape(content, true) }

func unescape(text string, backslashes bool) string {
	if !strings.ContainsAny(text, `\$%`) {
		return text
	}
	var value strings.Builder
	for text != "" {
		switch {
		case text[0] == '\\' && backslashes:
			char, _, rest, _ := strconv.UnquoteChar(text, '"')
			value.WriteRune(char)
			text = rest
		case strings.HasPrefix(text, "$${") || strings.HasPrefix(text, "%%{"):
			value.WriteString(text[1:3])
			text = text[3:]
		default:
			value.WriteByte(text[0])
			text = text[1:]
		}
	}
	return value.String()
}
