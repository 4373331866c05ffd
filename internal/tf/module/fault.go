package module

import (
	"fmt"
	"strings"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// site is a line of the repository, or of a remote package.
type site struct {
	// pkg is the package's ID; empty for the repository.
	pkg string
	pos syntax.Pos
}

func (s site) String() string {
	if s.pkg == "" {
		return s.pos.String()
	}
	return s.pos.String() + " in " + s.pkg
}

// fault is something that the engine would refuse, or that could not be read.
type fault struct {
	site    site
	message string
	hint    string
	unread  bool
	blocker string
}

func invalid(at site, format string, args ...any) fault {
	return fault{site: at, message: syntax.Shorten(fmt.Sprintf(format, args...))}
}

func unread(at site, format string, args ...any) fault {
	f := invalid(at, format, args...)
	f.unread = true
	return f
}

func (f fault) withHint(hint string) fault {
	f.hint = hint
	return f
}

// isUnknown reports whether text holds a part that only a wrapper could tell.
func isUnknown(text string) bool { return strings.Contains(text, UnknownText) }

func wrapperDecides(at site, what string) fault {
	return unread(at, "%s is known only once the wrapper has run", what).withHint("write it out as plain text")
}
