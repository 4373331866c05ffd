package pipeline

import (
	"regexp"
	"strings"
)

// fixCommand returns the command that repairs what this run finds, and no more. since is empty without a base.
func (s *Session) fixCommand(since string) string {
	o := s.config.Options
	args := append([]string{"lock-guard", "fix"}, o.FixFlags()...)
	if since != "" {
		args = append(args, "--since", since)
	}
	// An offline run knows only of the repairs that its cache allows.
	if o.Offline && !o.Installed && !s.config.AdviseFromTop {
		if args = append(args, "--offline"); o.CacheDir != "" {
			args = append(args, "--cache-dir", o.CacheDir)
		}
	}
	args = append(args, s.config.Paths...)
	for i, arg := range args {
		args[i] = shellWord(arg)
	}
	command := strings.Join(args, " ")
	if s.config.AdviseFromTop && s.scope.base != "." {
		command = "cd " + shellWord(s.scope.base) + " && " + command
	}
	return command
}

var plainShellWord = regexp.MustCompile(`^[\w./:,=+@-]+$`)

func shellWord(text string) string {
	if plainShellWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
