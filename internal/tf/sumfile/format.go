package sumfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	byteOrderMark = "\ufeff"
	// headerWord opens the first line, and the format version follows it.
	headerWord = "lock-guard-sum"
	// emptyField stands for a version that is empty.
	emptyField = "-"
)

// Format returns the file that holds entries, saved in style. No two entries may have one key.
func Format(entries []Entry, style Style) []byte {
	var out bytes.Buffer
	if style.BOM {
		out.WriteString(byteOrderMark)
	}
	newline := "\n"
	if style.CRLF {
		newline = "\r\n"
	}
	fmt.Fprintf(&out, "%s %d%s", headerWord, FormatVersion, newline)
	for _, entry := range slices.SortedFunc(slices.Values(entries), compareEntries) {
		fmt.Fprintf(&out, "%s %s %s%s", formatField(entry.Key.Source), formatField(entry.Key.Version), entry.Sum, newline)
	}
	return out.Bytes()
}

// plainField matches printable ASCII that cannot be taken for a quoted field, an empty one or a conflict marker.
var plainField = regexp.MustCompile(`^\w[!-~]*$`)

// formatField quotes a text that is not plain as Go does, and escapes its spaces too, so that blanks only separate fields.
func formatField(text string) string {
	switch {
	case text == "":
		return emptyField
	case plainField.MatchString(text):
		return text
	}
	return strings.ReplaceAll(strconv.QuoteToASCII(text), " ", `\x20`)
}

func parseField(field string) (text string, ok bool) {
	switch {
	case field == emptyField:
		return "", true
	case strings.HasPrefix(field, `"`):
		text, err := strconv.Unquote(field)
		return text, err == nil
	}
	return field, plainField.MatchString(field)
}
