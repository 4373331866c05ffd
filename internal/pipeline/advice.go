package pipeline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/safetext"
)

// fixCommand returns the command that repairs what this run finds, and no more. since is empty without a base.
func (s *Session) fixCommand(since string) string {
	o := s.config.Options
	// An offline run knows only of the repairs that its cache allows.
	if !o.Offline || o.Installed || s.config.AdviseFromTop {
		return s.onlineFix(since)
	}
	if o.CacheDir != "" {
		return s.onlineFix(since, "--offline", "--cache-dir", o.CacheDir)
	}
	return s.onlineFix(since, "--offline")
}

// onlineFix returns fix with this run's settings and paths, and some more flags.
func (s *Session) onlineFix(since string, flags ...string) string {
	o := s.config.Options
	args := append([]string{"lock-guard", "fix"}, o.FixFlags()...)
	if o.SetNames() != "" {
		args = slices.Replace(args, 1, 2, options.SetName, o.SetNames())
	}
	if since != "" {
		args = append(args, "--since", since)
	}
	return s.command(append(args, flags...), s.config.Paths)
}

// fixWith returns fix with one option, and with this run's settings and paths.
func (s *Session) fixWith(option rules.Repair, since string) string {
	args := slices.Concat([]string{"lock-guard", "fix"}, s.config.Options.SetFlags(), []string{string(option)})
	if since != "" {
		args = append(args, "--since", since)
	}
	return s.command(args, s.config.Paths)
}

// onlineCheck returns, for an offline run, the command that checks the same with the network.
func (s *Session) onlineCheck(since string) string {
	if o := s.config.Options; !o.Offline || o.Installed || o.SetNames() != "" {
		return ""
	}
	return strings.Replace(s.onlineFix(since), "lock-guard fix", "lock-guard check", 1)
}

// advise gives each cause that holds a provider back the set command that would move its roots, if their constraints allow one.
func (r reading) advise(held []plan.Held) []plan.Held {
	if r.head.settings.Intent().Goal == permit.Set || len(held) == 0 {
		return held
	}
	s, writer, roots := r.head.session, r.head.writer(), change.InventoryOf(r.facts)
	held = slices.Clone(held)
	for i, h := range held {
		isStuck := func(dir string) bool { return !writer.WouldMove(roots[dir], h.Source, h.Refuses) }
		if h.Refuses.IsZero() || slices.ContainsFunc(h.Roots, isStuck) {
			continue
		}
		args, paths := []string{"lock-guard", options.SetName, h.Source.Short() + "@" + h.Refuses.String()}, s.config.Paths
		from := r.head.settings.Intent().From
		switch {
		case from != "":
			args = []string{"lock-guard", options.SetName, h.Source.Short(), "--versions-from", from}
		case !s.scope.mayHold(h.Pos.File):
			// Other roots may load the line, and must move too.
			top, _ := filepath.Rel(s.scope.base, ".")
			paths = slices.DeleteFunc([]string{top}, func(name string) bool { return name == "." })
		}
		held[i].Command = s.command(append(args, s.config.Options.SetFlags()...), paths)
	}
	return held
}

func (s *Session) command(args, paths []string) string {
	for i, arg := range args {
		args[i] = safetext.ShellWord(arg)
	}
	for _, name := range paths {
		args = append(args, safetext.ShellPath(name))
	}
	command := strings.Join(args, " ")
	if s.config.AdviseFromTop && s.scope.base != "." {
		command = "cd " + safetext.ShellPath(s.scope.base) + " && " + command
	}
	return command
}
