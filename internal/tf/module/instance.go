package module

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// instance is a module with the values that a call gives it.
type instance struct {
	walk   *walk
	module *module
	at     location
	// caller is nil for the root.
	caller *instance
	call   Call
	// test says that a test runs the module.
	test  bool
	depth int
	// repositoryPos is the line of the repository on which a problem in a remote package is reported.
	repositoryPos syntax.Pos
	// packageDir is the folder of the repository that local calls may not leave, as the engines take an absolute path for a package.
	packageDir string
	known      map[string]outcome
	edges      []edge
}

func (in *instance) argumentsKey() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(in.walk.keyVariables[in.module])) {
		found := in.lookUp("var", name)
		fmt.Fprintf(&text, "%s=%#v,%v;", name, found.value, found.whyUnknown)
	}
	return text.String()
}

// visit lists the module's requirements and problems, and returns its calls, which start from bases.
func (in *instance) visit(bases []location) []pendingCall {
	for _, f := range in.module.files {
		in.walk.read(f.doc.sourceTree, f.linksAndTarget()...)
	}
	in.report(in.module.problems...)
	own := in.module.needs(in.text)
	in.list(own)
	in.addEngineRequirements()
	in.walk.declarations += len(in.module.files) + len(in.module.problems) + len(own.list) + len(own.problems) + len(in.module.calls)
	return in.prepare(in.module.calls, bases, false)
}

// visitTests does for the root's test files what visit does for its module.
func (in *instance) visitTests(built assembly) []pendingCall {
	if len(built.tests) == 0 {
		return nil
	}
	var calls []pendingCall
	extra := needs{addresses: in.module.computeNeeds(in.text).addresses}
	for _, f := range built.tests {
		declared := f.doc.declarations()
		in.report(declared.problems...)
		for _, block := range declared.providers {
			extra.addTestProvider(block, f.doc, in.module.engine)
		}
		calls = append(calls, in.prepare(declared.calls, built.bases, true)...)
	}
	in.list(extra)
	return calls
}

func (in *instance) list(own needs) {
	in.report(own.problems...)
	var chain []Call
	for i, n := range own.list {
		declared := &own.list[i].Declaration
		if in.walk.stack && !in.module.stack {
			declared = declared.Asking(provider.Constraints{})
		}
		key := requirementKey{position: n.position, name: n.Name, address: n.Address, constraints: declared.Constraints.String()}
		if in.walk.listed[key] {
			continue
		}
		if in.walk.listed[key] = true; chain == nil {
			chain = in.chain()
		}
		in.walk.requirements = append(in.walk.requirements, Requirement{Declaration: declared, Pos: in.pos(n.position), Chain: chain})
	}
}

func (in *instance) chain() []Call {
	var chain []Call
	for ; in.caller != nil; in = in.caller {
		chain = append(chain, in.call)
	}
	slices.Reverse(chain)
	return slices.Clip(chain)
}

// pos returns the repository's line for a position in the instance's module.
func (in *instance) pos(at position) syntax.Pos {
	if at.pkg != "" {
		return in.repositoryPos
	}
	return at.pos
}

func (in *instance) report(problems ...moduleProblem) {
	for _, f := range problems {
		if f.forbidden {
			continue
		}
		f = in.walk.loader.withoutQuote(f)
		problem := syntax.Problem{Pos: in.pos(f.position), Message: f.message, Hint: f.hint, Blocker: f.blocker}
		if cause, found := in.walk.root.causeAt(f.position.pos); f.untilRun && found {
			problem.Hint = fmt.Sprintf("the cause is at %s: %s; mend that, or %s", cause.Pos, cause.Message, f.hint)
		}
		if f.position.pkg != "" {
			problem.Message = "at " + f.position.String() + ": " + f.message
			// A package of which a part is unread was not read.
			f.kind = cmp.Or(f.kind, UnreadSource)
		}
		if f.unread {
			in.walk.unread = append(in.walk.unread, Unread{Problem: problem, Kind: f.kind, Outage: f.outage})
		} else {
			in.walk.problems = append(in.walk.problems, problem)
		}
	}
}
