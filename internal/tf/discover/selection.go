package discover

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/terragrunt"
)

// NoMatchError says that a view selects no folder with configuration or a lock.
type NoMatchError struct {
	Paths, Globs []string
	// Total counts such folders in the whole repository, and Example is one of them.
	Total   int
	Example string
	// Notes are those of the Layout that was not found.
	Notes []string
}

func (e *NoMatchError) Error() string {
	where := "the repository"
	if !slices.Equal(e.Paths, []string{"."}) {
		where = strings.Join(e.Paths, ", ")
	}
	if e.Total > 0 && len(e.Globs) > 0 && !slices.Equal(e.Globs, []string{"**"}) {
		return fmt.Sprintf("no folder with configuration or a lock in %s matches the globs %s", where, strings.Join(e.Globs, ", "))
	}
	return strings.Join(append([]string{"found no Terraform, OpenTofu or Terragrunt configuration and no lock in " + where}, e.Notes...), "; ")
}

// selection is what a view says about one folder.
type selection struct {
	selected bool
	// excluded says that a glob rules out a generated unit, which its template then does not select.
	excluded bool
	// base is the folder below which names such as "examples" count.
	base string
	// named says that the user named the folder without wildcards.
	named bool
	// alone says that base holds no other folder with configuration.
	alone bool
}

// scope is the Paths of a view.
type scope struct {
	literal  map[string]bool
	patterns PatternIndex
}

func (r *repository) parseScope(paths []string) (scope, error) {
	s := scope{literal: map[string]bool{}}
	for i, text := range paths {
		if dir, err := treefs.Resolve(r.files, text); err == nil {
			if info, err := fs.Stat(r.files, dir); err == nil && info.IsDir() {
				s.literal[dir] = true
				continue
			}
		}
		pattern, err := ParsePattern(text)
		if err != nil {
			return scope{}, err
		}
		s.patterns.Add(pattern, i)
	}
	return s, nil
}

// base finds the deepest of the paths that contains dir.
func (s scope) base(dir string, names []string) (base string, found bool) {
	consider := func(candidate string) {
		if !found || base == "." || len(candidate) > len(base) && candidate != "." {
			base, found = candidate, true
		}
	}
	for above := range treefs.Upwards(dir) {
		if s.literal[above] {
			consider(above)
		}
		for pattern := range s.patterns.candidates(above, names) {
			if pattern.matchPath(above) || above == dir && pattern.namesFiles() && pattern.matchFile(dir, names) {
				consider(pattern.FixedPart())
			}
		}
	}
	if _, within := relative(base, dir); found && !within {
		base = dir
	}
	return base, found
}

func (r *repository) selectFolders(view View) error {
	paths, err := r.parseScope(view.Paths)
	if err != nil {
		return err
	}
	globs, err := parseGlobs(view.GlobBase, view.Globs)
	if err != nil {
		return err
	}
	r.notes = r.cdktfNotes(paths)
	configured := map[string]int{}
	for _, f := range r.folders {
		names := f.fileNames()
		base, inScope := paths.base(f.path, names)
		f.selection = selection{base: ".", excluded: f.generated != nil && globs.excludes(f.path, names)}
		if inScope {
			f.base = base
			f.selected = globs.selects(f.path, names)
			f.named = paths.literal[f.path] && !view.PathsImplied || globs.names(f.path)
		}
		if len(f.configs) > 0 {
			for above := range treefs.Upwards(f.path) {
				configured[above]++
			}
		}
	}
	for _, f := range r.folders {
		f.alone = configured[f.base] == 1
		// A template stands for the units that are copied from it.
		if template := r.template(f); template != nil && template.selected && !f.excluded {
			f.selected = true
		}
	}
	return nil
}

func (r *repository) noMatch(view View) error {
	noMatch := &NoMatchError{Paths: view.Paths, Globs: view.Globs, Total: len(r.folders), Notes: r.notes}
	if len(r.folders) > 0 {
		noMatch.Example = r.folders[0].path
	}
	return noMatch
}

// fileNames are the names by which a pattern for files selects the folder.
func (f *folder) fileNames() []string {
	names := slices.Clone(f.configs)
	if f.hasLock {
		names = append(names, lockfile.Name)
	}
	if f.generated != nil {
		names = append(names, terragrunt.FileName, lockfile.Name)
	} else if f.unitFile != "" {
		names = append(names, path.Base(f.unitFile))
	}
	return names
}

// isUnder returns the first of names that the folder, or one above it and below its base, has.
func (f *folder) isUnder(names ...string) (string, bool) {
	below, _ := relative(f.base, f.path)
	for element := range strings.SplitSeq(below, "/") {
		if slices.Contains(names, strings.ToLower(element)) {
			return element, true
		}
	}
	return "", false
}
