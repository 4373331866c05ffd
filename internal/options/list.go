package options

import (
	"slices"
	"strings"
)

// splitList reads a list as people type one: by commas or lines, as a YAML
// block with dashes and comments, or as a flow list in brackets. A comma inside
// braces or quotes belongs to its item.
func splitList(text string) []string {
	var items []string
	for line := range strings.Lines(withoutFlowBrackets(strings.TrimSpace(text))) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			continue
		}
		line, _, _ = strings.Cut(strings.TrimPrefix(line, "- "), " # ")
		for _, item := range splitCommas(line) {
			if item = unquote(item); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// joinList returns one line from which splitList reads the items again.
func joinList(items []string) string {
	spelt := slices.Clone(items)
	for i, item := range items {
		for _, form := range []string{item, `"` + item + `"`, `'` + item + `'`} {
			// The item must read the same by itself and before another.
			if slices.Equal(splitList(form), []string{item}) && slices.Equal(splitList(form+",x"), []string{item, "x"}) {
				spelt[i] = form
				break
			}
		}
	}
	return strings.Join(spelt, ",")
}

// withoutFlowBrackets drops a pair of brackets that encloses all of text.
func withoutFlowBrackets(text string) string {
	depth := 0
	for i, c := range text {
		switch c {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth == 0 {
			if i > 0 && i == len(text)-1 {
				return text[1:i]
			}
			break
		}
	}
	return text
}

func splitCommas(line string) []string {
	var items []string
	start, braces, quote := 0, 0, rune(0)
	for i, c := range line {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case (c == '"' || c == '\'') && strings.TrimSpace(line[start:i]) == "":
			quote = c
		case c == '{':
			braces++
		case c == '}' && braces > 0:
			braces--
		case c == ',' && braces == 0:
			items = append(items, line[start:i])
			start = i + 1
		}
	}
	return append(items, line[start:])
}

// unquote drops the blanks and one pair of quotes around text.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return strings.TrimSpace(text[1:last])
	}
	return text
}
