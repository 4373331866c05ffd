package discover

import (
	"path"
	"slices"
	"strings"
)

// globs is the globs option: a folder counts if a pattern includes it and none excludes it.
type globs struct {
	include, exclude PatternIndex
}

// ValidateGlobs says what is wrong with a value of the globs option.
func ValidateGlobs(texts []string) error {
	_, err := parseGlobs(".", texts)
	return err
}

func parseGlobs(base string, texts []string) (globs, error) {
	var parsed globs
	for i, text := range texts {
		rest, excludes := strings.CutPrefix(strings.TrimSpace(text), "!")
		pattern, err := parsePatternIn(path.Clean(base), rest)
		switch {
		case err != nil:
			return globs{}, err
		case excludes:
			parsed.exclude.Add(pattern, i)
		default:
			parsed.include.Add(pattern, i)
		}
	}
	return parsed, nil
}

// selects reports whether the globs select dir, which holds the configuration files and lock in names.
func (g globs) selects(dir string, names []string) bool {
	includes := func(p Pattern) bool { return p.matchPath(dir) || p.matchFile(dir, names) }
	return !g.excludes(dir, names) && (g.include.byName == nil || g.include.holds(dir, names, includes))
}

// excludes takes "!envs/*" to be about the folders in envs, whatever files lie beside them.
func (g globs) excludes(dir string, names []string) bool {
	return g.exclude.holds(dir, names, func(p Pattern) bool { return p.matchPath(dir) || p.namesFiles() && p.matchFile(dir, names) })
}

// names reports whether a pattern spells out the folder, or one of its files, without wildcards.
func (g globs) names(dir string) bool {
	return g.include.holds(dir, nil, func(p Pattern) bool {
		return p.text == dir || p.namesFiles() && path.Dir(p.text) == dir
	})
}

func (p Pattern) matchFile(dir string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return p.matchPath(path.Join(dir, name)) })
}

// GlobsSelect reports whether the view's globs select the folder of a file.
func (v View) GlobsSelect(name string) bool {
	parsed, err := parseGlobs(v.GlobBase, v.Globs)
	return err != nil || parsed.selects(path.Dir(name), []string{path.Base(name)})
}
