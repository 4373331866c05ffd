package module

import (
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// boundary is what a module takes and gives.
type boundary struct {
	// variables holds, for each variable, whether it is required.
	variables map[string]bool
	outputs   map[string]bool
}

// hasDefault marks, among a document's names, a variable that need not be passed.
const hasDefault = "default"

// boundary returns that of the called module, or nil if it was not read whole. The caller must not change it.
func (r Remote) boundary() *boundary {
	if r.callee.sourceTree == nil {
		return nil
	}
	return r.callee.sourceTree.module(moduleKey{dir: r.callee.dir, engine: r.Engine}).boundary()
}

func (m *module) boundary() *boundary {
	return m.bounded.Get(func() *boundary {
		if m.partial {
			return nil
		}
		found := &boundary{variables: map[string]bool{}, outputs: map[string]bool{}}
		for _, f := range m.files {
			for named := range f.doc.declarations().names.all {
				switch kind, name, _ := strings.Cut(named.key, " "); kind {
				case "variable":
					// An override can give a variable a default, and cannot take one away.
					wasRequired, isKnown := found.variables[name]
					found.variables[name] = named.provider != hasDefault && (wasRequired || !isKnown)
				case "output":
					found.outputs[name] = true
				}
			}
		}
		return found
	})
}

// MisfitKind is a way in which a caller does not fit a module.
type MisfitKind int

// The kinds of misfit.
const (
	// UnknownVariable is passed, and the module has no such variable.
	UnknownVariable MisfitKind = iota
	// MissingVariable is required, and is not passed.
	MissingVariable
	// UnknownOutput is used, and the module has no such output.
	UnknownOutput
)

// Part is a variable or an output, and the way in which a caller can fail on it.
type Part struct {
	Kind MisfitKind
	Name string
}

// Narrowing holds the parts on which a caller of one version of a module can fail with another.
type Narrowing map[Part]bool

// NarrowingTo returns what another version drops or newly requires. It is empty unless both were read.
func (r Remote) NarrowingTo(other Remote) Narrowing {
	before, now := r.boundary(), other.boundary()
	if before == nil || now == nil {
		return nil
	}
	narrowing := Narrowing{}
	for name := range before.variables {
		_, stays := now.variables[name]
		if !stays {
			narrowing[Part{UnknownVariable, name}] = true
		}
	}
	for name, isRequired := range now.variables {
		if isRequired && !before.variables[name] {
			narrowing[Part{MissingVariable, name}] = true
		}
	}
	for name := range before.outputs {
		if !now.outputs[name] {
			narrowing[Part{UnknownOutput, name}] = true
		}
	}
	return narrowing
}

// With returns the parts of both. It changes neither.
func (n Narrowing) With(other Narrowing) Narrowing {
	both := Narrowing{}
	maps.Copy(both, n)
	maps.Copy(both, other)
	return both
}

// Count returns how many parts of one kind there are.
func (n Narrowing) Count(kind MisfitKind) (count int) {
	for part := range n {
		if part.Kind == kind {
			count++
		}
	}
	return count
}

// Misfit is one name on which a caller and its module disagree.
type Misfit struct {
	Part
	// Pos is the argument, the call or the first use.
	Pos syntax.Pos
}

// metaArguments are those of a module block that are no variables. In JSON, "//" is a comment and a block is an argument.
var metaArguments = []string{"source", "version", "count", "for_each", "providers", "depends_on", "lifecycle", "//", "_"}

// Misfits holds a module block of the repository against the module that it calls. It is empty for any other call, and
// where the module was not read. It parses the calling module's expressions, so ask it only of a call that has moved.
func (r Remote) Misfits() (misfits []Misfit) {
	callee := r.boundary()
	if callee == nil || r.caller == nil {
		return nil
	}
	call := r.caller.callSite(r.Name())
	for _, name := range slices.Sorted(maps.Keys(call.arguments)) {
		_, isVariable := callee.variables[name]
		isIgnored := call.isOverridden || slices.Contains(metaArguments, name) || isUnknown(name)
		if !isVariable && !isIgnored {
			misfits = append(misfits, Misfit{Part{UnknownVariable, name}, call.arguments[name]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(callee.variables)) {
		// What was not read of the caller may pass it.
		if callee.variables[name] && !call.passed[name] && !r.caller.partial {
			misfits = append(misfits, Misfit{Part{MissingVariable, name}, call.pos})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(call.outputs)) {
		if !callee.outputs[name] {
			misfits = append(misfits, Misfit{Part{UnknownOutput, name}, call.outputs[name]})
		}
	}
	return misfits
}

// MayMisfit reports whether a new version, which narrows so, could break the call in a way that Misfits does not see.
func (r Remote) MayMisfit(narrowing Narrowing) bool {
	dropsOutput := narrowing.Count(UnknownOutput) > 0
	switch {
	case r.isLender:
		return true
	case len(r.Names) == 0:
		// A wrapper may pass variables that do not exist, and other units may use the outputs.
		return dropsOutput || narrowing.Count(MissingVariable) > 0
	case r.caller == nil:
		return len(narrowing) > 0
	}
	return dropsOutput && r.caller.callSite(r.Name()).isPassedOn
}

// callSite is a module block with its overrides applied.
type callSite struct {
	name      string
	pos       syntax.Pos
	arguments map[string]syntax.Pos
	// The engines look for a required argument in the block itself, and pass over any unknown one once it is overridden.
	passed       map[string]bool
	isOverridden bool
	// outputs are those that the module uses.
	outputs    map[string]syntax.Pos
	isPassedOn bool
}

func (c callSite) hasInstances() bool {
	_, isCounted := c.arguments["count"]
	_, isKeyed := c.arguments["for_each"]
	return isCounted || isKeyed
}

// callSite reads a call once, however many roots reach it.
func (m *module) callSite(name string) callSite {
	return m.callSites.Get(name, func() callSite { return m.readCall(name) })
}

func (m *module) readCall(name string) callSite {
	call := callSite{name: name, arguments: map[string]syntax.Pos{}, passed: map[string]bool{}}
	for _, c := range m.calls {
		if c.name == name {
			call.pos = c.position.pos
		}
	}
	for _, f := range m.files {
		// A file that does not parse has no blocks.
		body, _ := f.doc.outline()
		for _, block := range body.Blocks {
			if block.Type == "module" && slices.Equal(block.Labels, []string{name}) {
				call.isOverridden = call.isOverridden || isOverride(f.name)
				call.addArguments(f.doc, block)
			}
		}
	}
	call.outputs, call.isPassedOn = m.outputsUsed(call)
	return call
}

func (c callSite) addArguments(doc *document, block syntax.Block) {
	for _, attribute := range block.Attributes {
		c.arguments[attribute.Name] = doc.at(attribute.Line).pos
		c.passed[attribute.Name] = c.passed[attribute.Name] || !c.isOverridden
	}
	// This block escapes the names that the language reserves.
	for _, inner := range block.Blocks {
		if inner.Type == "_" {
			c.addArguments(doc, inner)
		}
	}
}
