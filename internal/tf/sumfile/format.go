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
	// These open the fields that a line may have between its source and its version.
	dirPrefix, dotsPrefix = "dir=", "dots="
	// callsMark ends the line of an entry with Calls.
	callsMark = "calls"
)

// Format returns the file that holds entries, saved in style. No two entries may have one key.
func Format(version Version, entries []Entry, style Style) []byte {
	var out bytes.Buffer
	if style.BOM {
		out.WriteString(byteOrderMark)
	}
	newline := "\n"
	if style.CRLF {
		newline = "\r\n"
	}
	fmt.Fprintf(&out, "%s %d%s", headerWord, version, newline)
	for _, entry := range slices.SortedFunc(slices.Values(entries), compareEntries) {
		fields := slices.Concat([]string{formatField(entry.Key.Source)}, entry.In(version).extraFields(), []string{formatField(entry.Key.Version), string(entry.Sum)})
		if entry.Calls && version != Version1 {
			fields = append(fields, callsMark)
		}
		out.WriteString(strings.Join(fields, " ") + newline)
	}
	return out.Bytes()
}

func (c Content) extraFields() (fields []string) {
	if c.Dir != "" {
		fields = append(fields, dirPrefix+formatField(c.Dir))
	}
	if c.Dots != "" {
		fields = append(fields, dotsPrefix+strings.TrimPrefix(string(c.Dots), "h1:"))
	}
	return fields
}

// parseContent reads a line's extra fields and its last one.
func parseContent(extra []string, sum string) (content Content, ok bool) {
	content.Sum = Sum(sum)
	for _, field := range extra {
		if dir, isDir := strings.CutPrefix(field, dirPrefix); isDir {
			content.Dir, _ = parseField(dir)
		} else {
			content.Dots = Sum("h1:" + strings.TrimPrefix(field, dotsPrefix))
		}
	}
	// A field that is unknown, repeated or misspelt does not come back.
	return content, slices.Equal(extra, content.extraFields()) && (content.Dots == "" || content.Dots.valid())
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
