package eval

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	secretName  = regexp.MustCompile(`(?i)token|secret|pass|pwd|key|cred|auth|private|cookie|session|^(input|actions)_`)
	publicValue = regexp.MustCompile(`(?i)^(` +
		`|true|false|0|1|yes|no|main|master` +
		`|(dev(elop(ment)?)?|test(ing)?|qa|uat|stg|stag(e|ing)|(pre|non)?-?prod(uction)?|prd|sandbox|local)\d?` +
		`|[a-z]{2}(-gov)?-(north|south|east|west|central){1,2}-\d` +
		`|([~>=<]{1,2} ?)?(v\d{1,4}|v?\d{1,4}(\.\d{1,4}){1,2})(-(alpha|beta|rc|pre)\.?\d{0,3})?` +
		`)$`)
)

// IsPublicValue reports whether a text is a version, a switch, a stage or a region, and so plainly no secret.
func IsPublicValue(text string) bool { return publicValue.MatchString(text) }

// PublicVariables returns the environment variables that an expression may see, because
// they plainly hold no secret: the value is a version, a switch, a stage or a
// region, or is a path made of the names of files and folders in listed.
//
// An untrusted pull request can leak any value that an expression sees through a
// message or a module's address, if need be one bit at a time.
func PublicVariables(env map[string]string, listed []string) map[string]bool {
	public, paths := map[string]bool{}, map[string][]string{}
	known := map[string]bool{}
	for name, value := range env {
		switch {
		case secretName.MatchString(name) && value != "":
		case IsPublicValue(value):
			public[name] = true
		default:
			paths[name] = strings.Split(value, "/")
			for _, element := range paths[name] {
				known[element] = element == "." || element == ".."
			}
		}
	}
	markListed(known, listed)
	for name, elements := range paths {
		if !slices.ContainsFunc(elements, func(element string) bool { return !known[element] }) {
			public[name] = true
		}
	}
	return public
}

// markListed marks the keys of known that name a file or folder in listed, with or without its extension.
func markListed(known map[string]bool, listed []string) {
	if len(known) == 0 {
		return
	}
	for _, name := range listed {
		for element := range strings.SplitSeq(name, "/") {
			for _, word := range []string{element, strings.TrimSuffix(element, path.Ext(element))} {
				if _, sought := known[word]; sought && word != "" {
					known[word] = true
				}
			}
		}
	}
}
