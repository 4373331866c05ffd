package syntax

import (
	"bytes"
	"regexp"
)

var trailingComment = regexp.MustCompile(`^[ \t]*(?:\}[ \t]*)?(?:(?:#|//)([^\n]*)|/\*([^\n]*?)\*/)`)

// CommentAfter returns the text of the comment that follows an offset on its line, with at most
// the closing brace of a one-line block between them. It is empty if there is none.
func CommentAfter(src []byte, offset int) string {
	match := trailingComment.FindSubmatch(src[min(offset, len(src)):])
	return string(bytes.TrimSpace(bytes.Join(match[min(1, len(match)):], nil)))
}
