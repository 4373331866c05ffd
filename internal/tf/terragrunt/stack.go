package terragrunt

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const (
	// StackFileName is the file that lists a stack's units.
	StackFileName = "terragrunt.stack.hcl"
	// StackFolder is where they are generated, beside that file.
	StackFolder = ".terragrunt-stack"
)

// The limits on one stack file, with all that it nests.
const (
	maxNesting    = 20
	maxComponents = 5000
)

const whatUnits = "which units the stack has"

// Stack is what `terragrunt stack generate` makes of a stack file.
type Stack struct {
	// Units include one for each part of the stack that could not be read.
	Units []*Component
	// Nested are the folders of the stacks that it nests at any depth: both the templates and their copies.
	Nested []string
	// NeedsStack says that the file refers to values or files that it has only where another stack generates it.
	NeedsStack bool
}

// Component is a unit or a stack that a stack generates.
type Component struct {
	// Dir is the folder in which it is generated.
	Dir string
	// StackFile is the outermost stack's file.
	StackFile string

	isStack bool
	// needsStack is Stack.NeedsStack, in the outermost stack.
	needsStack bool
	template   module.Source
	// fetched is the template of a remote stack.
	fetched *module.Package
	// values is nil if the block sets none.
	values *result
	// hasOpenInputs says that the block adds inputs of its own.
	hasOpenInputs bool
	problems      []syntax.Problem
	unread        []module.Unread
	parent        *Component
	// reads holds what its stack's file read, and copies all components of the outermost stack, by folder.
	reads  map[string]bool
	copies map[string]*Component
}

// expansion is the reading of one outermost stack.
type expansion struct {
	*Reader
	Stack
	copies map[string]*Component
	count  int
	fetch  Fetch
	// isCounting leaves out the blocks' values, which cost most.
	isCounting bool
}

// Fetch gets the remote stack that is generated in dir, and reports whether it could.
type Fetch func(dir string, source module.RemoteSource) (module.Package, bool)

// Stack lists the units that a stack file generates. If fetch is nil or fails, a remote stack is listed as one unit.
func (r *Reader) Stack(name string, fetch Fetch) Stack {
	expand := func(x *expansion) *expansion {
		x.Reader, x.copies = r, map[string]*Component{}
		x.expand(&Component{Dir: path.Dir(name), StackFile: name, template: module.Source{Dir: path.Dir(name), Pos: syntax.Pos{File: name, Line: 1}}})
		return x
	}
	x := expand(&expansion{isCounting: true})
	if x.count <= maxComponents {
		x = expand(&expansion{fetch: fetch})
	}
	if x.count > maxComponents {
		whole := &Component{Dir: path.Join(path.Dir(name), StackFolder), StackFile: name, reads: map[string]bool{name: true}}
		whole.template.Pos = syntax.Pos{File: name, Line: 1}
		whole.cannotDetermine(module.UnreadSource, whatUnits, &syntax.Problem{
			Pos: whole.template.Pos, Message: fmt.Sprintf("it is over the limit of %d units and stacks", maxComponents), Hint: "split it",
		})
		x.Units = []*Component{whole}
	}
	return x.Stack
}

func (c *Component) cannotDetermine(kind module.UnreadKind, what string, why *syntax.Problem) {
	c.unread = append(c.unread, undetermined(kind, what, why))
}

// HidesTemplates reports whether the component stands for units whose templates are not known.
func (c *Component) HidesTemplates() bool {
	return c.isStack || c.template.Dir == "" && c.template.Remote.Text == ""
}

func (c *Component) isRead() bool { return len(c.problems)+len(c.unread) == 0 }

// expand adds the units of a stack. What belongs to none of them is reported on a unit that stands for the whole.
func (x *expansion) expand(stack *Component) {
	e := x.newEvaluation(stack.Dir, x.copies)
	whole := &Component{Dir: path.Join(stack.Dir, StackFolder), StackFile: stack.StackFile, parent: stack, reads: e.reads}
	whole.template.Pos = stack.template.Pos
	if name, err := e.find(stack.Dir, StackFileName); err != nil {
		e.unreadAs(module.UnreadSource, whatUnits, cannotRead(stack.template.Pos, StackFileName, err))
	} else if f, problem := e.parseShared(name); problem != nil {
		e.invalid(*problem)
	} else {
		s := e.newScope(f, stack.Dir)
		files := s.stackFiles()
		if e.mayBeTemplate = stack.parent == nil; e.mayBeTemplate && s.lacksValues() {
			e.unit.NeedsStack = true
		} else if !x.NeedsStack {
			s.checkNeededFiles()
		}
		stack.needsStack, x.NeedsStack = e.unit.NeedsStack, x.NeedsStack || e.unit.NeedsStack
		x.addAll(s, stack, files)
	}
	e.reportStop(whatUnits, stack.template.Pos)
	if whole.problems, whole.unread = e.unit.Root.Problems, e.unit.Root.Unread; !whole.isRead() {
		x.Units = append(x.Units, whole)
	}
}

// stackFiles returns a stack's file and those that it includes, whose blocks are evaluated as its own.
func (s *scope) stackFiles() []*file {
	s.checkAutoInclude(whatUnits, "terragrunt.autoinclude.stack.hcl")
	files := []*file{s.file}
	for _, included := range s.loadIncludes() {
		files = append(files, included.file)
	}
	return files
}

