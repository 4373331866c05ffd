package module

import (
	"fmt"
	"strings"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// position is a line of the repository, or of a remote package.
type position struct {
	// pkg is the package's ID; empty for the repository.
	pkg string
	pos syntax.Pos
}

func (s position) String() string {
	if s.pkg == "" {
		return s.pos.String()
	}
	return s.pos.String() + " in " + s.pkg
}

// moduleProblem is something that the engine would refuse, or that could not be read.
type moduleProblem struct {
	position position
	message  string
	hint     string
	unread   bool
	// kind and outage count only if unread is set.
	kind    UnreadKind
	outage  bool
	blocker string
	// forbidden marks the call of a forbidden package, which Tree.Remotes reports instead.
	forbidden bool
	// ofCall says that the message is about the module that a call names, and quotes its source only as that may be shown.
	ofCall bool
	// untilRun says that the line holds UnknownText.
	untilRun bool
}

func invalid(at position, format string, args ...any) moduleProblem {
	return moduleProblem{position: at, message: syntax.Shorten(fmt.Sprintf(format, args...))}
}

func unread(at position, format string, args ...any) moduleProblem {
	f := invalid(at, format, args...)
	f.unread = true
	return f
}

func unreadSource(at position, format string, args ...any) moduleProblem {
	return unread(at, format, args...).ofKind(UnreadSource)
}

func unsupportedSource(at position, format string, args ...any) moduleProblem {
	return unread(at, format, args...).ofKind(UnsupportedSource)
}

func (f moduleProblem) ofKind(kind UnreadKind) moduleProblem {
	f.kind = kind
	return f
}

func (f moduleProblem) withHint(hint string) moduleProblem {
	f.hint = hint
	return f
}

// isUnknown reports whether text holds a part that is known only once a wrapper has run.
func isUnknown(text string) bool { return strings.Contains(text, UnknownText) }

func unknownUntilRun(at position, what string) moduleProblem {
	problem := unread(at, "%s is known only once the wrapper has run", what).withHint("write it out as plain text")
	problem.untilRun = true
	return problem
}
