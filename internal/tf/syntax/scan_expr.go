package syntax

import "strings"

// expression reads one expression. Precedence does not bear on validity, so it
// is read as a flat chain, whose length bounds the height of its tree.
func (s *scanner) expression() bool {
	if !s.enter() {
		return false
	}
	outer, links := s.height, 0
	s.height = 0
	for more := true; more; more = s.binaryOperator() {
		if !s.operand(&links) {
			return false
		}
	}
	if s.take("?") && (!s.expression() || !s.take(":") || !s.expression()) {
		return false
	}
	if s.height += links; s.height > MaxDepth {
		s.tooDeep = true
		return false
	}
	s.height = max(s.height, outer)
	s.depth--
	return true
}

func (s *scanner) binaryOperator() bool {
	switch s.peek() {
	case '+', '-', '*', '/', '%':
		s.advance(1)
		return true
	case '<':
		return s.take("<=") || s.take("<")
	case '>':
		return s.take(">=") || s.take(">")
	case '=', '!', '&', '|':
		return s.take("==") || s.take("!=") || s.take("&&") || s.take("||")
	}
	return false
}

// link counts one more operator or step of a chain.
func (s *scanner) link(links *int) bool {
	*links++
	s.tooDeep = *links > MaxDepth
	return !s.tooDeep
}

func (s *scanner) operand(links *int) bool {
	for next := s.peek(); next == '-' || next == '!'; next = s.peek() {
		if s.advance(1); !s.link(links) {
			return false
		}
	}
	// The parser recurses on each prefix, and on each splat, while it reads what follows.
	outer := s.depth
	s.depth += *links
	ok := s.link(links) && s.term(links) && s.steps(links)
	s.depth = outer
	return ok
}

// steps reads attribute accesses, indexes and splats.
func (s *scanner) steps(links *int) bool {
	for inSplat := false; ; {
		var ok bool
		switch next := s.peek(); {
		case next == '.' && !strings.HasPrefix(s.text[s.at:], "..."):
			s.advance(1)
			switch next = s.peek(); {
			case next == '*':
				ok, inSplat = !inSplat && s.take("*"), true
			case isDigit(next):
				ok = s.number(false)
			default:
				ok = s.takeWord() != ""
			}
		case next == '[':
			s.advance(1)
			if inSplat = false; s.take("*") {
				ok = s.take("]") && s.enter()
			} else {
				ok = s.enclosed("]", s.expression)
			}
		default:
			return true
		}
		if !ok || !s.link(links) {
			return false
		}
	}
}

// enclosed reads content and then closer, with line breaks ignored.
func (s *scanner) enclosed(closer string, content func() bool) bool {
	outer := s.newlines
	s.newlines = false
	ok := content() && s.take(closer)
	s.newlines = outer
	return ok
}

func (s *scanner) term(links *int) bool {
	switch next := s.peek(); {
	case next == '"':
		_, ok := s.quoted()
		return ok
	case next == '<':
		return s.heredoc()
	case isDigit(next):
		return s.number(true)
	case s.take("("):
		return s.enclosed(")", s.expression)
	case s.take("["):
		return s.enclosed("]", s.tuple)
	case s.take("{"):
		return s.enclosed("}", s.object)
	}
	if s.takeWord() == "" {
		return false
	}
	namespaced := false
	for ; s.take("::"); namespaced = true {
		if s.takeWord() == "" || !s.link(links) {
			return false
		}
	}
	if s.take("(") {
		return s.enclosed(")", s.arguments)
	}
	return !namespaced
}

func (s *scanner) arguments() bool {
	for s.peek() != ')' {
		if !s.expression() {
			return false
		}
		if s.take("...") || !s.take(",") {
			break
		}
	}
	return true
}

func (s *scanner) tuple() bool {
	if s.takeKeyword("for") {
		return s.forHeader() && s.take(":") && s.expression() && s.forCondition()
	}
	for s.peek() != ']' {
		if !s.expression() {
			return false
		}
		if !s.take(",") {
			break
		}
	}
	return true
}

func (s *scanner) object() bool {
	if s.takeKeyword("for") {
		if !s.forHeader() || !s.take(":") || !s.expression() || !s.take("=>") || !s.expression() {
			return false
		}
		s.take("...")
		return s.forCondition()
	}
	s.newlines = true
	for s.skipLineBreaks() != '}' {
		if !s.expression() || !s.takeEquals() && !s.take(":") || !s.expression() {
			return false
		}
		if !s.take(",") && s.peek() != '\n' {
			break
		}
	}
	return true
}

// forHeader reads what follows the keyword for, up to the end of the collection.
func (s *scanner) forHeader() bool {
	if s.takeWord() == "" || s.take(",") && s.takeWord() == "" {
		return false
	}
	return s.takeKeyword("in") && s.expression()
}

func (s *scanner) forCondition() bool { return !s.takeKeyword("if") || s.expression() }
