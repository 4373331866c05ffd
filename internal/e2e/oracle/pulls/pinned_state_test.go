package pulls

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/tf/provider"
)

// health is how an aspect of a root fares, over all the ways in which the repository can be understood.
type health string

const (
	sound    health = "sound"
	doubtful health = "doubtful"
	faulty   health = "faulty"
)

func healthOf(passes []bool) health {
	switch {
	case !slices.Contains(passes, false):
		return sound
	case !slices.Contains(passes, true):
		return faulty
	}
	return doubtful
}

// aspect is a root's lock, its constraints or one of its calls.
type aspect struct {
	health health
	// facts are all that the health depends on. While they stay, the aspect is no worse.
	facts string
	// remark is the last complaint of a binary.
	remark string
}

func (a aspect) String() string { return string(a.health) + " " + a.remark }

// runtime is one way to choose the binary: a pin, or with the version latest any that works.
type runtime struct {
	engine  provider.Engine
	version string
}

func (r runtime) versions() []string {
	if r.version == latest {
		return installed[r.engine]
	}
	return []string{r.version}
}

// pinnedState is a root on one side of a pull request.
type pinnedState struct {
	runtimes          []runtime
	lock, constraints aspect
	// calls has an aspect for each of modulesOf, which is sound if the module calls nothing.
	calls []aspect
	// callsInitialise is false if a binary refuses an argument as early as init.
	callsInitialise bool
}

func (s pinnedState) String() string {
	return fmt.Sprintf("%v; lock: %s; constraints: %s; calls: %s", s.runtimes, s.lock, s.constraints, s.calls)
}

func (s pinnedState) initialises() bool {
	return s.lock.health == sound && s.constraints.health == sound && s.callsInitialise
}

func (s pinnedState) validates() bool {
	return s.initialises() && !slices.ContainsFunc(s.calls, func(a aspect) bool { return a.health != sound })
}

func (o pinnedOracle) stateOf(t *testing.T, side tree, root string) pinnedState {
	s := pinnedState{runtimes: side.runtimesOf(root), lock: o.lockOf(t, side, root), callsInitialise: true}
	s.constraints = o.constraintsOf(t, side, root, s.runtimes)
	for _, dir := range side.modulesOf(root) {
		call, initialises := o.callOf(t, side, dir, side.calledIn(dir), s.runtimes)
		s.calls, s.callsInitialise = append(s.calls, call), s.callsInitialise && initialises
	}
	return s
}

// enginesIn returns those that run in a root. With no other sign, it is the one that made the lock.
func (t tree) enginesIn(root string) []provider.Engine {
	wrapped, named := t.wrappedEngine(root), enginesOf(governing(t.pinsOver(root)))
	switch {
	case wrapped != "":
		return []provider.Engine{wrapped}
	case len(named) > 0:
		return named
	}
	return []provider.Engine{t.lockedBy(root)}
}

// runtimesOf counts the lock's engine too, since a lock that contradicts the version files may be the one that is right.
func (t tree) runtimesOf(root string) []runtime {
	var runtimes []runtime
	for _, engine := range sortedSet(append(t.enginesIn(root), t.lockedBy(root))) {
		var versions []string
		pins := governing(only(t.pinsOver(root), func(p pin) bool { return p.engine == engine }))
		for _, p := range pins {
			versions = append(versions, p.version)
		}
		if slices.ContainsFunc(pins, func(p pin) bool { return p.kind == atlantisFile }) {
			versions = without(versions, latest)
		}
		if len(versions) == 0 {
			versions = []string{latest}
		}
		for _, version := range sortedSet(versions) {
			runtimes = append(runtimes, runtime{engine, version})
		}
	}
	return runtimes
}

func (o pinnedOracle) lockOf(t *testing.T, side tree, root string) aspect {
	var passes []bool
	for _, engine := range side.enginesIn(root) {
		passes = append(passes, o.acceptsLock(t, engine, side, root))
	}
	over := side.pinsOver(root)
	areSignsClear := len(enginesOf(over)) == 1 && slices.ContainsFunc(over, func(p pin) bool { return !p.isTacit })
	a := aspect{health: healthOf(passes), facts: fmt.Sprint(side.lockedBy(root), side.enginesIn(root), side.wrappedEngine(root))}
	if side.wrappedEngine(root) != "" {
		return a
	}
	a.facts += fmt.Sprint(enginesOf(over), areSignsClear)
	if a.health == faulty && !areSignsClear {
		a.health = doubtful
	}
	return a
}

func (o pinnedOracle) constraintsOf(t *testing.T, side tree, root string, runtimes []runtime) aspect {
	modules, unit := side.constraintsOf(root), side.unitConstraintsOf(root)
	a := aspect{facts: fmt.Sprint(runtimes, modules, unit)}
	works := func(version string) bool {
		got := o.ask(t, version, modules, ".", false)
		if got.passes() && unit != nil {
			got = o.ask(t, version, unit, "unit", false)
		}
		if !got.passes() {
			a.remark = got.Error
		}
		return got.passes()
	}
	var passes []bool
	for _, r := range runtimes {
		passes = append(passes, slices.ContainsFunc(r.versions(), works))
		if r == (runtime{provider.OpenTofu, latest}) {
			// A later OpenTofu ignores required_version, and may meet Terragrunt's constraint.
			passes = append(passes, true)
		}
	}
	a.health = healthOf(passes)
	return a
}

// callOf judges a module as if it called that release.
func (o pinnedOracle) callOf(t *testing.T, side tree, dir string, release remote, runtimes []runtime) (a aspect, initialises bool) {
	if !side.has(path.Join(dir, callFile)) {
		return aspect{health: sound}, true
	}
	question := side.callOf(dir, release)
	answers := map[string]answer{}
	for _, r := range runtimes {
		for _, version := range r.versions() {
			answers[version] = o.ask(t, version, question, ".", true)
		}
	}
	var passes []bool
	initialises = true
	for _, version := range slices.Sorted(maps.Keys(answers)) {
		passes, initialises = append(passes, answers[version].passes()), initialises && answers[version].Init
		if !answers[version].passes() {
			a.remark = answers[version].Error
		}
	}
	a.health, a.facts = healthOf(passes), fmt.Sprint(enginesOfRuntimes(runtimes), question)
	if a.health == sound && hidesMisfit(question, services[release.version]) {
		a.health = doubtful
	}
	return a, initialises
}

// hidesMisfit reports whether a caller names something that the release lacks, where validate may not look.
// Once any override file has a block for a call, the engines let every unknown argument of it pass.
func hidesMisfit(caller tree, release service) bool {
	arguments := argumentPattern.FindAllStringSubmatch(caller[callFile]+caller[callOverride], -1)
	passesUnknown := slices.ContainsFunc(arguments, func(match []string) bool { return !release.takes(match[1]) })
	return caller.has(callOverride) && passesUnknown || caller.has(uncheckedFile) && release.dropsID
}

func enginesOfRuntimes(runtimes []runtime) []provider.Engine {
	var named []provider.Engine
	for _, r := range runtimes {
		named = append(named, r.engine)
	}
	return sortedSet(named)
}
