package module

import (
	"context"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// The limits on one root's tree. Each is far above real use.
const (
	// MaxDepth bounds a chain of module calls.
	MaxDepth = 100
	// MaxModules bounds the modules of a tree. A module counts once however
	// often it is called, unless a source or version in it depends on what it is passed.
	MaxModules = 10_000
	// MaxDeclarations bounds the files, requirements and calls of those modules together.
	MaxDeclarations = 200_000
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
	// stack says that the root is a Terraform Stack.
	stack bool
	// workDir is the folder in which the engine runs.
	workDir location
	// template is the folder that a wrapper copies to the root's. What lies beside it is not copied.
	template   location
	valueFiles []file
	tests      []file
	// sourceMissing says that the root is built from a module that could not be read.
	sourceMissing bool
	reads         map[string]bool
	fetched       memo.Map[RemoteSource, fetched]
	// whole holds the packages of which the skeleton will not do, and dotFiles one that was loaded of each that has any.
	whole    map[string]bool
	dotFiles map[string]string
	// calling holds the packages in which a call of a remote package is written.
	calling map[string]bool
	// source holds the remote package that a wrapper builds the root from, if there is one.
	source []Remote
	alias  provider.Alias

	budget         eval.Budget
	referenceDepth int
	// readEnvironment says that values may hold secrets, which no message may show.
	readEnvironment bool
	// keyVariables holds, for each module, the variables on which a source or version was seen to depend.
	keyVariables map[*module]map[string]bool

	pass
}

// pass is what a walk has found since it last started.
type pass struct {
	instances    []*instance
	byKey        map[instanceKey]*instance
	declarations int
	// reused says that a call was taken to be like an earlier one, and newKeyVariable
	// that keyVariables has grown. If both hold, two calls may have been wrongly merged.
	reused, newKeyVariable bool
	// dialect is first asked for once the root's own requirements are listed.
	dialect memo.Lazy[Dialect]

	remotes            []Remote
	borrowers          []pendingCall
	requirements       []Requirement
	engineRequirements []EngineRequirement
	listed             map[requirementKey]bool
	problems           []syntax.Problem
	unread             []Unread
}

type instanceKey struct {
	module *module
	// arguments holds the values of the module's key variables, as text.
	arguments string
}

type requirementKey struct {
	position    position
	name        string
	address     provider.Address
	constraints string
}

func (l *Loader) newWalk(root Root) *walk {
	return &walk{
		loader: l, root: root, reads: map[string]bool{}, keyVariables: map[*module]map[string]bool{},
		whole: map[string]bool{}, dotFiles: map[string]string{}, calling: map[string]bool{},
	}
}

// run reads the tree. Calls of one module count as one unless they differ in a
// key variable. Those are found only while reading, so it may have to start again.
func (w *walk) run(ctx context.Context, built assembly) {
	for passes := 1; ; passes++ {
		w.pass = pass{byKey: map[instanceKey]*instance{}, listed: map[requirementKey]bool{}}
		root := w.rootInstance(built)
		w.alias = root.alias()
		root.report(built.problems...)
		w.addWrapperRequirement()
		calls := append(root.visit(built.bases), root.visitTests(built)...)
		for calls = w.setAside(calls); len(calls)+len(w.borrowers) > 0; calls = w.setAside(w.descend(ctx, calls)) {
			if len(calls) == 0 {
				calls = w.lend()
			}
		}
		if !w.reused || !w.newKeyVariable {
			w.reportCycles()
			return
		}
		if passes == maxPasses {
			root.report(unreadSource(position{pos: built.anchor}, "the modules' sources depend on their callers' values in too many ways to follow"))
			return
		}
	}
}

func (w *walk) rootInstance(built assembly) *instance {
	root := &instance{walk: w, module: built.module, at: w.workDir, repositoryPos: built.repositoryPos}
	w.instances = append(w.instances, root)
	return root
}

// descend visits the modules of one level's calls, and returns the next level's.
func (w *walk) descend(ctx context.Context, calls []pendingCall) []pendingCall {
	w.prefetch(ctx, calls)
	var next []pendingCall
	for _, c := range calls {
		child, problem := w.instantiate(ctx, c)
		if problem != nil {
			c.caller.report(*problem)
			continue
		}
		c.caller.report(c.checkPassed(child.module)...)
		key := instanceKey{module: child.module, arguments: child.argumentsKey()}
		earlier, seen := w.byKey[key]
		switch {
		case seen:
			w.reused, child = true, earlier
		case ctx.Err() != nil:
			stopped := unreadSource(c.position, "%s was not read: %s", c.what, eval.CutShort)
			stopped.outage = true
			c.caller.report(stopped)
			return nil
		case child.depth > MaxDepth:
			c.caller.report(unreadSource(c.position, "%s was not read: it is nested deeper than the limit of %d calls", c.what, MaxDepth))
			continue
		case len(w.instances) >= MaxModules || w.declarations > MaxDeclarations:
			c.caller.report(unreadSource(c.position, "%s was not read: the tree has more than the limit of %d modules or %d declarations", c.what, MaxModules, MaxDeclarations))
			return nil
		default:
			w.byKey[key], w.instances = child, append(w.instances, child)
			next = append(next, child.visit([]location{child.at})...)
		}
		c.caller.edges = append(c.caller.edges, edge{to: child, what: c.what, position: c.position})
	}
	return next
}

func (w *walk) addKeyVariable(m *module, name string) {
	if w.keyVariables[m] == nil {
		w.keyVariables[m] = map[string]bool{}
	}
	if !w.keyVariables[m][name] {
		w.keyVariables[m][name], w.newKeyVariable = true, true
	}
}

// read notes paths that bear on the tree, if they are the repository's.
func (w *walk) read(in *sourceTree, paths ...string) {
	if in.id == "" {
		for _, name := range paths {
			w.reads[name] = true
		}
	}
}

// enter notes that the walk loads a folder.
func (w *walk) enter(at location) {
	in := at.sourceTree
	note := in.notes[at.dir]
	if note.Withheld {
		w.lacksWhole(in)
	}
	if note.DotFile != "" && w.dotFiles[in.id] == "" {
		w.dotFiles[in.id] = note.DotFile
	}
}
