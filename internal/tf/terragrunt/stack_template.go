package terragrunt

import (
	"cmp"
	"path"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func (s *scope) readTemplate(c *Component, b block) {
	what := "what " + quote(b.label) + " is copied from"
	expr := b.attributes["source"]
	c.template.Pos = syntax.At(expr.Range())
	source, why := s.text(expr)
	local, query, isLocal := cutLocal(source)
	if why = cmp.Or(why, s.rewrittenSource(b), s.overriddenSource(c.template.Pos, "SOURCE_MAP")); why == nil && query.Has("ref") {
		why = otherCommit(c.template.Pos)
	}
	switch {
	case why != nil:
	case isLocal && s.isMissingFolder(local):
		c.problems = append(c.problems, syntax.Problem{
			Pos: c.template.Pos, Message: quote(b.label) + " is copied from " + quote(local) + ", which does not exist", Hint: "fix the path, or commit the folder",
		})
	case isLocal:
		c.template.Dir, why = s.templateFolder(local, c.template.Pos)
	default:
		c.template.Remote = remoteSourceOf(source)
	}
	if why != nil {
		c.cannotDetermine(what, why)
	}
}

// storedTemplate returns the repository's path for a local template, which counts from the stack file's copy, not from that file's template.
func (s *scope) storedTemplate(local string) (string, error) {
	dir, err := locate(s.dir, local)
	if err != nil {
		return "", err
	}
	s.reads[dir] = true
	if dir, err = s.stored(dir); err == nil && isFetched(dir) {
		err = errNotFetched
	}
	return dir, err
}

// templateFolder finds a local template.
func (s *scope) templateFolder(local string, pos syntax.Pos) (string, *syntax.Problem) {
	dir, err := s.storedTemplate(local)
	if err == nil {
		if resolved, err := treefs.Resolve(s.files, dir); err == nil && s.isFolder(resolved) {
			return resolved, nil
		}
		err = errNotListed
	}
	return "", cannotRead(pos, local, err)
}

// isMissingFolder reports whether a local template is surely absent. A pattern for folders ignores only the files in one.
func (s *scope) isMissingFolder(local string) bool {
	dir, err := s.storedTemplate(local)
	return err == nil && s.isMissing(dir) && s.isMissing(path.Join(dir, FileName))
}
