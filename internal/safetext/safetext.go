// Package safetext makes other people's text safe to show: it removes
// credentials, escapes what a terminal or a CI runner would obey, and truncates.
package safetext

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Inert returns text as one line in which neither GitHub's runner nor a terminal
// finds a command. The runner takes "::" at the start of a line, also after
// blanks, and "##[" anywhere in it.
func Inert(text string) string {
	line := strings.ReplaceAll(Visible(text), "##[", "## [")
	if rest := strings.TrimLeftFunc(line, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		return line[:len(line)-len(rest)] + `\` + rest
	}
	return line
}

// Visible spells out, as Go would in a string, what would break a line, steer
// a terminal or reorder the text around it. Tabs stay.
func Visible(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		malformed := r == utf8.RuneError && size == 1
		if malformed || r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Truncate returns text in at most limit bytes. If it must cut, it cuts between
// characters and ends with an ellipsis.
func Truncate(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

// List joins the first limit items with commas, and counts the rest.
func List[T ~string](items []T, limit int) string {
	var shown []string
	for _, item := range items[:min(limit, len(items))] {
		shown = append(shown, string(item))
	}
	if len(items) > limit {
		return strings.Join(shown, ", ") + " and " + humanize.Comma(int64(len(items)-limit)) + " more"
	}
	return strings.Join(shown, ", ")
}
