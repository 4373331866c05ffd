package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/safetext"
)

// Diff writes changes as a patch for git apply. It holds the files' own bytes,
// so a caller that shows it on a terminal or in a log must make it inert.
func Diff(w io.Writer, changes []plan.Change) error {
	for _, change := range changes {
		if _, err := io.WriteString(w, patchOf(change)); err != nil {
			return err
		}
	}
	return nil
}

func patchOf(change plan.Change) string {
	if change.Private {
		// Git skips a line that belongs to no file.
		return "# " + patchName(change.Path) + " changes too, but git ignores it, so it is not shown\n"
	}
	from := patchName("a/" + change.Path)
	if change.Before == nil {
		from = "/dev/null"
	}
	return udiff.Unified(from, patchName("b/"+change.Path), string(change.Before), string(change.After))
}

// patchName spells a path so that git reads it whole.
func patchName(name string) string {
	switch {
	case strings.ContainsAny(name, "\"\\\t") || safetext.Visible(name) != name:
		return quoteForGit(name)
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}

// quoteForGit escapes in octal, since git reads neither \x nor \u.
func quoteForGit(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}

// InertDiff writes the patch for a terminal or a log. Unless a file holds
// control characters or workflow commands, and but for colour, it is still the patch.
func InertDiff(w io.Writer, changes []plan.Change, style Style) error {
	var patch strings.Builder
	if err := Diff(&patch, changes); err != nil {
		return err
	}
	for line := range strings.Lines(patch.String()) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		ending := line[len(text):]
		mark := ""
		if sign, rest, found := strings.Cut(text, "\ufeff"); found && len(sign) == 1 {
			// A byte order mark starts the file, and must stay for the patch to apply.
			mark, text = sign+"\ufeff", rest
		}
		switch line[0] {
		case '+':
			text = style.paint(green, text)
		case '-':
			text = style.paint(red, text)
		default:
			text = safetext.Inert(text)
		}
		if _, err := fmt.Fprint(w, mark, text, ending); err != nil {
			return err
		}
	}
	return nil
}
