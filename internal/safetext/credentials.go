package safetext

import (
	"regexp"
	"slices"
	"strings"
)

// Credentials are removed from text, not from a parsed URL, because a mistyped address does not parse.
// A password may hold a slash, a "?" or an "@", so after a colon the last "@" ends the user.
var (
	getterAndScheme = regexp.MustCompile(`^(?:[\w+.-]+::)?(?:[\w+.-]+://)?`)
	leadingUser     = regexp.MustCompile(`(?s)^(?:[^/:]*:.*|[^/]*)@`)
	// Without a scheme, a colon may end the host, as in git@host:team/name@1.
	leadingSSHUser = regexp.MustCompile(`^[^/]*@`)
	queryStart     = regexp.MustCompile(`\?[\w.-]+=`)
	// A password may also hold what looks like a query. Its "@" is then told by the host and path that follow
	// it, or by a colon before it that starts no port.
	userWithQuery = regexp.MustCompile(`(?s)^[^/:?]*:(?:.*@(?:[\w-]+(?:\.[\w-]+)+(?::\d+)?|[\w-]+:\d+)/|\d*[^\d/@][^@]*@)`)
	// After a host and port, such an "@" is the query's own, as in a signed link that names an account.
	hostAndPort = regexp.MustCompile(`^[^/:?@]*:\d+/`)

	userInText      = regexp.MustCompile(`://(?:[^/\s":]*:[^\s"]*|[^/\s"]*)@`)
	parameterInText = regexp.MustCompile(`[?&][\w.-]+=[^&"\s]*`)
	queryInText     = regexp.MustCompile(`(://[^\s"?]*)\?[^\s"']*`)
)

// namesModule reports whether a parameter says which module is meant, and so is no secret.
func namesModule(parameter string) bool {
	name, _, _ := strings.Cut(parameter, "=")
	return slices.Contains([]string{"ref", "version", "tag", "depth", "archive"}, name)
}

// split takes an address apart. The prefix is its getter and scheme, and the user ends in "@".
func split(address string) (prefix, user, place, query string) {
	prefix = getterAndScheme.FindString(address)
	place = address[len(prefix):]
	userEnd := 0
	if strings.HasSuffix(prefix, "://") && !hostAndPort.MatchString(place) {
		userEnd = strings.LastIndexByte(userWithQuery.FindString(place), '@') + 1
	}
	if at := queryStart.FindStringIndex(place[userEnd:]); at != nil {
		place, query = place[:userEnd+at[0]], place[userEnd+at[0]+1:]
	}
	if strings.HasSuffix(prefix, "://") {
		user = leadingUser.FindString(place)
	} else {
		user = leadingSSHUser.FindString(place)
	}
	place, _, _ = strings.Cut(place[len(user):], "?")
	return prefix, user, place, query
}

// Address returns an address without its user and query.
func Address(address string) string {
	prefix, _, place, _ := split(address)
	return prefix + place
}

// Source is like Address, but leaves a module's source recognisable: it keeps
// the user git, and the parameters that say which module is meant.
func Source(source string) string {
	prefix, user, place, query := split(source)
	if user == "git@" {
		prefix += user
	}
	if kept := slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool { return !namesModule(parameter) }); len(kept) > 0 {
		place += "?" + strings.Join(kept, "&")
	}
	return prefix + place
}

// Code masks, in a line of configuration, what Source would drop.
func Code(line string) string {
	if !strings.ContainsAny(line, "@?") {
		return line
	}
	line = userInText.ReplaceAllStringFunc(line, func(user string) string {
		if user == "://git@" {
			return user
		}
		return "://***@"
	})
	return parameterInText.ReplaceAllStringFunc(line, func(parameter string) string {
		if namesModule(parameter[1:]) {
			return parameter
		}
		name, _, _ := strings.Cut(parameter, "=")
		return name + "=***"
	})
}

// Message drops the user and query of each URL in another program's words.
func Message(text string) string {
	return queryInText.ReplaceAllString(userInText.ReplaceAllString(text, "://"), "$1")
}
