package terragrunt

import (
	"cmp"
	"errors"
	"path"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// pathFunction returns the function of that name that gives a path, or nil.
func pathFunction(name string) func(*scope, call) result {
	switch name {
	case "get_terragrunt_dir":
		return func(s *scope, _ call) result { return text(absolute(s.dir, ".")) }
	case "get_original_terragrunt_dir":
		return func(s *scope, _ call) result { return text(absolute(s.unit.Root.Dir, ".")) }
	case "abspath":
		return func(s *scope, c call) result { return text(absolute(s.unit.Root.Dir, c.text(0))) }
	case "pathexpand":
		return func(_ *scope, c call) result { return text(c.text(0)) }
	case "get_repo_root":
		return func(*scope, call) result { return text(top) }
	case "get_path_from_repo_root":
		return func(s *scope, _ call) result { return text(s.dir) }
	case "get_path_to_repo_root":
		return func(s *scope, _ call) result { return text(relativePath(s.dir, ".")) }
	case "get_terragrunt_source_cli_flag":
		return func(*scope, call) result { return text("") }
	case "get_parent_terragrunt_dir":
		return ofInclude(func(_, parent string) string { return absolute(parent, ".") })
	case "path_relative_to_include":
		return ofInclude(func(dir, parent string) string { return relativePath(parent, dir) })
	case "path_relative_from_include":
		return ofInclude(relativePath)
	}
	return nil
}

// ofInclude makes a path function from give, which takes the unit's folder and the included file's.
func ofInclude(give func(dir, parent string) string) func(*scope, call) result {
	return func(s *scope, c call) result {
		blocks := s.file.blocks["include"]
		if s.isIncluded || len(blocks) == 0 {
			return text(give(s.dir, s.fileDir))
		}
		for _, included := range s.includes {
			if len(blocks) == 1 || included.label == c.text(0) {
				return text(give(s.dir, included.fileDir))
			}
		}
		return unknown(c.pos, "the call names no include that could be read", "pass the include's label")
	}
}

// findInParents is find_in_parent_folders. It stops at the repository's top.
func (s *scope) findInParents(c call) (result, error) {
	names := []string{c.text(0)}
	if names[0] == "" {
		names = []string{JSONFileName, FileName}
	}
	for dir := s.dir; dir != "."; {
		dir = path.Dir(dir)
		for _, name := range names {
			located, err := locate(dir, "./"+name)
			if err != nil {
				continue
			}
			if exists, err := s.exists(located); err != nil {
				return unreadable(c.pos, name, err)
			} else if exists {
				return text(absolute(located, ".")), nil
			}
		}
	}
	if len(c.args) > 1 {
		return result{value: c.args[1]}, nil
	}
	missing := unknown(c.pos, "no folder above the unit has a tracked "+syntax.Shorten(cmp.Or(c.text(0), FileName)), "commit the file")
	return missing, errors.New(missing.why.Message)
}
