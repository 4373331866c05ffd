package module

import (
	"errors"
	"io/fs"
	"path"
	"slices"
)

// anyFile stands for those of a folder. A pattern for folders matches no absent path, but it does match a file below one.
const anyFile = "main.tf"

const buildFirst = "run the step that creates it first, or commit it"

var errIgnoredTarget = errors.New("it links to an absent file that git ignores")

func (p *sourceTree) isIgnored(name string) bool {
	return p.ignored != nil && fs.ValidPath(name) && p.ignored(name)
}

// awaitsBuild reports whether a called folder has no configuration, and git would ignore any that it got.
func (p *sourceTree) awaitsBuild(name string, found target) bool {
	switch {
	case found.err == nil:
		return !slices.ContainsFunc(p.folder(found.path).files, func(f file) bool { return f.doc.kind == configFile || f.doc.kind == stackFile }) &&
			p.isIgnored(path.Join(found.path, anyFile))
	case !errors.Is(found.err, fs.ErrNotExist):
		return false
	case len(found.links) > 0:
		return p.isIgnored(path.Join(p.lastTarget(found), anyFile))
	}
	return p.isIgnored(path.Join(name, anyFile))
}

// ignoredTop returns the outermost folder around dir whose files git would all ignore, or else dir.
func (p *sourceTree) ignoredTop(dir string) string {
	for above := path.Dir(dir); above != "." && p.isIgnored(path.Join(above, anyFile)); above = path.Dir(above) {
		dir = above
	}
	return dir
}

// linksToIgnored reports whether a link leads to an absent file that git ignores.
func (p *sourceTree) linksToIgnored(found target) bool {
	return errors.Is(found.err, fs.ErrNotExist) && len(found.links) > 0 && p.isIgnored(p.lastTarget(found))
}

// lastTarget returns the path to which the last link on the way points.
func (p *sourceTree) lastTarget(found target) string {
	link := found.links[len(found.links)-1]
	text, _ := fs.ReadLink(p.files, link) // It was read a moment ago.
	return path.Join(path.Dir(link), text)
}
