package repo

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// IgnoreRule is the line that makes git ignore a path.
type IgnoreRule struct {
	// File is a path from the top. That of a personal file outside the top is absolute.
	File    string
	Line    int
	Pattern string
	// Personal marks .git/info/exclude and the user's global file, which no other clone has.
	Personal bool
}

// Ignored returns the rule for each of paths that git ignores, whether the path is tracked,
// untracked or absent. A commit is judged by its own ignore files. Outside git nothing is ignored.
func (s *Snapshot) Ignored(ctx context.Context, paths []string) (map[string]IgnoreRule, error) {
	if s.ignoresAs != nil {
		return s.ignoresAs.Ignored(ctx, paths)
	}
	rules := map[string]IgnoreRule{}
	if !s.repo.InGit() || len(paths) == 0 {
		return rules, nil
	}
	// Git refuses the whole query if one path leads through a link.
	asked := map[string]string{}
	for _, name := range paths {
		if actual, ok := s.withRealFolder(name); ok {
			asked[name] = actual
		}
	}
	queried := slices.Sorted(maps.Values(asked))
	s.ignoring.Lock()
	defer s.ignoring.Unlock()
	if s.ignores == nil {
		var err error
		if s.ignores, err = s.newIgnores(); err != nil {
			return nil, err
		}
	}
	if !s.hasIgnoreFilesOnDisk() {
		if err := s.copyIgnoreFiles(ctx, queried); err != nil {
			return nil, fmt.Errorf("cannot read the ignore files of %s: %w", s.name(), err)
		}
	}
	matches, err := s.ignores.checker.Ignored(ctx, queried)
	if err != nil {
		return nil, err
	}
	for name, actual := range asked {
		if match, ok := matches[actual]; ok {
			rule := IgnoreRule{File: filepath.ToSlash(match.Source), Line: match.Line, Pattern: match.Pattern}
			dir, base := path.Split(rule.File)
			rule.Personal = base != ".gitignore" || !strings.HasPrefix(actual, dir)
			if inside, ok := RelativeTo(s.repo.top, match.Source); ok {
				rule.File = inside
			}
			rules[name] = rule
		}
	}
	return rules, nil
}

// hasIgnoreFilesOnDisk reports whether git finds the snapshot's ignore files in the working tree.
func (s *Snapshot) hasIgnoreFilesOnDisk() bool {
	return s.commit == "" && !slices.ContainsFunc(s.overlaid, isIgnoreFile)
}

func (s *Snapshot) name() string {
	if s.commit == "" {
		return "the working tree"
	}
	return "commit " + s.commit.Short()
}

// ignores is what a snapshot keeps between questions about ignored paths.
type ignores struct {
	checker *git.IgnoreChecker
	// tree is the top, if the ignore files are on the disk. Otherwise it is a temporary folder, with the ignore files of the folders in copied.
	tree   string
	copied map[string]bool
}

func (s *Snapshot) newIgnores() (*ignores, error) {
	r, tree := s.repo, s.repo.top
	// Copies of ignore files go into the store's folder, which Close removes. A commit has made it already.
	if s.commit == "" && !s.hasIgnoreFilesOnDisk() {
		if _, err := r.ownStore(); err != nil {
			return nil, err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !s.hasIgnoreFilesOnDisk() {
		if r.tempDir == "" {
			return nil, fs.ErrClosed
		}
		var err error
		if tree, err = os.MkdirTemp(r.tempDir, "ignores-"); err != nil {
			return nil, err
		}
	}
	checker := r.checkout.IgnoreChecker(tree)
	r.processes = append(r.processes, checker)
	return &ignores{checker: checker, tree: tree, copied: map[string]bool{}}, nil
}

// withRealFolder resolves the links in as many of name's folders as exist.
func (s *Snapshot) withRealFolder(name string) (string, bool) {
	if !fs.ValidPath(name) || name == "." {
		return "", false
	}
	dir := path.Dir(name)
	if actual, err := treefs.Resolve(s, dir); err == nil {
		return path.Join(actual, path.Base(name)), true
	}
	if _, err := s.Lstat(dir); err == nil {
		return "", false // A link that leads nowhere in the tree.
	}
	actual, ok := s.withRealFolder(dir)
	return path.Join(actual, path.Base(name)), ok
}

// copyIgnoreFiles writes the ignore files that apply to paths into the temporary tree, unless they are there.
func (s *Snapshot) copyIgnoreFiles(ctx context.Context, paths []string) error {
	root, err := os.OpenRoot(s.ignores.tree)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range paths {
		for dir := range treefs.Upwards(path.Dir(name)) {
			if s.ignores.copied[dir] {
				continue
			}
			if err := cmp.Or(context.Cause(ctx), s.copyIgnoreFile(root, dir)); err != nil {
				return err
			}
			s.ignores.copied[dir] = true
		}
	}
	return nil
}

func (s *Snapshot) copyIgnoreFile(root *os.Root, dir string) error {
	file := path.Join(dir, ".gitignore")
	// Git does not follow a link to an ignore file.
	if info, _ := s.Lstat(file); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	content, err := s.ReadFile(file)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return root.WriteFile(file, content, 0o600)
}
