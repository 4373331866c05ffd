package module

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/eval"
)

// notQuoted stands in for what a problem of an ignored file would quote.
const notQuoted = "git ignores the file, so nothing of it is shown here"

// InvalidNotQuoted is said of an ignored file that the engine would refuse.
const InvalidNotQuoted = notQuoted + "; init says what is wrong"

// isPrivate reports whether a file is one that git ignores, so that nothing in it may be shown.
func (l *Loader) isPrivate(at position) bool {
	return at.pkg == "" && l.config.Private != nil && l.config.Private(at.pos.File)
}

// withoutQuote rewords a problem on a line of an ignored file, since it may repeat that line's words.
func (l *Loader) withoutQuote(f moduleProblem) moduleProblem {
	if f.ofCall || f.position.pos.Line == 0 || !l.isPrivate(f.position) {
		return f
	}
	f.message, f.hint = "the engine would refuse this line", InvalidNotQuoted
	if f.unread {
		f.message, f.hint = "what this line needs was not read", notQuoted
	}
	return f
}

// withoutSecret makes a value from an ignored file unknown, unless it plainly holds no secret. A pull request
// could otherwise bring it into a message or a module's address.
func (in *instance) withoutSecret(e *expression, result outcome) outcome {
	if !in.walk.loader.isPrivate(e.file) || result.whyUnknown == nil && isPublic(result.value) {
		return result
	}
	return unknown(unknownReason{
		cause: "git ignores " + e.file.pos.File + ", so its value could be a secret, and is not used",
		hint:  "if it is not a secret, commit it",
	})
}

func isPublic(value cty.Value) bool {
	for _, part := range cty.DeepValues(value) {
		if part.Type() == cty.String && !part.IsNull() && !eval.IsPublicValue(part.AsString()) {
			return false
		}
	}
	return true
}
