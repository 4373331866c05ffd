// Package survey does all the reading: it gathers the facts that rules may
// know, and the gaps in them.
package survey

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/initscan"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Facts is everything that the rules may know.
type Facts struct {
	// Sites are sorted by the path of their lock.
	Sites []Site
	// Bystanders are the locks of roots that are not checked, for rules that compare roots.
	Bystanders []Site
	// Folders are the checked folders that are not roots.
	Folders  []discover.Folder
	Inits    []initscan.Init
	Registry Knowledge
}

// Site is one lock file, present or not, with the folders that use it. Links
// let several folders use one lock; it must then suit them all.
type Site struct {
	Lock Lock
	// Dirs are the folders, sorted. Roots are those of them that are roots.
	Dirs      []string
	Roots     []Root
	Engine    provider.Engine
	Platforms []provider.Platform
	// Needs pools the needs of the roots, sorted by address.
	Needs []Need
	// Choices has one for each provider that is needed or locked, sorted by address.
	Choices []Choice
	// UsedElsewhere says that a folder which is not checked links to the lock too.
	UsedElsewhere bool
	// seed is the lock elsewhere that a new lock starts from.
	seed Lock
}

// Lock is a lock file as it was found.
type Lock struct {
	// Path is link-free, unless the link cannot be followed.
	Path    string
	Exists  bool
	Content []byte
	// File is empty for an absent lock, and has a problem for an unreadable one.
	lockfile.File
}

// At returns the position of a line of the lock.
func (l Lock) At(line int) syntax.Pos { return syntax.Pos{File: l.Path, Line: line} }

// Root is a root and what its modules require.
type Root struct {
	discover.Root
	Tree module.Tree
	// Ignored is the git rule that matches the root's lock, if any.
	Ignored *IgnoreRule
	// Borrows says that the root has no lock, but is given one that serves it.
	Borrows bool
}

// IgnoreRule is a line of an ignore file that matches a lock.
type IgnoreRule struct {
	Pos     syntax.Pos
	Pattern string
	// Personal says that the file is not the repository's but this clone's or this user's.
	Personal bool
	// Tracked says that git tracks the lock all the same.
	Tracked bool
}

// KeptOut reports whether an ignore rule keeps the root's lock out of git.
func (r Root) KeptOut() bool { return r.Ignored != nil && !r.Ignored.Tracked }

// WantsLock reports whether the root needs a lock that it does not have.
func (r Root) WantsLock() bool {
	return !r.HasLock && !r.Borrows && len(r.Tree.Requirements) > 0
}

// Complete reports whether the site has roots, and all that they require is known.
func (s Site) Complete() bool {
	return len(s.Roots) > 0 && !slices.ContainsFunc(s.Roots, func(r Root) bool { return !r.Tree.Complete() })
}

// Exhaustive reports whether a provider that is not among Needs is certainly not needed.
func (s Site) Exhaustive() bool { return s.Complete() && !s.UsedElsewhere }

// WithLock returns the site as it would be with other content in its lock.
func (s Site) WithLock(content []byte) Site {
	s.Lock = Lock{Path: s.Lock.Path, Exists: true, Content: content, File: lockfile.Parse(content)}
	s.Roots = slices.Clone(s.Roots)
	for i := range s.Roots {
		s.Roots[i].HasLock = true
	}
	var choices []Choice
	for _, choice := range s.Choices {
		entries := s.Lock.Find(choice.Address)
		if len(entries) > 0 && entries[0].Version == choice.Version {
			choice.hold(Locked, entries[0], s.Lock.Path)
			choice.Replaces = lockfile.Entry{}
		}
		if len(entries) > 0 || choice.Needed {
			choices = append(choices, choice)
		}
	}
	s.Choices = choices
	return s
}

// WithTrees returns the site as it would be if its roots' trees were those that treeOf gives.
func (s Site) WithTrees(treeOf func(Root) module.Tree) Site {
	s.Roots = slices.Clone(s.Roots)
	for i, root := range s.Roots {
		s.Roots[i].Tree = treeOf(root)
	}
	s.Needs = needsOf(s.Roots...)
	return s
}
