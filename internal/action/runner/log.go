package runner

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/org/lock-guard/internal/safetext"
)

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
		lines.WriteString(safetext.Inert(strings.TrimSuffix(string(l.pending), "\r")) + "\n")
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
	line := safetext.Inert(string(l.pending)) + "\n"
	l.pending = nil
	_, err := io.WriteString(l.out, line)
	return err
}
