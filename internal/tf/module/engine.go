package module

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// EngineRequirement is what one module, or the root's wrapper, asks of the engine's version.
type EngineRequirement struct {
	// Constraint is nil if Invalid says why the line is none.
	Constraint *toolchain.Constraint
	Invalid    string
	// Pos, Chain and Remote are as in a Requirement.
	Pos    syntax.Pos
	Chain  []Call
	Remote string
	// ImpliedBy is the syntax that needs such a version, where no line asks for it.
	ImpliedBy string
	// InTF says that it is a required_version in a .tf file.
	InTF bool
}

// Binds reports whether a binary heeds the requirement. From 1.12, OpenTofu takes
// a required_version in a .tf file to be about Terraform. A zero version is an unknown one.
func (r EngineRequirement) Binds(engine provider.Engine, v provider.Version) bool {
	isOld := !v.IsZero() && v.Major() == 1 && v.Minor() < 12
	return engine != provider.OpenTofu || !r.InTF || isOld
}

// engineBound is a line that constrains the engine's version.
type engineBound struct {
	line int
	// text is empty for a value that is no plain string.
	text, impliedBy string
	language        bool
}

// languageFloor is the version of OpenTofu that brought the language block.
const languageFloor = ">= 1.12.0"

// readEngineBound records an argument that constrains the engine's version. One that a wrapper fills in is unknown, and null asks for nothing.
func (r reader) readEngineBound(attribute syntax.Attribute, language bool) {
	r.constrainsEngine = true
	text, isPlain := attribute.Value.PlainString()
	if attribute.Value.IsZero() || isUnknown(attribute.Value.Text) {
		return
	}
	if !isPlain {
		tree, problem := attribute.Value.ParseLiteral()
		if problem != nil {
			return
		}
		value, failure := eval.Evaluate(tree, nil)
		if failure == nil && value.IsNull() {
			return
		}
		text, _ = asText(value)
	}
	r.engineBounds = append(r.engineBounds, engineBound{line: attribute.Line, text: strings.Clone(text), language: language})
}

func (r reader) readLanguage(block syntax.Block) {
	r.constrainsEngine, r.languageLine = true, cmp.Or(r.languageLine, block.Line)
	r.onlyFor(provider.OpenTofu)
	r.engineBounds = append(r.engineBounds, engineBound{line: block.Line, text: languageFloor, impliedBy: "language block", language: true})
	for _, inner := range block.Blocks {
		attribute, found := inner.Attribute("opentofu")
		if found && inner.Type == "compatible_with" {
			r.readEngineBound(attribute, true)
		}
	}
}

// onlyFor notes syntax that the other engine refuses.
func (r reader) onlyFor(engine provider.Engine) { r.syntaxOf = cmp.Or(r.syntaxOf, engine) }

// syntaxOf returns the only engine that accepts the files which both read. It is empty if both do, or neither.
func (m *module) syntaxOf() (only provider.Engine) {
	for _, f := range m.files {
		engine := f.doc.declarations().syntaxOf
		switch {
		case engine == "" || f.isForTofu():
		case only == engine.Other():
			return ""
		default:
			only = engine
		}
	}
	return only
}

// isForTofu reports whether Terraform does not read a file.
func (f file) isForTofu() bool { return parseFileName(f.name).hides != "" }

// addEngineRequirements lists what the instance's module asks of the engine. An override's
// required_version replaces all earlier ones. Neither a stack's modules nor a test's are held to theirs.
func (in *instance) addEngineRequirements() {
	w := in.walk
	if w.stack || in.isUnderTest() {
		return
	}
	first := len(w.engineRequirements)
	for _, f := range in.module.files {
		declared := f.doc.declarations()
		if declared.languageLine > 0 && w.root.Engine == provider.Terraform {
			problem := invalid(f.doc.at(declared.languageLine), "Terraform has no language block").withHint("move it to a .tofu file, or set engine to opentofu")
			problem.unread = w.root.EngineGuessed
			in.report(problem)
			continue
		}
		if len(declared.engineBounds) > 0 && isOverride(f.name) {
			// What does not parse is refused before any override applies.
			invalid := slices.DeleteFunc(w.engineRequirements[first:], func(r EngineRequirement) bool { return r.Constraint != nil })
			w.engineRequirements = w.engineRequirements[:first+len(invalid)]
		}
		for _, bound := range declared.engineBounds {
			w.engineRequirements = append(w.engineRequirements, in.engineRequirement(f, bound))
		}
	}
}

func (in *instance) isUnderTest() bool { return in != nil && (in.test || in.caller.isUnderTest()) }

func (in *instance) engineRequirement(f file, bound engineBound) EngineRequirement {
	at := f.doc.at(bound.line)
	requirement := in.walk.loader.engineRequirement(bound.text)
	requirement.Pos, requirement.Chain, requirement.InTF = in.pos(at), in.chain(), !bound.language && !f.isForTofu()
	requirement.ImpliedBy = bound.impliedBy
	if at.pkg != "" {
		requirement.Remote = at.String()
	}
	switch {
	case requirement.Constraint != nil && requirement.Constraint.NamesPrerelease():
		requirement.Constraint, requirement.Invalid = nil, "it names a prerelease, which the engines refuse there"
	case requirement.Invalid != "" && in.walk.loader.isPrivate(at):
		requirement.Invalid = InvalidNotQuoted
	}
	return requirement
}

// engineRequirement parses each text once.
func (l *Loader) engineRequirement(text string) EngineRequirement {
	return l.engineConstraints.Get(text, func() EngineRequirement {
		constraint, err := toolchain.ParseConstraint(text)
		switch {
		case text == "":
			return EngineRequirement{Invalid: "it is empty, or no plain string"}
		case err != nil:
			return EngineRequirement{Invalid: syntax.Shorten(err.Error())}
		}
		return EngineRequirement{Constraint: constraint}
	})
}

// addWrapperRequirement adds what the root's wrapper asks of the engine.
func (w *walk) addWrapperRequirement() {
	bound := w.root.EngineConstraint
	if bound.Pos.IsZero() || isUnknown(bound.Text) {
		return
	}
	requirement := w.loader.engineRequirement(bound.Text)
	requirement.Pos = bound.Pos
	if requirement.Invalid != "" {
		// The value may have come from the environment.
		requirement.Invalid = "it is not a version constraint"
	}
	w.engineRequirements = append(w.engineRequirements, requirement)
}
