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
	for _, name := range s.config.Paths {
		args = append(args, asOperand(name))
	}
	for i, arg := range args {
		args[i] = safetext.ShellWord(arg)
	}
	command := strings.Join(args, " ")
	if s.config.AdviseFromTop && s.scope.base != "." {
		command = "cd " + safetext.ShellWord(asOperand(s.scope.base)) + " && " + command
	}
	return command
}

// asOperand spells a path so that no command takes it for a flag.
func asOperand(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}
