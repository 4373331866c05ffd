package syntax

import (
	"slices"
	"strings"
)

// wholeFile reads a configuration file.
func (s *scanner) wholeFile() (Body, bool) {
	if strings.HasPrefix(s.text, byteOrderMark) {
		s.at = len(byteOrderMark)
	}
	return s.body(0)
}

// body reads items up to closer, which it leaves. They gather on stacks that
// all levels share, so that each body costs one allocation of the right size.
func (s *scanner) body(closer byte) (Body, bool) {
	firstAttribute, firstBlock := len(s.attributes), len(s.blocks)
	var names nameSet
	for s.skipLineBreaks() != closer {
		before := len(s.attributes)
		if !s.item() {
			return Body{}, false
		}
		if next := s.peek(); next != '\n' && next != 0 {
			return Body{}, false
		}
		if len(s.attributes) > before && s.placeholder == "" && !names.addLast(s.attributes[firstAttribute:]) {
			return Body{}, false
		}
	}
	return s.popBody(firstAttribute, firstBlock), true
}

func (s *scanner) popBody(firstAttribute, firstBlock int) Body {
	body := Body{
		Attributes: append([]Attribute(nil), s.attributes[firstAttribute:]...),
		Blocks:     append([]Block(nil), s.blocks[firstBlock:]...),
	}
	s.attributes, s.blocks = s.attributes[:firstAttribute], s.blocks[:firstBlock]
	return body
}

func (s *scanner) skipLineBreaks() byte {
	for s.peek() == '\n' {
		s.advanceBlank(1)
	}
	return s.peek()
}

func (s *scanner) item() bool {
	start := s.at
	name := s.takeWord()
	switch next := s.peek(); {
	case name == "":
		return false
	case next == '=':
		return s.attribute(name, start)
	case (next == '\n' || next == 0) && s.placeholder != "" && strings.Contains(name, s.placeholder):
		s.attributes = append(s.attributes, Attribute{Name: name, Start: start, Line: s.lineOf(start)})
		return true
	}
	return s.block(name, start)
}

func (s *scanner) attribute(name string, start int) bool {
	if !s.takeEquals() {
		return false
	}
	s.peek()
	attribute := Attribute{Name: name, Start: start, Line: s.lineOf(start)}
	attribute.Value = Expr{File: s.file, Start: s.at, Line: s.lineOf(s.at)}
	s.height = 0
	if !s.expression() {
		return false
	}
	attribute.Value.Text = s.text[attribute.Value.Start:s.end]
	s.attributes = append(s.attributes, attribute)
	return true
}

func (s *scanner) block(name string, start int) bool {
	block := Block{Type: name, Start: start, Line: s.lineOf(start)}
	for s.peek() != '{' {
		label, ok := s.label()
		if !ok {
			return false
		}
		block.Labels = append(block.Labels, label)
	}
	block.Open = s.at
	s.advance(1)
	ok := s.enter()
	if !ok {
		return false
	}
	if next := s.peek(); next == '\n' || next == '}' {
		block.Body, ok = s.body('}')
	} else {
		block.Body, ok = s.oneLineBody()
	}
	if !ok || !s.take("}") {
		return false
	}
	s.depth--
	block.End = s.at
	s.blocks = append(s.blocks, block)
	return true
}

func (s *scanner) oneLineBody() (Body, bool) {
	start, firstAttribute := s.at, len(s.attributes)
	if name := s.takeWord(); name == "" || !s.attribute(name, start) {
		return Body{}, false
	}
	return s.popBody(firstAttribute, len(s.blocks)), true
}

func (s *scanner) label() (string, bool) {
	if s.peek() != '"' {
		word := s.takeWord()
		return word, word != ""
	}
	start := s.at
	if sequences, ok := s.quoted(); !ok || sequences > 0 {
		return "", false
	}
	return unquote(s.text[start+1 : s.at-1]), true
}

// nameSet finds a repeated attribute. It needs no map for a body of usual size.
type nameSet map[string]bool

// addLast reports whether the last of a body's attributes is the first of its name.
func (n *nameSet) addLast(attributes []Attribute) bool {
	const searchLimit = 32
	earlier, name := attributes[:len(attributes)-1], attributes[len(attributes)-1].Name
	if len(earlier) < searchLimit {
		return !slices.ContainsFunc(earlier, func(a Attribute) bool { return a.Name == name })
	}
	if *n == nil {
		*n = nameSet{}
		for _, attribute := range earlier {
			(*n)[attribute.Name] = true
		}
	}
	repeated := (*n)[name]
	(*n)[name] = true
	return !repeated
}
