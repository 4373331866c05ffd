package syntax

import (
	"regexp"
	"strings"
)

// textOpener matches a whole string or comment, or the first line of a heredoc. A string ends with its line.
var textOpener = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"?|#.*|//.*|/\*(?s:.*?)(?:\*/|\z)|<<-?([\w-]+)\r?\n`)

// WithoutProse returns a text that need not parse without its comments and heredocs. A heredoc
// that never ends is taken for the fault, so what follows it stays.
func WithoutProse(text string) string {
	var kept strings.Builder
	// Each search for an end that is not there would read the whole rest.
	heredocsEnd := true
	for {
		match := textOpener.FindStringSubmatchIndex(text)
		if match == nil {
			return kept.String() + text
		}
		found, rest := text[match[0]:match[1]], text[match[1]:]
		kept.WriteString(text[:match[0]])
		switch found[0] {
		case '"':
			kept.WriteString(found)
		case '<':
			kept.WriteString("\n")
			if heredocsEnd {
				rest, heredocsEnd = afterHeredoc(rest, text[match[2]:match[3]])
			}
		}
		text = rest
	}
}

// afterHeredoc returns what follows the line that holds marker alone, or all of text if none does.
func afterHeredoc(text, marker string) (rest string, found bool) {
	rest = text
	for line := range strings.Lines(text) {
		rest = rest[len(line):]
		if strings.TrimSpace(line) == marker {
			return rest, true
		}
	}
	return text, false
}
