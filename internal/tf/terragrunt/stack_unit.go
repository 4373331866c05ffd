package terragrunt

import (
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/tf/module"
)

// Generated reads a unit of a stack. A remote one is read only once the module.Loader has fetched it.
func (r *Reader) Generated(c *Component) Unit {
	unit := r.generated(c, nil)
	unit.Root.Template = &module.Template{Source: c.template}
	if c.template.Remote.Text != "" {
		unit.Root.Template.Build = func(fetched module.Package) (module.Root, []string) {
			built := r.generated(c, &fetched)
			leavePackage(&built.Root, c.template.Pos)
			return built.Root, built.Reads
		}
	}
	return unit
}

func (r *Reader) generated(c *Component, fetched *module.Package) Unit {
	e := r.newEvaluation(c.Dir, c.copies)
	e.fetched = fetched
	e.unit.Root.Problems, e.unit.Root.Unread = slices.Clone(c.problems), slices.Clone(c.unread)
	e.unit.Root.OpenInputs = c.hasOpenInputs
	e.unit.Engine = e.engine(nil)
	for outer := c; outer != nil; outer = outer.parent {
		maps.Copy(e.reads, outer.reads)
	}
	if c.template.Dir == "" && fetched == nil {
		return e.finish()
	}
	name, err := e.find(c.Dir, JSONFileName)
	if err != nil {
		name, err = e.find(c.Dir, FileName)
	}
	if err != nil {
		e.unread(whatSource, cannotRead(c.template.Pos, FileName, err))
	} else {
		e.readUnit(e.parseShared(name))
	}
	return e.finish()
}

// SameNeeds reports whether two units of one template are built from the same module and
// generate the same requirements, so that one lock suits both.
func (r *Reader) SameNeeds(a, b module.Root) bool {
	sameFile := func(a, b module.Generated) bool {
		ofA, ofB := r.needsOfText(a.Content), r.needsOfText(b.Content)
		return a.Name == b.Name && (slices.Equal(a.Content, b.Content) || ofA != nil && ofB != nil && maps.Equal(ofA, ofB))
	}
	sameSource := a.Source == b.Source || a.Source != nil && b.Source != nil && *a.Source == *b.Source
	return sameSource && len(a.Unread)+len(b.Unread) == 0 && slices.EqualFunc(a.Generated, b.Generated, sameFile)
}
