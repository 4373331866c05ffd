package terragrunt

import "github.com/org/lock-guard/internal/tf/syntax"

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
