package pipeline

import (
	"strings"

	"github.com/org/lock-guard/internal/safetext"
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
	for i, arg := range args {
		args[i] = safetext.ShellWord(arg)
	}
	for _, name := range s.config.Paths {
		args = append(args, safetext.ShellPath(name))
	}
	command := strings.Join(args, " ")
	if s.config.AdviseFromTop && s.scope.base != "." {
		command = "cd " + safetext.ShellPath(s.scope.base) + " && " + command
	}
	return command
}