func (x *expansion) addAll(s *scope, stack *Component, files []*file) {
	for _, included := range files {
		s.checkSettings(included, stackSchema())
		for _, kind := range []string{"unit", "stack"} {
			named := map[string]bool{}
			for _, b := range included.blocks[kind] {
				if named[b.label] {
					s.invalid(syntax.Problem{Pos: b.pos, Message: "another " + kind + " is named " + quote(b.label) + " too", Hint: "rename one"})
				}
				named[b.label] = true
				x.add(s, stack, b, kind == "stack")
			}
		}
	}
}

func (x *expansion) add(s *scope, stack *Component, b block, isStack bool) {
	if x.count++; x.count > maxComponents || s.budget.Stopped() {
		return
	}
	c := s.component(b, isStack)
	if c == nil {
		return
	}
	if expr := b.attributes["values"]; expr != nil && x.isCounting {
		c.values = &result{value: cty.DynamicVal}
	} else if expr != nil {
		c.values = new(s.eval(expr))
	}
	c.StackFile, c.parent, c.reads, c.copies = stack.StackFile, stack, s.reads, x.copies
	if isFetched(c.template.Pos.File) {
		c.template.Pos = stack.template.Pos
	}
	if other := x.copies[c.Dir]; other != nil {
		clash := syntax.Problem{Pos: b.pos, Message: "two blocks generate " + syntax.Shorten(c.Dir), Hint: "give each its own path"}
		// Terragrunt compares the paths only among one stack's blocks of one kind.
		if other.parent == stack && other.isStack == isStack {
			s.invalid(clash)
		} else {
			s.unread(whatUnits, &clash)
		}
		return
	}
	x.copies[c.Dir] = c
	if isStack {
		if x.Nested = append(x.Nested, c.Dir); c.template.Dir != "" {
			x.Nested = append(x.Nested, c.template.Dir)
		}
		if c.checkNesting(); !c.isRead() {
			c.template = module.Source{Pos: c.template.Pos}
		} else if c.template.Dir != "" || x.fetchTemplate(c) {
			x.expand(c)
			return
		}
	}
	x.Units = append(x.Units, c)
}

func (x *expansion) fetchTemplate(stack *Component) bool {
	if x.fetch != nil {
		if fetched, ok := x.fetch(stack.Dir, stack.template.Remote); ok {
			stack.fetched = &fetched
		}
	}
	return stack.fetched != nil
}

// checkNesting refuses a nested stack that may never end.
func (c *Component) checkNesting() {
	pos, depth := c.template.Pos, 0
	for outer := c.parent; outer != nil && c.isRead(); outer = outer.parent {
		itself := syntax.Problem{Pos: pos, Message: "the stack in " + syntax.Shorten(cmp.Or(c.template.Dir, "a remote package")) + " includes itself", Hint: "break the cycle"}
		isSame := outer.template.Dir == c.template.Dir && outer.template.Remote == c.template.Remote
		switch depth++; {
		case isSame && c.values == nil && outer.values == nil:
			c.problems = append(c.problems, itself)
		case isSame:
			// Other values may end it.
			c.cannotDetermine(module.UnreadSource, whatUnits, &itself)
		case depth > maxNesting:
			c.cannotDetermine(module.UnreadSource, whatUnits, &syntax.Problem{Pos: pos, Message: fmt.Sprintf("stacks are nested more than %d deep", maxNesting), Hint: "nest fewer"})
		}
	}
}

// component reads a unit or stack block. It is nil if the block is disabled, or its folder is not known.
func (s *scope) component(b block, isStack bool) *Component {
	if b.attributes["source"] == nil || b.attributes["path"] == nil {
		s.invalid(syntax.Problem{Pos: b.pos, Message: quote(b.label) + " needs both a source and a path"})
		return nil
	}
	enabled, whyEnabled := s.flag(b, "enabled", true)
	beside, whyBeside := s.flag(b, "no_dot_terragrunt_stack", false)
	target, whyPath := s.text(b.attributes["path"])
	switch why := cmp.Or(whyEnabled, whyBeside, whyPath); {
	case whyEnabled == nil && !enabled:
		return nil
	case why != nil:
		s.unread(whatUnits, why)
		return nil
	case path.IsAbs(target) || strings.HasPrefix(path.Clean(target), ".."):
		s.invalid(syntax.Problem{Pos: syntax.At(b.attributes["path"].Range()), Message: "the path of " + quote(b.label) + " leads out of its stack"})
		return nil
	}
	c := &Component{Dir: path.Join(s.dir, StackFolder, target), isStack: isStack}
	if beside {
		c.Dir = path.Join(s.dir, target)
	}
	s.readTemplate(c, b)
	for _, added := range b.blocks["autoinclude"] {
		c.readAutoInclude(added)
	}
	return c
}

// readAutoInclude accepts what cannot change a unit's files: dependencies and inputs.
func (c *Component) readAutoInclude(added block) {
	c.hasOpenInputs = c.hasOpenInputs || added.attributes["inputs"] != nil
	names := slices.AppendSeq(slices.Collect(maps.Keys(added.attributes)), maps.Keys(added.blocks))
	if c.isStack || slices.ContainsFunc(names, func(name string) bool {
		return !slices.Contains([]string{"inputs", "dependency", "dependencies"}, name)
	}) {
		c.cannotDetermine(module.UnreadText, whatFiles, &syntax.Problem{Pos: added.pos, Message: "autoinclude is read only for a unit's inputs and dependencies", Hint: "move the rest into the template"})
	}
}

// flag evaluates a block's boolean attribute.
func (s *scope) flag(b block, name string, unset bool) (bool, *syntax.Problem) {
	if b.attributes[name] == nil {
		return unset, nil
	}
	value, why := s.typed(b.attributes[name], cty.Bool)
	if why != nil || value.IsNull() {
		return unset, why
	}
	return value.True(), nil
}
