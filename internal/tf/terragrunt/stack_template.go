package terragrunt

import (
	"cmp"
	"errors"
	"path"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func (s *scope) readTemplate(c *Component, b block) {
	what := "what " + quote(b.label) + " is copied from"
	expr := b.attributes["source"]
	c.template.Pos = syntax.At(expr.Range())
	source, why := s.text(expr)
	local, query, isLocal := cutLocal(source)
	why = cmp.Or(why, s.rewrittenSource(b), s.overriddenSource(c.template.Pos, "SOURCE_MAP"))
	switch {
	case why != nil:
		c.cannotDetermine(module.UnreadSource, what, why)
	case query.Has("ref"):
		c.cannotDetermine(module.UnsupportedSource, what, otherCommit(c.template.Pos))
	case isLocal && s.isMissingFolder(local):
		c.problems = append(c.problems, syntax.Problem{
			Pos: c.template.Pos, Message: quote(b.label) + " is copied from " + quote(local) + ", which does not exist", Hint: "fix the path, or commit the folder",
		})
	case isLocal:
		dir, err := s.templateFolder(local)
		if err != nil {
			c.cannotDetermine(kindOfFailure(err), what, cannotRead(c.template.Pos, local, err))
		}
		c.template.Dir = dir
	default:
		c.template.Remote = s.remoteSourceOf(source, module.TerragruntTemplate)
	}
}

// kindOfFailure sorts the reasons why a local template was not found.
func kindOfFailure(err error) module.UnreadKind {
	if errors.Is(err, treefs.ErrOutside) || errors.Is(err, errNotFetched) {
		return module.UnsupportedSource
	}
	return module.UnreadSource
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
func (s *scope) templateFolder(local string) (string, error) {
	dir, err := s.storedTemplate(local)
	if err != nil {
		return "", err
	}
	resolved, err := s.follow(dir)
	switch {
	case errors.Is(err, treefs.ErrOutside):
		return "", treefs.ErrOutside
	case err != nil || !s.isFolder(resolved):
		return "", errNotListed
	}
	return resolved, nil
}

// isMissingFolder reports whether a local template is surely absent. A pattern for folders ignores only the files in one.
func (s *scope) isMissingFolder(local string) bool {
	dir, err := s.storedTemplate(local)
	return err == nil && s.isMissing(dir) && s.isMissing(path.Join(dir, FileName))
}
