package runner

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/safetext"
)

// Level is the weight of an annotation.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Notice  Level = "notice"
)

// AnnotationsPerLevel is how many annotations of one level GitHub shows for a
// step. The rest reach only the log.
const AnnotationsPerLevel = 10

// The runner cuts a longer message without saying so.
const maxMessageBytes = 4096

// Annotation is a remark that GitHub shows on the run and, given a file, beside the code.
type Annotation struct {
	Level Level
	Title string
	// File counts from the repository's top. It may be empty, and Line may be 0.
	File string
	Line int
	// Lines are the message. Any text is safe here.
	Lines []string
}

// Annotate writes a as one workflow command.
func Annotate(w io.Writer, a Annotation) error {
	var properties []string
	if a.File != "" {
		properties = append(properties, "file="+escapeProperty(a.File))
		if a.Line > 0 {
			properties = append(properties, "line="+strconv.Itoa(a.Line))
		}
	}
	if a.Title != "" {
		properties = append(properties, "title="+escapeProperty(a.Title))
	}
	lines := make([]string, len(a.Lines))
	for i, line := range a.Lines {
		lines[i] = safetext.Inert(line)
	}
	name := strings.TrimSpace(string(a.Level) + " " + strings.Join(properties, ","))
	return command(w, name, safetext.Truncate(strings.Join(lines, "\n"), maxMessageBytes))
}

// Mask has the runner hide secret in the log, the annotations and the summary
// from now on. It does not reach what is sent through the API.
func Mask(w io.Writer, secret string) error {
	if strings.TrimSpace(secret) == "" {
		return nil
	}
	return command(w, "add-mask", secret)
}

func command(w io.Writer, name, data string) error {
	_, err := fmt.Fprintf(w, "::%s::%s\n", name, escapeData(data))
	return err
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(safetext.Inert(text)))
}
