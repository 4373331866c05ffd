package terragrunt

import (
	"path"
	"regexp"
	"strings"

	"github.com/org/lock-guard/internal/syntax"
)

// A stranger's pull request can make any value that an expression sees show in a
// message or in the address of a module, if need be one bit at a time. So a value
// that could be a secret never enters an expression at all.
var (
	secretName  = regexp.MustCompile(`(?i)token|secret|pass|pwd|key|cred|auth|private|cookie|session|^(input|actions)_`)
	publicValue = regexp.MustCompile(`(?i)^(` +
		`|true|false|0|1|yes|no|main|master` +
		`|(dev(elop(ment)?)?|test(ing)?|qa|uat|stg|stag(e|ing)|(pre|non)?-?prod(uction)?|prd|sandbox|local)\d?` +
		`|[a-z]{2}(-gov)?-(north|south|east|west|central){1,2}-\d` +
		`|([~>=<]{1,2} ?)?(v\d{1,4}|v?\d{1,4}(\.\d{1,4}){1,2})(-(alpha|beta|rc|pre)\.?\d{0,3})?` +
		`)$`)
)

// publicVariables picks the variables that plainly hold no secret: their value is
// a version, a switch, a stage, a region, or the name of a file or folder in listed.
func publicVariables(env map[string]string, listed []string) map[string]bool {
	public, byValue := map[string]bool{}, map[string][]string{}
	for name, value := range env {
		switch {
		case secretName.MatchString(name) && value != "":
		case publicValue.MatchString(value):
			public[name] = true
		default:
			byValue[value] = append(byValue[value], name)
		}
	}
	for _, name := range listed {
		for element := range strings.SplitSeq(name, "/") {
			for _, value := range []string{element, strings.TrimSuffix(element, path.Ext(element))} {
				for _, variable := range byValue[value] {
					public[variable] = true
				}
			}
		}
	}
	return public
}

func (s *scope) getEnv(c call) (result, error) {
	name := c.text(0)
	value, isSet := s.env[name]
	switch {
	case isSet && s.public()[name]:
		return text(value), nil
	case isSet:
		return unknown(c.pos, "the value of "+syntax.Shorten(name)+" is not used, as it could be a secret", hintLiteral), nil
	case len(c.args) > 1 || s.assumeEmpty:
		return text(c.text(1)), nil
	}
	s.sawUnset = true
	return unknown(c.pos, "the environment variable "+syntax.Shorten(name)+" is not set", "set it, or give get_env a default"), nil
}
