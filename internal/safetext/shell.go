package safetext

import (
	"fmt"
	"regexp"
	"strings"
)

// The shell zsh expands a word that starts with "=".
var plainShellWord = regexp.MustCompile(`^[\w./:,+@%-][\w./:,=+@%-]*$`)

// ShellPath is ShellWord for a path, which no command then takes for a flag.
func ShellPath(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	return ShellWord(name)
}

// ShellWord returns text as one word of a shell command. The word stays the same in a log and in Markdown,
// so the command runs as it is printed.
func ShellWord(text string) string {
	switch {
	case plainShellWord.MatchString(text):
		return text
	case Inert(text) == text && !strings.ContainsAny(text, "`\t"):
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	// A report would change these bytes, so they are spelt in octal.
	var word strings.Builder
	for _, b := range []byte(text) {
		if plainShellWord.Match([]byte{b}) {
			word.WriteByte(b)
		} else {
			fmt.Fprintf(&word, `\%03o`, b)
		}
	}
	return "$'" + word.String() + "'"
}
