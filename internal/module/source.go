package module

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/syntax"
)

func isLocal(source string) bool {
	return slices.ContainsFunc([]string{"./", "../", `.\`, `..\`}, func(prefix string) bool { return strings.HasPrefix(source, prefix) })
}

var absolutePath = regexp.MustCompile(`^([/\\]|[A-Za-z]:[/\\])`)

func isAbsolute(source string) bool { return absolutePath.MatchString(source) }

// redact returns a source without what may be a credential: a URL's user and
// password, and the parameters that do not say which module is meant.
func redact(source string) string {
	address, query, _ := strings.Cut(source, "?")
	start := 0
	if scheme := strings.Index(address, "://"); scheme >= 0 {
		start = scheme + len("://")
	}
	// A password may hold a slash, so an "@" counts wherever a colon precedes it.
	if at := strings.LastIndexByte(address, '@'); at >= start && !isLocal(source) {
		if user := address[start:at]; !strings.HasSuffix(user, "::git") && user != "git" && (!strings.Contains(user, "/") || strings.Contains(user, ":")) {
			address = address[:start] + address[at+1:]
		}
	}
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return name != "ref" && name != "version" && name != "depth" && name != "archive" && name != "tag"
	})
	if len(kept) > 0 {
		address += "?" + strings.Join(kept, "&")
	}
	return syntax.Shorten(address)
}
