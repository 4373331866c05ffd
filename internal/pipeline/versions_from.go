package pipeline

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/terragrunt"
)

// versionsFrom pairs each checked root with the lock whose versions it is to take. The source
// is read from the disk, since it may be ignored by git or lie outside the repository. standIns serve where it has no lock.
func (r reading) versionsFrom(given string, standIns map[string]survey.Lock) (_ map[string]survey.Lock, notes []string, err error) {
	s := r.head.session
	source := strings.ReplaceAll(given, `\`, "/")
	lockOf, err := s.pairing(source)
	if err != nil {
		return nil, nil, usagef("versions-from: %w", err)
	}
	locks, byName := map[string]survey.Lock{}, map[string]survey.Lock{}
	var unpaired []string
	for _, group := range r.facts.Locks {
		for _, root := range group.Roots {
			name := lockOf(root.Path)
			if _, read := byName[name]; !read {
				if byName[name], err = s.readSourceLock(name); err != nil {
					return nil, nil, usagef("versions-from: %w", err)
				}
			}
			lock := byName[name]
			if !lock.Exists() {
				lock = standIns[root.Path]
			}
			isInLock := func(need survey.Need) bool { return !lock.VersionOf(need.Address).IsZero() }
			switch {
			case slices.ContainsFunc(group.Needs, isInLock), lock.Exists() && !root.Complete():
				locks[root.Path] = lock
			case len(root.Tree.Requirements) > 0 && root.IsCertain():
				unpaired = append(unpaired, root.Path)
			}
		}
	}
	switch {
	case len(unpaired) == 0:
	case len(locks)+len(standIns) == 0 && r.base == nil:
		return nil, nil, usagef("versions-from: no root has a counterpart in %s: %s would take its versions from %s, which is absent or has none of its providers; "+
			"name the folder that corresponds to %[1]s as PATH or working-directory", given, unpaired[0], lockOf(unpaired[0]))
	default:
		notes = append(notes, fmt.Sprintf("%s has no versions for %s, which did not move: %s", given, english.Plural(len(unpaired), "root", ""), safetext.List(unpaired, len(unpaired))))
	}
	return locks, notes, nil
}

// pairing returns a function that names the source's lock for a root. A source with one lock serves every root.
func (s *Session) pairing(source string) (lockOf func(root string) string, err error) {
	dir, err := s.locateSource(source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s in %s%s", source, s.config.Dir, s.nearestFolder(source))
	} else if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return func(string) string { return source }, nil
	}
	own, below, err := findFiles(os.DirFS(dir), func(name string) bool { return name == lockfile.Name })
	if err == nil && !own && !below && s.config.Options.Intent().Goal == permit.Set {
		own, below, err = findFiles(os.DirFS(dir), func(name string) bool { return module.IsConfigFile(name) || name == terragrunt.FileName })
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s cannot be read: %w", source, syntax.Cause(err))
	case below:
		return func(root string) string {
			counterpart := s.scope.below(root)
			// A root that is itself a PATH pairs with the source's top only if that is a root and the PATH is alone.
			if counterpart == "." && (!own || len(s.scope.folders) > 1) {
				counterpart = path.Base(root)
			}
			return path.Join(source, counterpart, lockfile.Name)
		}, nil
	case own:
		return func(string) string { return path.Join(source, lockfile.Name) }, nil
	}
	return nil, fmt.Errorf("%s holds no %s; if it is a downloaded artifact, upload it with include-hidden-files", source, lockfile.Name)
}

// locateSource returns the link-free form of a path of the source, which a pull request may have made a link.
func (s *Session) locateSource(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(s.config.osPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		resolved = s.config.osPath(name)
	}
	if s.config.Workspace != "" && !contains(s.config.Workspace, resolved) {
		return "", fmt.Errorf("%s leads out of the workspace; check it out or download it into the workspace", name)
	}
	return resolved, err
}

// findFiles reports whether a folder has a file of some kind itself, and whether it has one further down.
func findFiles(files fs.FS, isOfKind func(name string) bool) (own, below bool, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || repo.IsCacheDir(entry.Name())):
			return fs.SkipDir
		case name == entry.Name() && isOfKind(name):
			own = true
		case isOfKind(entry.Name()):
			below = true
			return fs.SkipAll
		}
		return nil
	})
	return own, below, err
}

func (s *Session) readSourceLock(name string) (survey.Lock, error) {
	resolved, err := s.locateSource(name)
	if errors.Is(err, fs.ErrNotExist) {
		return survey.Lock{}, nil
	} else if err != nil {
		return survey.Lock{}, err
	}
	content, err := syntax.ReadFile(os.DirFS(filepath.Dir(resolved)), filepath.Base(resolved))
	if err != nil {
		return survey.Lock{}, fmt.Errorf("%s cannot be read: %w", name, syntax.Cause(err))
	}
	lock := survey.Lock{Path: name, Kind: survey.Committed, File: lockfile.Parse(content)}
	if len(lock.Problems) > 0 && filepath.Base(resolved) != path.Base(name) {
		// The target could hold a secret, which the problem would repeat.
		return lock, fmt.Errorf("%s: this links to a file that is no valid lock; repair the link first", name)
	}
	if len(lock.Problems) > 0 {
		return lock, fmt.Errorf("%s: this is no valid lock: %s; repair it first", lock.At(lock.Problems[0].Line), lock.Problems[0].Message)
	}
	return lock, nil
}

// nearestFolder suggests a folder of the repository, as a path from the current one.
func (s *Session) nearestFolder(name string) string {
	locked := map[string]bool{}
	for _, file := range s.working.Files() {
		if path.Base(file) == lockfile.Name {
			locked[path.Dir(file)] = true
		}
	}
	folders := withParents(maps.Keys(locked))
	for _, meant := range []string{path.Join(s.scope.base, name), path.Clean(name)} {
		if nearest := options.Nearest(meant, folders); nearest != "" {
			from, _ := filepath.Rel(s.scope.base, nearest)
			return "; did you mean " + filepath.ToSlash(from) + "?"
		}
	}
	return ""
}

// below returns a root's path from the deepest PATH that holds it.
func (s scope) below(root string) string {
	shortest := root
	anchors := s.folders
	if len(anchors) == 0 {
		anchors = []string{s.base}
	}
	for _, folder := range anchors {
		if pattern, err := discover.ParsePattern(folder); err == nil {
			if rest, inside := repo.RelativeTo(pattern.FixedPart(), root); inside && (rest == "." || shortest != "." && len(rest) < len(shortest)) {
				shortest = rest
			}
		}
	}
	return shortest
}
