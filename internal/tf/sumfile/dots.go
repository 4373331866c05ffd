package sumfile

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
)

// Most dot files, such as .github, mean nothing to an engine. It drops them all when it copies a package for a second
// call, so they have a sum of their own. That covers those which an engine can load. It is stored in repositories,
// so what it covers may change only with the format.

// IsDot reports whether a path is or lies in a file or folder whose name starts with a dot.
func IsDot(name string) bool { return strings.HasPrefix(name, ".") || strings.Contains(name, "/.") }

// isConfig reports whether an engine or Terragrunt may read a file as configuration.
func isConfig(name string) bool {
	base := strings.TrimSuffix(path.Base(name), ".json")
	return base == ".terraform.lock.hcl" || !IsDot(base) && slices.Contains([]string{".tf", ".tofu", ".hcl"}, path.Ext(base))
}

// endsName reports whether a character ends a name in a path, which may be a link's target or lie in a string.
func endsName(r rune) bool { return r <= ' ' || r == '/' || r == '\\' || r == '"' || r == '\'' }

// maxConfigBytes bounds what is searched of one file.
const maxConfigBytes = 16 << 20

// loadableDots returns the dot files of which every dot name leads to configuration, or is written in some.
func (files Files) loadableDots() ([]string, error) {
	var dots, configs []string
	for name := range files {
		if slices.Contains(strings.Split(name, "/"), ".git") {
			continue
		}
		if IsDot(name) {
			dots = append(dots, name)
		}
		if isConfig(name) {
			configs = append(configs, name)
		}
	}
	if len(dots) == 0 {
		return nil, nil
	}
	named := map[string]bool{}
	for _, name := range configs {
		text, err := files.start(name)
		if err != nil {
			return nil, err
		}
		for word := range bytes.FieldsFuncSeq(text, endsName) {
			if word[0] == '.' {
				named[string(word)] = true
			}
		}
		for element := range strings.SplitSeq(name, "/") {
			named[element] = true
		}
	}
	isUnnamed := func(element string) bool { return IsDot(element) && !named[element] }
	return slices.DeleteFunc(dots, func(name string) bool { return slices.ContainsFunc(strings.Split(name, "/"), isUnnamed) }), nil
}

func (files Files) start(name string) ([]byte, error) {
	content, err := files[name]()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, maxConfigBytes))
}
