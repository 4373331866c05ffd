package pulls

import (
	"path"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// pinnedOracle has a binary for each version that a pin may name. No two engines share such a version.
//
// It asks apart about a root's lock, its constraints and its calls, so that one fault hides no other.
type pinnedOracle struct {
	*oracle
	binaries, wrappers map[string]enginetest.Engine
}

func newPinnedOracle(t *testing.T, o *oracle) pinnedOracle {
	po := pinnedOracle{o, map[string]enginetest.Engine{}, map[string]enginetest.Engine{}}
	for engine, versions := range installed {
		for _, version := range versions {
			po.binaries[version] = enginetest.NewRelease(t, engine.Command(), version, o.hosts.env)
			po.wrappers[version] = o.wrapping(t, po.binaries[version].Path())
		}
	}
	return po
}

// answer says whether a binary's init passes, and why it or a later step fails.
type answer struct {
	Init  bool
	Error string
}

func (a answer) passes() bool { return a.Error == "" }

// answerOf runs init, and then validate if that is wanted.
func answerOf(run runner, validates bool) answer {
	output, initialises := run("init", "-backend=false")
	passes := initialises
	if passes && validates {
		output, passes = run("validate")
	}
	if passes {
		return answer{Init: true}
	}
	return answer{Init: initialises, Error: "fails: " + firstError(output)}
}

func (o pinnedOracle) binaryIn(t *testing.T, version string, files tree, dir string) runner {
	folder := onDisk(t, files).Path(dir)
	return func(args ...string) (string, bool) {
		if files.isUnit(dir) {
			o.terragruntRuns.Add(1)
			return o.wrappers[version].Run(t, folder, append([]string{"run", "--no-auto-init", "--"}, args...)...)
		}
		o.engineRuns.Add(1)
		return o.binaries[version].Run(t, folder, args...)
	}
}

func (o pinnedOracle) ask(t *testing.T, version string, files tree, dir string, validates bool) answer {
	return remembered(t, o.memo, "pinned", digest(version, files.String(), dir, validates), func() answer {
		return answerOf(o.binaryIn(t, version, files, dir), validates)
	})
}

// acceptsLock reports whether the engine's read-only init takes the root's lock.
func (o pinnedOracle) acceptsLock(t *testing.T, engine provider.Engine, side tree, dir string) bool {
	root := libraryModule()
	root[testkit.Lock] = side[testkit.LockOf(dir)]
	return o.suitability(t, engine, workplace{Files: root, Dir: "."}.question(engine, func(remote) bool { return false })).ReadOnly
}

// modulesOf returns the local modules that a root loads. None of them calls another local one.
func (t tree) modulesOf(root string) []string {
	var modules []string
	if !t.isUnit(root) {
		modules = append(modules, root)
	}
	if t.isUnit(root) || t.has(root+"/app.tf") {
		modules = append(modules, areaOf(root)+"/modules/app")
	}
	return modules
}

// constraintsOf returns a root that has only the constraints of this one and of its modules.
func (t tree) constraintsOf(root string) tree {
	question := tree{"main.tf": ""}
	for _, dir := range t.modulesOf(root) {
		own := tree{}
		for _, name := range []string{constraintFile, constraintOverride} {
			text, found := t.read(path.Join(dir, name))
			if found {
				own[name] = commentPattern.ReplaceAllString(text, "")
			}
		}
		question.addModule(own)
		called := t.calledIn(dir).content()
		if called.has(constraintFile) {
			question.addModule(tree{constraintFile: called[constraintFile]})
		}
	}
	return question
}

func (t tree) addModule(module tree) {
	if len(module) == 0 {
		return
	}
	name := "m" + strings.Repeat("m", strings.Count(t["main.tf"], "module "))
	t["main.tf"] += testkit.Call(name, "./"+name)
	t.put(name, module)
}

// unitConstraintsOf returns a unit in the folder "unit" that has only the constraints of Terragrunt, or nil if there are none.
func (t tree) unitConstraintsOf(root string) tree {
	pattern := settingPattern(unitConstraint)
	own, included := pattern.FindString(t[path.Join(root, unitFile)]), pattern.FindString(t[path.Join(areaOf(root), includedFile)])
	if own+included == "" {
		return nil
	}
	return tree{includedFile: included, "unit/main.tf": "", "unit/" + unitFile: "include {\n  path = \"../" + includedFile + "\"\n}\n" + own}
}

// callOf returns a root with only a module's call and its uses. The release lies below it, without its constraint.
func (t tree) callOf(dir string, release remote) tree {
	question := tree{}
	question.put("net", release.content())
	delete(question, "net/"+constraintFile)
	for _, name := range []string{callFile, callOverride, usesFile, usesJSON, usesOverride, uncheckedFile} {
		if t.has(path.Join(dir, name)) {
			question[name] = t[path.Join(dir, name)]
		}
	}
	question[callFile] = sourcePattern.ReplaceAllString(question[callFile], `  source = "./net"`)
	for name, text := range question {
		question[name] = commentPattern.ReplaceAllString(text, "")
	}
	return question
}
