package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"github.com/org/lock-guard/internal/safetext"
)

// maxMessage bounds a message in bytes, since it may quote untrusted text.
const maxMessage = 240

// FirstProblem returns the first error among diags, or nil. Later ones mostly follow from it.
func FirstProblem(name string, diags hcl.Diagnostics) *Problem {
	for _, diag := range diags {
		if diag.Severity != hcl.DiagError {
			continue
		}
		problem := &Problem{Pos: Pos{File: name}, Message: Clause(diag.Summary), Hint: Clause(diag.Detail)}
		if diag.Subject != nil {
			problem.Pos.Line = diag.Subject.Start.Line
		}
		return problem
	}
	return nil
}

// At returns where a range of a parsed file starts.
func At(r hcl.Range) Pos { return Pos{File: r.Filename, Line: r.Start.Line} }

// Clause turns the first line of a library's prose into a clause in the style of a Problem.
func Clause(prose string) string {
	prose, _, _ = strings.Cut(prose, "\n")
	var sentences []string
	length := 0
	for sentence := range strings.SplitSeq(prose, ". ") {
		sentence = Shorten(lowerFirst(strings.TrimSuffix(strings.TrimSpace(sentence), ".")))
		if length += len(sentence); length > maxMessage && len(sentences) > 0 {
			break
		}
		sentences = append(sentences, sentence)
	}
	return strings.Join(sentences, "; ")
}

// lowerFirst leaves a word in capitals, such as JSON, as it is.
func lowerFirst(text string) string {
	if len(text) < 2 || text[0] >= utf8.RuneSelf || unicode.IsUpper(rune(text[1])) {
		return text
	}
	return strings.ToLower(text[:1]) + text[1:]
}

// Shorten cuts a text that is too long for a message.
func Shorten(text string) string { return safetext.Truncate(text, maxMessage) }
