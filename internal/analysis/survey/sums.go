package survey

import (
	"errors"
	"io/fs"
	"iter"
	"slices"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Sums is the sum file as it was found.
type Sums struct {
	// Path is link-free, unless the link cannot be followed.
	Path    string
	Exists  bool
	Content []byte
	sumfile.File
	// Merged, if set, is the file as it will be once the branch is merged. Packages are then held against that too.
	Merged *sumfile.File
	// Base, if set, is the file before the change. A line that the change drops still locks its package.
	Base *sumfile.File
}

// ReadSums reads the sum file at a repository's top.
func ReadSums(files fs.FS) Sums {
	if _, err := fs.Lstat(files, sumfile.Name); errors.Is(err, fs.ErrNotExist) {
		return Sums{Path: sumfile.Name}
	}
	target, err := treefs.Resolve(files, sumfile.Name)
	var content []byte
	if err == nil {
		content, err = syntax.ReadFile(files, target)
	}
	if err != nil {
		return Sums{Path: sumfile.Name, Exists: true, File: sumfile.File{Problems: []sumfile.Problem{{Message: "it cannot be read: " + syntax.Cause(err).Error()}}}}
	}
	return Sums{Path: target}.With(content)
}

// With returns the file as it would be with other content.
func (s Sums) With(content []byte) Sums {
	// An empty file exists, which a nil Content would deny.
	return Sums{Path: s.Path, Exists: true, Content: append([]byte{}, content...), File: sumfile.Parse(content), Merged: s.Merged, Base: s.Base}
}

// At returns the position of a line of the file.
func (s Sums) At(line int) syntax.Pos { return syntax.Pos{File: s.Path, Line: line} }

// Enforced reports whether packages can be held against the file.
func (s Sums) Enforced() bool { return (s.Exists || s.Merged != nil) && s.Readable() }

// Guards reports whether any line can raise an alarm, also one that the change drops.
func (s Sums) Guards() bool { return s.Enforced() || s.Base != nil }

// guardFor is lineFor, but falls back on the base's line.
func (s Sums) guardFor(key sumfile.Key) (sumfile.Entry, bool) {
	line, found := s.lineFor(key)
	if found || s.Base == nil {
		return line, found
	}
	line, found = s.Base.Find(key)
	// The file has no such line to point to.
	line.Line = 0
	return line, found
}

// lineFor returns the line that a package of this key must match.
func (s Sums) lineFor(key sumfile.Key) (sumfile.Entry, bool) {
	if s.Merged != nil {
		if line, found := s.Merged.Find(key); found {
			return line, true
		}
	}
	return s.Find(key)
}

// Package is a remote package of modules, as its host serves it or as an engine has installed it.
type Package struct {
	module.Lock
	Origin module.Origin
	// Pos is the repository's line through which it comes in, and Names are those of the calls that lead to it.
	Pos   syntax.Pos
	Names []string
	// InstalledIn is the folder that was hashed. It is empty if the host's package was.
	InstalledIn string
}

// Installation is what an engine has installed in a root.
type Installation struct {
	Packages []Package
	// Gap says what of the root's modules could not be held against the sum file, if anything.
	Gap string
	// NotInitialised says that the gap is that init has not run.
	NotInitialised bool
}

// Packages yields the root's packages: the installed ones if those were read, and else those that it calls.
func (r Root) Packages() iter.Seq[Package] {
	if r.Installed != nil {
		return slices.Values(r.Installed.Packages)
	}
	return func(yield func(Package) bool) {
		for _, remote := range r.Tree.Remotes {
			// A call that the engine refuses has no package.
			refused := remote.Unread && slices.ContainsFunc(r.Tree.Problems, func(p syntax.Problem) bool { return p.Pos == remote.Pos })
			if !refused && !yield(Package{Lock: remote.Lock, Origin: remote.Origin, Pos: remote.Pos, Names: remote.Names}) {
				return
			}
		}
	}
}

// Packages yields the packages of all checked roots.
func (f Facts) Packages() iter.Seq2[*Root, Package] {
	return func(yield func(*Root, Package) bool) {
		for _, group := range f.Locks {
			for i := range group.Roots {
				for pkg := range group.Roots[i].Packages() {
					if !yield(&group.Roots[i], pkg) {
						return
					}
				}
			}
		}
	}
}

// KeysInUse returns the masked keys of the sum file's lines that the checked roots need, also for a call that fails today.
func (f Facts) KeysInUse() map[sumfile.Key]bool {
	keys := map[sumfile.Key]bool{}
	for _, group := range f.Locks {
		for _, root := range group.Roots {
			for _, call := range root.Tree.Remotes {
				keys[call.Key], keys[call.TagKey] = true, true
			}
		}
	}
	masked := make(map[sumfile.Key]bool, len(keys))
	for key := range keys {
		masked[key.Masked()] = true
	}
	return masked
}

// VerifiedLines returns, by the key of each line that a package of the checked roots matches, that package.
// Of several, it is one whose key is not masked, if there is one.
func (f Facts) VerifiedLines() map[sumfile.Key]Package {
	verified := map[sumfile.Key]Package{}
	for _, pkg := range f.Packages() {
		line, found := f.Sums.Find(pkg.Key)
		if _, known := verified[line.Key]; found && pkg.Matches(line) && (!known || pkg.Key != pkg.Key.Masked()) {
			verified[line.Key] = pkg
		}
	}
	return verified
}

// IsCurrent reports whether Content is that of the package as it is now. Only a commit's cannot go stale.
func (p Package) IsCurrent() bool { return p.Sum != "" && (!p.Stale || p.Ref == module.RefCommit) }

// Matches reports whether the package is known to be the one that a line locks.
func (p Package) Matches(line sumfile.Entry) bool {
	// The engines drop all dot files when they install a package a second time.
	if p.InstalledIn != "" && p.Dots == "" {
		line.Dots = ""
	}
	return p.IsCurrent() && line.Admits(p.Content)
}

// Unverified reports whether the package's sum was asked for, and is not known.
func (p Package) Unverified() bool { return p.NoSum != "" || p.Stale && !p.IsCurrent() }

// Lacks reports whether the file has no line for a package that can be locked.
func (s Sums) Lacks(p Package) bool {
	_, found := s.lineFor(p.Key)
	// A ref that nobody could look up may be a branch.
	return !found && !p.Key.IsZero() && (p.Ref != module.RefUnknown || p.Sum != "")
}

// LacksMark returns the line of a package that calls another, if the line should say so and does not.
func (s Sums) LacksMark(p Package) (sumfile.Entry, bool) {
	line, found := s.lineFor(p.Key)
	return line, found && p.Calls && !line.Calls && !line.Partial
}

// Contradicted returns the line that a package no longer matches, if there is one.
func (s Sums) Contradicted(p Package) (sumfile.Entry, bool) {
	if line, found := s.guardFor(p.TagKey); found {
		return line, true
	}
	line, found := s.guardFor(p.Key)
	return line, found && p.IsCurrent() && !p.Matches(line)
}

// CoversPartly returns a package's line if that is of format 1, and leaves out something that decides what the root loads.
func (s Sums) CoversPartly(p Package) (sumfile.Entry, bool) {
	line, found := s.lineFor(p.Key)
	return line, found && line.Partial && (p.DotFile != "" && p.Dots != "" || p.Dir != "")
}

// Claim is a module that is pinned to a commit, with the version that a comment gives for it.
type Claim struct {
	module.Origin
	Tag string
}

// ClaimedTag is the tag that a claim names, or why it could not be looked up. It is zero if there is no such tag.
type ClaimedTag struct {
	module.Tag
	Err error
}
