package repo

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// IsPrivate reports whether a path leads to a file that git ignores and does not track. Such a file may
// hold a secret, so nothing of it is shown. If git cannot tell, every untracked file is private.
func (s *Snapshot) IsPrivate(name string) bool {
	return s.repo.InGit() && s.private.Get(name, func() bool {
		target, err := treefs.Resolve(s, name)
		// Of the ignored files, only locks are listed.
		if err != nil || s.Tracked(target) || s.isListed(target) && path.Base(target) != lockName {
			return false
		}
		rules, err := s.Ignored(context.Background(), []string{target})
		return err != nil || len(rules) > 0
	})
}

// refusesLink reports whether a link of the working tree may not be followed. A pull request can link a lock or a
// configuration file to a .env that is only on this machine. Every reader would then parse that, and fix write over it.
func (s *Snapshot) refusesLink(link, text string) bool {
	// The path is not cleaned, since ".." after a link leaves that link's target.
	full, err := filepath.EvalSymlinks(filepath.Join(s.repo.top, path.Dir(link)) + string(filepath.Separator) + text)
	target, inside := RelativeTo(s.repo.top, full)
	if err != nil || !inside || s.Tracked(target) || isSameKind(link, target) {
		return false
	}
	info, err := os.Stat(full)
	if err != nil || info.IsDir() || s.inSubmodule(target) {
		return false
	}
	// A provider's package is hashed, and never shown.
	if strings.Contains("/"+link, "/terraform.d/") {
		return false
	}
	return s.Tracked(link) || s.isListed(link) && !s.isListed(target)
}

// isSameKind reports whether a link's target is what the link's name says, as a generated file is.
func isSameKind(link, target string) bool {
	extension := path.Ext(link)
	return path.Base(link) == path.Base(target) || extension == path.Ext(target) && slices.Contains([]string{".tf", ".tofu", ".tfvars"}, extension)
}

func (s *Snapshot) isListed(name string) bool {
	_, listed := slices.BinarySearch(s.files, name)
	return listed
}

func (s *Snapshot) inSubmodule(name string) bool {
	return slices.ContainsFunc(slices.Collect(treefs.Upwards(name)), func(dir string) bool { return s.tracked.Find(dir).Mode == git.Submodule })
}
