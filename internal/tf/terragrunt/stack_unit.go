package terragrunt

import (
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Generated reads a unit of a stack. A remote one is read only once the module.Loader has fetched it.
func (r *Reader) Generated(c *Component) Unit {
	unit := r.generated(c, nil)
	unit.Root.Template = &module.Template{Source: c.template}
	for outer := c.parent; outer != nil; outer = outer.parent {
		if outer.fetched != nil {
			stack := module.OuterStack{Source: outer.template, RootDir: relativePath(outer.Dir, c.Dir)}
			unit.Root.Template.Stacks = append(unit.Root.Template.Stacks, stack)
		}
	}
	if c.template.Remote.Text != "" {
		unit.Root.Template.Build = func(fetched module.Package) (module.Root, []string) {
			built := r.generated(c, &fetched)
			return built.Root, built.Reads
		}
	}
	return unit
}

func (r *Reader) generated(c *Component, fetched *module.Package) Unit {
	e := r.newEvaluation(c.Dir, c.copies)
	e.fetched = map[*Component]*module.Package{c: fetched}
	e.unit.Root.Problems, e.unit.Root.Unread = slices.Clone(c.problems), slices.Clone(c.unread)
	e.unit.Root.OpenInputs = c.hasOpenInputs
	e.unit.Engine = e.engine(nil)
	for outer := c; outer != nil; outer = outer.parent {
		maps.Copy(e.reads, outer.reads)
		e.inTemplate = e.inTemplate || outer.needsStack
	}
	switch {
	case c.isStack && fetched != nil:
		e.unreadAs(module.UnreadSource, whatUnits, &syntax.Problem{Pos: c.template.Pos, Message: "it was not fetched in time"})
	case c.template.Dir != "" || fetched != nil:
		e.readCopy(c)
	}
	e.reportStop(whatFiles, c.template.Pos)
	leavePackage(&e.unit.Root, c.template.Pos)
	return e.finish()
}

func (e *evaluation) readCopy(c *Component) {
	name, err := e.find(c.Dir, JSONFileName)
	if err != nil {
		name, err = e.find(c.Dir, FileName)
	}
	if err != nil {
		e.unreadAs(module.UnreadSource, whatSource, cannotRead(c.template.Pos, FileName, err))
	} else {
		e.readUnit(e.parseShared(name))
	}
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
