package syntax

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

// JSONKind is the kind of a JSON value.
type JSONKind int

// The kinds of JSON value.
const (
	// JSONScalar is a number, true, false or null.
	JSONScalar JSONKind = iota
	JSONString
	JSONArray
	JSONObject
)

// JSON is a value in a valid JSON text. Its children are read on demand.
type JSON struct {
	// Text is the value as it is written, from the byte offset Start on.
	Text  string
	Start int
	Line  int
}

// Member is an element of an array, or of an object; there, keys may repeat.
type Member struct {
	// Key is the zero value in an array.
	Key   JSON
	Value JSON
}

// ParseJSON checks a JSON file and returns its top value.
func ParseJSON(name string, src []byte) (JSON, *Problem) {
	if problem := checkSize(name, src); problem != nil {
		return JSON{}, problem
	}
	text := string(src)
	if strings.HasPrefix(text, byteOrderMark) {
		return JSON{}, &Problem{Pos: Pos{File: name, Line: 1}, Message: "a JSON file must not start with a byte order mark", Hint: "save it as UTF-8 without one"}
	}
	if depth, offset := JSONDepth(text); depth > MaxDepth {
		return JSON{}, tooDeep(Pos{File: name, Line: lineAt(text, offset)})
	}
	if !json.Valid(src) {
		err := json.Unmarshal(src, new(json.RawMessage))
		problem := &Problem{Pos: Pos{File: name}, Message: "invalid JSON", Hint: Clause(err.Error())}
		if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
			problem.Pos.Line = lineAt(text, max(int(syntaxErr.Offset)-1, 0))
		}
		return JSON{}, cmp.Or(notText(name, text), problem)
	}
	cursor := jsonCursor{text: text, line: 1}
	return cursor.next(), nil
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// JSONDepth returns the deepest nesting in text, or where it first exceeds MaxDepth.
func JSONDepth(text string) (deepest, offset int) {
	depth := 0
	for offset = 0; offset < len(text); offset++ {
		switch text[offset] {
		case '"':
			offset = jsonStringEnd(text, offset) - 1
		case ']', '}':
			depth--
		case '[', '{':
			depth++
			if deepest = max(deepest, depth); deepest > MaxDepth {
				return deepest, offset
			}
		}
	}
	return deepest, 0
}

func jsonStringEnd(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// Kind returns the kind of value that v is.
func (v JSON) Kind() JSONKind {
	switch {
	case strings.HasPrefix(v.Text, `"`):
		return JSONString
	case strings.HasPrefix(v.Text, "["):
		return JSONArray
	case strings.HasPrefix(v.Text, "{"):
		return JSONObject
	}
	return JSONScalar
}

// End is the offset just after v.
func (v JSON) End() int { return v.Start + len(v.Text) }

// String returns the content of a string, and the text of any other value.
func (v JSON) String() string {
	if v.Kind() != JSONString {
		return v.Text
	}
	content := v.Text[1 : len(v.Text)-1]
	if strings.Contains(content, `\`) {
		_ = json.Unmarshal([]byte(v.Text), &content) // The text is known to be valid.
	}
	return content
}

// Members returns the elements of an array or object, in order.
func (v JSON) Members() []Member {
	kind := v.Kind()
	if kind != JSONArray && kind != JSONObject {
		return nil
	}
	var members []Member
	cursor := jsonCursor{text: v.Text[:len(v.Text)-1], base: v.Start, at: 1, line: v.Line}
	for {
		member := Member{Value: cursor.next()}
		if member.Value.Text == "" {
			return members
		}
		if kind == JSONObject {
			member = Member{Key: member.Value, Value: cursor.next()}
		}
		members = append(members, member)
	}
}

// jsonCursor steps over the values of a valid text.
type jsonCursor struct {
	text           string
	base, at, line int
}

func (c *jsonCursor) next() JSON {
	const separators = " \t\r\n,:"
	for ; c.at < len(c.text) && strings.IndexByte(separators, c.text[c.at]) >= 0; c.at++ {
		if c.text[c.at] == '\n' {
			c.line++
		}
	}
	start, line := c.at, c.line
	for depth := 0; c.at < len(c.text) && (depth > 0 || strings.IndexByte(separators, c.text[c.at]) < 0); c.at++ {
		switch c.text[c.at] {
		case '"':
			c.at = jsonStringEnd(c.text, c.at) - 1
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '\n':
			c.line++
		}
	}
	return JSON{Text: c.text[start:c.at], Start: c.base + start, Line: line}
}
