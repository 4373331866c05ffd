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

// shown is shownSource, but masks the path of a foreign source wherever its Origin does.
func (w *walk) shown(source RemoteSource) string {
	if !source.Foreign || isLocal(source.Text) {
		return shownSource(source.Text)
	}
	origin := w.loader.identify(source, w.root.Engine)
	isMasked := origin != w.loader.identify(source.spelledOut(), w.root.Engine)
	isMalformed := origin.Host == ""
	if isMasked || isMalformed && !safetext.IsPlain(safetext.Address(source.Text)) {
		return syntax.Shorten(safetext.Masked(source.Text))
	}
	return shownSource(source.Text)
}

// spelledOut returns the source as it would be in the repository's own files.
func (s RemoteSource) spelledOut() RemoteSource {
	s.Foreign = false
	return s
}
