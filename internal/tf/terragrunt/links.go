package terragrunt

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// trail is where a path of the repository leads, and through which links.
type trail struct {
	path  string
	links []string
	err   error
}

// follow returns the link-free path of name, and adds each link on the way to the unit's reads.
func (e *evaluation) follow(name string) (string, error) {
	found := e.trails.Get(name, func() trail {
		resolved, links, err := treefs.Trace(e.files, name)
		return trail{path: resolved, links: links, err: syntax.Cause(err)}
	})
	for _, link := range found.links {
		e.reads[link] = true
	}
	return found.path, found.err
}

// followToFile is follow for a file, which must be listed and is read too.
func (e *evaluation) followToFile(name string) (string, error) {
	resolved, err := e.follow(name)
	e.reads[name] = true
	if err == nil {
		e.reads[resolved] = true
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && !e.isListed(resolved) {
		return "", errNotListed
	}
	return resolved, err
}

// withoutLinks is follow for a path that is most often absent. It asks the file system only if
// the listing shows that a link may be on the way, and gives name itself if that leads nowhere.
func (e *evaluation) withoutLinks(name string) string {
	for above := range treefs.Upwards(name) {
		if !e.isListed(above) {
			continue
		}
		if resolved, err := e.follow(name); err == nil {
			return resolved
		}
		break
	}
	return name
}

// has reports whether name is listed, or leads to a listed file or to a folder of such.
func (e *evaluation) has(name string) bool {
	resolved := e.withoutLinks(name)
	if resolved == name && e.isListed(name) && e.isBrokenLink(name) {
		return false
	}
	if e.isListed(resolved) {
		e.reads[resolved] = true
		return true
	}
	return e.isListed(name) || e.isFolder(resolved)
}

// isBrokenLink reports whether a name leads through links to something that is missing.
func (e *evaluation) isBrokenLink(name string) bool {
	if _, err := e.follow(name); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	end := treefs.BrokenEnd(e.files, name)
	return end != "" && e.isMissing(end)
}

// leadsNowhere reports whether Terragrunt is sure to find nothing under a name that is not listed.
// Git mostly ignores what a stack generates, but that holds only the templates' files and their values.
func (e *evaluation) leadsNowhere(name string) bool {
	isGenerated := false
	for at := range treefs.Upwards(name) {
		c := e.copies[at]
		if c != nil && c.template.Dir != "" && !e.isMissing(path.Join(c.template.Dir, relativePath(at, name))) {
			return false
		}
		isGenerated = isGenerated || c != nil || path.Base(at) == StackFolder && strings.HasPrefix(e.unit.Root.Dir, at+"/")
	}
	if isGenerated {
		return path.Base(name) != valuesFileName
	}
	return e.isMissing(name) || e.isBrokenLink(name)
}
