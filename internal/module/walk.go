package module

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/provider"
	"github.com/org/lock-guard/internal/syntax"
)

// The limits on one root's tree. Each lies far above real use.
const (
	// MaxDepth bounds a chain of module calls.
	MaxDepth = 100
	// MaxModules bounds the modules of a tree. A module counts once however
	// often it is called, unless a source or version in it depends on what it is passed.
	MaxModules = 10_000
	// maxPasses bounds how often a walk starts again.
	maxPasses = 20
)

// walk is one reading of a root's tree. It goes breadth first, so that the
// first chain to a module is a shortest one.
type walk struct {
	loader *Loader
	root   Root
	// lenient lets every variable have its value, whatever the engine.
	lenient bool
	// home is the folder in which the engine runs.
	home       location
	valueFiles []file
	// sourceMissing says that the root is built from a module that could not be had.
	sourceMissing bool
	reads         map[string]bool
	fetched       memo[RemoteSource, fetched]

	budget         syntax.Budget
	referenceDepth int
	// readEnvironment says that values may hold secrets, which no message may show.
	readEnvironment bool
	// telling holds, for each module, the variables on which a source or version was seen to depend.
	telling map[*module]map[string]bool

	pass
}

// pass is what a walk has found since it last started.
type pass struct {
	instances []*instance
	byKey     map[instanceKey]*instance
	// reused says that a call was taken to be like an earlier one, and learnt
	// that a variable was found to be telling. Together, they call for another pass.
	reused, learnt bool

	requirements     []Requirement
	listed           map[requirementKey]bool
	problems, unread []syntax.Problem
}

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
	// exit is the repository's line that stands for any line in a remote package.
	exit  syntax.Pos
	known map[string]outcome
	edges []edge
}

type instanceKey struct {
	module *module
	// arguments spells the values of the module's telling variables.
	arguments string
}

type requirementKey struct {
	site        site
	name        string
	address     provider.Address
	constraints string
}

func (l *Loader) newWalk(root Root) *walk {
	return &walk{loader: l, root: root, reads: map[string]bool{}, telling: map[*module]map[string]bool{}}
}

// run reads the tree. Calls of one module count as one unless they differ in a
// telling variable; which those are shows only on the way, so it may start again.
func (w *walk) run(ctx context.Context, built assembly) {
	for passes := 1; ; passes++ {
		w.pass = pass{byKey: map[instanceKey]*instance{}, listed: map[requirementKey]bool{}}
		root := w.rootInstance(built)
		root.report(built.faults...)
		rootNeeds, calls := root.visit(built.bases)
		calls = append(calls, root.visitTests(built, rootNeeds)...)
		for len(calls) > 0 {
			calls = w.descend(ctx, calls)
		}
		if !w.reused || !w.learnt {
			w.reportCycles()
			return
		}
		if passes == maxPasses {
			root.report(unread(site{pos: built.anchor}, "the modules' sources depend on their callers' values in too many ways to follow"))
			return
		}
	}
}

func (w *walk) rootInstance(built assembly) *instance {
	root := &instance{walk: w, module: built.module, at: w.home, exit: built.exit}
	w.instances = append(w.instances, root)
	return root
}

// descend visits the modules of one level's calls, and returns the next level's.
func (w *walk) descend(ctx context.Context, calls []pending) []pending {
	w.prefetch(ctx, calls)
	var next []pending
	for _, c := range calls {
		child, failure := w.instantiate(ctx, c)
		if failure != nil {
			c.caller.report(*failure)
			continue
		}
		key := instanceKey{module: child.module, arguments: child.spellArguments()}
		earlier, seen := w.byKey[key]
		switch {
		case seen:
			w.reused, child = true, earlier
		case child.depth > MaxDepth:
			c.caller.report(unread(c.site, "%s was not read: it lies deeper than the limit of %d calls", c.what, MaxDepth))
			continue
		case len(w.instances) >= MaxModules:
			c.caller.report(unread(c.site, "%s was not read: the tree has more than the limit of %d modules", c.what, MaxModules))
			return nil
		default:
			w.byKey[key], w.instances = child, append(w.instances, child)
			_, more := child.visit([]location{child.at})
			next = append(next, more...)
		}
		c.caller.edges = append(c.caller.edges, edge{to: child, what: c.what, site: c.site})
	}
	return next
}

func (w *walk) noteVariable(m *module, name string) {
	if w.telling[m] == nil {
		w.telling[m] = map[string]bool{}
	}
	if !w.telling[m][name] {
		w.telling[m][name], w.learnt = true, true
	}
}

func (in *instance) spellArguments() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(in.walk.telling[in.module])) {
		found := in.lookUp("var", name)
		fmt.Fprintf(&text, "%s=%#v,%v;", name, found.value, found.gap)
	}
	return text.String()
}

// visit lists the module's requirements and faults, and returns its calls, which start from bases.
func (in *instance) visit(bases []location) (needs, []pending) {
	for _, f := range in.module.files {
		in.walk.read(f.doc.place, f.linksAndTarget()...)
	}
	in.report(in.module.faults...)
	own := in.module.needs(in.text)
	in.list(own)
	return own, in.prepare(in.module.calls, bases, false)
}

// visitTests does for the root's test files what visit does for its module.
func (in *instance) visitTests(built assembly, rootNeeds needs) []pending {
	var calls []pending
	extra := needs{addresses: maps.Clone(rootNeeds.addresses)}
	for _, f := range built.tests {
		in.walk.read(f.doc.place, f.linksAndTarget()...)
		declared := f.doc.declarations()
		in.report(declared.faults...)
		for _, block := range declared.providers {
			extra.addTestProvider(block, f.doc, in.module.engine)
		}
		calls = append(calls, in.prepare(declared.calls, built.bases, true)...)
	}
	in.list(extra)
	return calls
}

func (in *instance) list(own needs) {
	in.report(own.faults...)
	var chain []Call
	for _, n := range own.list {
		key := requirementKey{site: n.site, name: n.name, address: n.address, constraints: n.constraints.String()}
		if in.walk.listed[key] {
			continue
		}
		if in.walk.listed[key] = true; chain == nil {
			chain = in.chain()
		}
		requirement := Requirement{Address: n.address, Constraints: n.constraints, Name: n.name, ImpliedBy: n.impliedBy, Pos: in.pos(n.site), Chain: chain}
		if n.site.pkg != "" {
			requirement.Remote = n.site.String()
		}
		in.walk.requirements = append(in.walk.requirements, requirement)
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

// pos returns the repository's line for a site in the instance's module.
func (in *instance) pos(at site) syntax.Pos {
	if at.pkg != "" {
		return in.exit
	}
	return at.pos
}

func (in *instance) report(faults ...fault) {
	for _, f := range faults {
		problem := syntax.Problem{Pos: in.pos(f.site), Message: f.message, Hint: f.hint}
		if f.site.pkg != "" {
			problem.Message = "at " + f.site.String() + ": " + f.message
		}
		if f.unread {
			in.walk.unread = append(in.walk.unread, problem)
		} else {
			in.walk.problems = append(in.walk.problems, problem)
		}
	}
}

// read notes paths that bear on the tree, if they are the repository's.
func (w *walk) read(in *place, paths ...string) {
	if in == w.loader.repository {
		for _, name := range paths {
			w.reads[name] = true
		}
	}
}
