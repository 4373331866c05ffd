package pipeline

import (
	"bytes"
	"io/fs"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/org/lock-guard/internal/rules"
	"github.com/org/lock-guard/internal/syntax"
)

// addQuotes gives each finding the text of its line. The findings are sorted by place.
func addQuotes(findings []rules.Finding, files fs.FS) {
	var name string
	var content []byte
	for i, f := range findings {
		if f.Pos.Line == 0 {
			continue
		}
		if f.Pos.File != name {
			// A file that cannot be read has no line to quote.
			name = f.Pos.File
			content, _ = syntax.ReadFile(files, name)
		}
		findings[i].Quote = quote(content, f.Pos.Line)
	}
}

var (
	// A password may hold a slash, so an "@" counts wherever a colon precedes it.
	urlUser  = regexp.MustCompile(`://([^/\s":]*:[^\s"]*|[^/\s"]*)@`)
	urlQuery = regexp.MustCompile(`[?&][\w.-]+=[^&"\s]*`)
)

func quote(content []byte, number int) string {
	const longest = 160
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		if number--; number > 0 {
			continue
		}
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return ""
		}
		text := []rune(withoutSecrets(strings.TrimRight(string(line), " \t\r\n")))
		if len(text) > longest {
			return string(text[:longest]) + "..."
		}
		return string(text)
	}
	return ""
}

// withoutSecrets masks what may be credentials in a module's source, since reports travel further than the code.
func withoutSecrets(line string) string {
	if !strings.ContainsAny(line, "@?") {
		return line
	}
	line = urlUser.ReplaceAllStringFunc(line, func(user string) string {
		if user == "://git@" {
			return user
		}
		return "://***@"
	})
	return urlQuery.ReplaceAllStringFunc(line, func(parameter string) string {
		name, _, _ := strings.Cut(parameter, "=")
		if name[1:] == "ref" || name[1:] == "version" || name[1:] == "depth" || name[1:] == "archive" {
			return parameter
		}
		return name + "=***"
	})
}
