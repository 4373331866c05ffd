package pipeline

import (
	"bytes"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// addQuotes gives each finding the text of its line, unless the file is private. The findings are sorted by place.
func addQuotes(findings []rules.Finding, files fs.FS, isPrivate func(name string) bool) {
	var name string
	var content []byte
	for i, f := range findings {
		if f.Pos.Line == 0 {
			continue
		}
		if f.Pos.File != name {
			// A file that cannot be read has no line to quote.
			name, content = f.Pos.File, nil
			if !isPrivate(name) {
				content, _ = syntax.ReadFile(files, name)
			}
		}
		findings[i].Quote = quote(content, f.Pos.Line)
	}
}

func quote(content []byte, number int) string {
	const longest = 160
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		if number--; number > 0 {
			continue
		}
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return ""
		}
		// Reports travel further than the code.
		return safetext.Truncate(safetext.Code(strings.TrimRight(string(line), " \t\r\n")), longest)
	}
	return ""
}
