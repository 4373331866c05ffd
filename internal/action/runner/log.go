package runner

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Inert returns text as one line in which neither the runner nor a terminal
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

// Log is a writer to the step's log through which any text stays text. The
// runner reads commands from both standard output and standard error. A Log is
// safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	out     io.Writer
	pending []byte
}

// NewLog returns a Log that writes whole lines to out.
func NewLog(out io.Writer) *Log { return &Log{out: out} }

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var lines strings.Builder
	rest := p
	for {
		line, after, whole := bytes.Cut(rest, []byte("\n"))
		l.pending = append(l.pending, line...)
		if !whole {
			break
		}
		lines.WriteString(Inert(strings.TrimSuffix(string(l.pending), "\r")) + "\n")
		l.pending, rest = l.pending[:0], after
	}
	if lines.Len() > 0 {
		if _, err := io.WriteString(l.out, lines.String()); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// Close ends a last line that had no line break.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pending) == 0 {
		return nil
	}
	line := Inert(string(l.pending)) + "\n"
	l.pending = nil
	_, err := io.WriteString(l.out, line)
	return err
}
