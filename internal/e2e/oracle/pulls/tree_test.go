package pulls

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
)

// tree maps slash paths to contents. A content that starts with linkMark is a link.
type tree map[string]string

const linkMark = "-> "

func (t tree) String() string { return testkit.Files(t).String() }

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

func (t tree) has(name string) bool {
	_, found := t[name]
	return found
}

func (t tree) isLink(name string) bool { return strings.HasPrefix(t[name], linkMark) }

// resolve follows every link in a path. The generator makes no loop of links.
func (t tree) resolve(name string) string {
	parts := strings.Split(name, "/")
	for i := range parts {
		prefix := path.Join(parts[:i+1]...)
		if target, isLink := strings.CutPrefix(t[prefix], linkMark); isLink {
			return t.resolve(path.Join(path.Dir(prefix), target, path.Join(parts[i+1:]...)))
		}
	}
	return name
}

// read follows links.
func (t tree) read(name string) (content string, found bool) {
	content, found = t[t.resolve(name)]
	return content, found
}

// in returns the paths of the files and links directly in dir whose names end in suffix.
func (t tree) in(dir, suffix string) []string {
	var names []string
	for name := range t {
		if strings.HasSuffix(name, suffix) && path.Dir(name) == dir {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// below returns all that dir holds, by paths from dir.
func (t tree) below(dir string) tree {
	part := tree{}
	for name, content := range t {
		if rest, isBelow := strings.CutPrefix(name, dir+"/"); isBelow {
			part[rest] = content
		}
	}
	return part
}

// put adds the files of part below dir.
func (t tree) put(dir string, part tree) {
	for name, content := range part {
		t[path.Join(dir, name)] = content
	}
}

// remove deletes a file, or a folder with all that it holds.
func (t tree) remove(name string) {
	maps.DeleteFunc(t, func(other, _ string) bool { return isWithin(other, name) })
}

// dirs returns the folders that directly hold a file.
func (t tree) dirs() []string {
	dirs := map[string]bool{}
	for name := range t {
		dirs[path.Dir(name)] = true
	}
	return slices.Sorted(maps.Keys(dirs))
}

// changesFrom returns what differs from an older tree, to show with a failure.
func (t tree) changesFrom(old tree) tree {
	changes := maps.Clone(t)
	for name, content := range old {
		if !t.has(name) {
			changes[name] = "(deleted)"
		} else if t[name] == content {
			delete(changes, name)
		}
	}
	return changes
}

func isWithin(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

// liesUnder reports whether a path has a folder of that name.
func liesUnder(name, folder string) bool { return strings.Contains("/"+name+"/", "/"+folder+"/") }

// areaOf returns the top folder of a path. Nothing that is generated refers to another area.
func areaOf(name string) string {
	area, _, _ := strings.Cut(name, "/")
	return area
}

func without[T comparable](list []T, unwanted ...T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(unwanted, item) })
}

func only[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

func sortedSet[T ~string](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }
