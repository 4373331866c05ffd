package module

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func isLocal(source string) bool {
	return slices.ContainsFunc([]string{"./", "../", `.\`, `..\`}, func(prefix string) bool { return strings.HasPrefix(source, prefix) })
}

var absolutePath = regexp.MustCompile(`^([/\\]|[A-Za-z]:[/\\])`)

func isAbsolute(source string) bool { return absolutePath.MatchString(source) }

// shownSource returns a source as messages give it.
func shownSource(source string) string {
	if !isLocal(source) {
		source = safetext.Source(source)
	}
	return syntax.Shorten(source)
}
