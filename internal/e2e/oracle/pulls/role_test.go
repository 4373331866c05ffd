package pulls

import (
	"path"
	"slices"
	"strings"
)

// role is what a folder is, by the table in docs/roots.md.
type role int

const (
	// noFolder has no configuration, or does not exist.
	noFolder role = iota
	// library is a lockless module. It is judged only through its callers.
	library
	probableRoot
	// lockedModule is no root, but has configuration and a lock.
	lockedModule
	certainRoot
)

func (r role) String() string {
	return [...]string{"no folder", "library", "probable root", "locked module", "certain root"}[r]
}

// roles returns the role of each folder that has configuration. was gives each one's role at the base.
func (t tree) roles(was func(dir string) role) map[string]role {
	roles := map[string]role{}
	called, linked := t.calledAndLinked()
	configured := only(t.dirs(), t.isConfigured)
	withOwnFiles := only(configured, func(dir string) bool {
		return slices.ContainsFunc(t.names(), func(name string) bool { return path.Dir(name) == dir && path.Ext(name) == ".tf" })
	})
	for _, dir := range configured {
		text, locked := t.ownText(dir), t.hasLock(dir)
		hasBackend := strings.Contains(text, backendBlock)
		stays := hasBackend || !called[dir]
		isModule := called[dir] || liesUnder(dir, "modules")
		switch {
		case t.isUnit(dir), stays && was(dir) == certainRoot:
			roles[dir] = certainRoot
		case !locked && linked[dir]:
			roles[dir] = library
		case hasBackend && !locked && liesUnder(dir, "examples"):
			roles[dir] = probableRoot
		case hasBackend, locked && !isModule:
			roles[dir] = certainRoot
		case locked:
			roles[dir] = lockedModule
		case !isModule && (sourcePattern.MatchString(text) || strings.Contains(text, junk)):
			roles[dir] = probableRoot
		case stays && was(dir) == probableRoot, !isModule && len(withOwnFiles) == 1 && strings.Contains(text, `resource "`):
			roles[dir] = probableRoot
		default:
			roles[dir] = library
		}
	}
	for unit, template := range t.stackUnits() {
		roles[unit] = certainRoot
		if t.isUnit(template) {
			roles[template] = library
		}
	}
	return roles
}

// calledAndLinked returns the folders that a local source names, and those into which another folder links.
func (t tree) calledAndLinked() (called, linked map[string]bool) {
	called, linked = map[string]bool{}, map[string]bool{}
	for name := range t {
		dir := path.Dir(name)
		text, found := t.read(name)
		if target := path.Dir(t.resolve(name)); found && target != dir {
			linked[target] = true
		}
		if strings.HasSuffix(name, testSuffix) {
			dir = path.Dir(dir)
		} else if !strings.HasSuffix(name, ".tf") && path.Base(name) != unitFile {
			continue
		}
		for _, match := range sourcePattern.FindAllStringSubmatch(text, -1) {
			called[t.resolve(path.Join(dir, match[1]))] = true
		}
	}
	return called, linked
}
