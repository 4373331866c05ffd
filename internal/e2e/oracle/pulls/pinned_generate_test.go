package pulls

import (
	"maps"
	"math/rand/v2"
	"path"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const pinnedArea = "alpha"

// With the default seed, the usual number has each kind of demand.
var pinnedPulls = series{112, generatePinnedBase, generatePinnedPull}

// pinnedTurns are taken in order, so that a short run has each way to settle the engine's version.
var pinnedTurns = []struct {
	engine provider.Engine
	settle func(d *draft, version string)
}{
	{provider.Terraform, settleByPins},
	{provider.OpenTofu, settleByPins},
	{provider.Terraform, settleByConstraint},
	{provider.Terraform, settleByPins},
	{provider.OpenTofu, settleLoosely},
	{provider.Terraform, settleByConstraint},
}

// In these shapes, some root reaches each module.
var pinnedShapes = []shape{
	{"bare roots", 3, bareRoots},
	{"roots with a module", 4, rootsWithModule},
	{"roots with a linked constraint", 1, rootsWithLink},
	{"units of one module", 3, unitsOfModule},
}

var pinnedEdits = []edit{
	{"add an engine pin", 6, 2, addPin},
	{"pin another version", 8, 3, onPin(repin)},
	{"move an engine pin", 4, 0, onPin(relocatePin)},
	{"delete an engine pin", 3, 0, onPin(func(*draft, pin) {})},
	{"ask for the latest", 2, 0, onPin(unpin)},
	{"upgrade the engine everywhere", 3, 0, upgradeEverywhere},

	{"change a constraint", 12, 5, changeConstraint},
	{"ask for one Terraform", 8, 0, askForOneTerraform},
	{"spoil a constraint", 3, 1, spoilConstraint},
	{"override a constraint", 3, 1, overrideConstraint},
	{"hide a constraint by an override", 2, 3, hideConstraint},
	{"drop a constraint", 4, 0, dropConstraint},
	{"take a patch with a higher floor", 7, 1, movingTo("1.0.2", "1.0.3")},
	{"take a patch with a ceiling", 3, 0, movingTo("1.0.4")},

	{"remake a lock with the other engine", 5, 2, remakeLock},
	{"switch a version file", 5, 1, onPin(switchPin)},
	{"switch a unit's binary", 8, 1, switchUnit},
	{"migrate all", 4, 0, migrateAll},
	{"migrate a root", 2, 1, migrateRoot},

	{"take a patch", 4, 0, takePatch},
	{"move a call", 10, 0, movingTo(publicService.versions()...)},
	{"move a call to other variables", 10, 3, movingTo("1.2.0", "1.3.0", "1.5.0")},
	{"move a call to fewer outputs", 6, 2, movingTo("1.4.0")},
	{"move a call to fewer outputs, with another use", 10, 0, useAndDrop},
	{"move a call, and adapt", 8, 0, moveAndAdapt},
	{"pass another argument", 2, 0, onCaller(passAnother)},
	{"change a use", 2, 0, onCaller((*draft).drawUse)},

	{"add a comment", 3, 0, addCommentToCode},
	{"bump an entry", 2, 0, bumpWidget},
	{"move an area", 2, 0, moveAreaWithProjects},
}

func rootNames(d dice) []string { return []string{"prod", "test"}[:pick(d, 1, 2)] }

func bareRoots(d dice, area string) tree {
	t := tree{}
	for _, name := range rootNames(d) {
		t.put("envs/"+name, plainRoot(d, area, name))
	}
	return t
}

func rootsWithModule(d dice, area string) tree {
	t := bareRoots(d, area)
	for _, root := range t.roots() {
		t[root+"/app.tf"] = testkit.Call("app", "../../modules/app")
	}
	t.put("modules/app", libraryModule())
	return t
}

func rootsWithLink(d dice, area string) tree {
	t := bareRoots(d, area)
	for _, root := range t.roots() {
		t[path.Join(root, constraintFile)] = linkMark + "../../shared/floor.tf"
	}
	t["shared/floor.tf"] = requiring(">= 1.5.0")
	return t
}

func unitsOfModule(d dice, area string) tree {
	t := tree{}
	t.put("modules/app", libraryModule())
	text := "terraform {\n  source = \"../../modules//app\"\n}\n"
	if d.chance(50) {
		t[includedFile] = inputsLine
		text = "include \"root\" {\n  path = find_in_parent_folders(\"" + includedFile + "\")\n}\n" + text
	}
	for _, name := range rootNames(d) {
		t.put("live/"+name, tree{unitFile: identity(area, name) + text, testkit.Lock: ""})
	}
	return t
}

func addCommentToCode(d *draft) string {
	name := d.oneOf(only(d.files(), func(name string) bool { return path.Ext(name) == ".tf" && !d.isLink(name) }))
	d.tree[name] = "# This moves every line down.\n" + d.tree[name]
	return name
}

func bumpWidget(d *draft) string {
	root := pick(d.dice, d.roots()...)
	engine := d.lockedBy(root)
	d.tree[testkit.LockOf(root)] = renderLock(engine, []testkit.LockEntry{d.entry(addressOf(engine, widget), "2.6.0", platforms)})
	return testkit.LockOf(root)
}

func generatePinnedBase(registry *registrytest.Server, seed uint64, first int) baseBranch {
	d := &draft{dice: dice{rand.New(rand.NewPCG(seed, uint64(2*first)))}, tree: tree{}, registry: registry, area: pinnedArea}
	turn := pinnedTurns[first/pullsPerBase%len(pinnedTurns)]
	d.engine = turn.engine
	s := pickByWeight(d.dice, pinnedShapes, func(s shape) int { return s.weight })
	b := baseBranch{engine: d.engine, base: d.tree, shapes: map[string]string{d.area: s.name}, hasToken: true}
	d.put(d.area, s.build(d.dice, d.area))
	d.relock()
	version := pick(d.dice, installed[d.engine]...)
	d.furnish(version)
	turn.settle(d, version)
	for range pick(d.dice, 0, 0, 0, 0, 1, 1, 2) {
		b.debts = append(b.debts, d.make(pinnedEdits, func(e edit) int { return e.asDebt }))
	}
	return b
}

func settleByPins(d *draft, version string) {
	for range pick(d.dice, 1, 1, 1, 2) {
		d.savePin(d.placeFor(pick(d.dice, d.roots()...), d.engine, version))
	}
}

func settleLoosely(d *draft, version string) {
	if d.chance(70) {
		d.savePin(d.placeFor(pick(d.dice, d.roots()...), d.engine, pick(d.dice, version, version, latest)))
	}
}

func settleByConstraint(d *draft, version string) {
	d.constrain(pick(d.dice, d.roots()...), d.constraintForOnly(version))
	if d.chance(50) {
		d.savePin(d.placeFor(pick(d.dice, d.roots()...), d.engine, latest))
	}
}

// furnish adds constraints and calls that suit one version of the engine.
func (d *draft) furnish(version string) {
	for range pick(d.dice, 0, 1, 2, 2, 3) {
		d.constrain(d.anyModule(), d.constraintFor(version))
	}
	for range pick(d.dice, 1, 1, 2) {
		dir := d.folder(func(dir string) bool { return !d.isUnit(dir) && !d.has(path.Join(dir, callFile)) })
		if dir != "" {
			d.callService(dir)
		}
	}
	for _, unit := range only(d.roots(), d.isUnit) {
		if d.chance(50) {
			d.setInUnit(pick(d.dice, d.settingsOf(unit)...), unitBinary, d.engine.Command())
		}
	}
}

func generatePinnedPull(registry *registrytest.Server, seed uint64, b baseBranch, number int) pull {
	d := &draft{dice: dice{rand.New(rand.NewPCG(seed, uint64(2*number+1)))}, tree: maps.Clone(b.base), engine: b.engine, registry: registry, area: pinnedArea}
	p := pull{baseBranch: b, number: number, head: d.tree}
	for range pick(d.dice, 1, 1, 1, 1, 2, 2, 3) {
		done := d.make(pinnedEdits, func(e edit) int { return e.weight })
		done.shape = b.shapes[pinnedArea]
		p.edits = append(p.edits, done)
	}
	p.moves = d.moves
	p.network = network{hasToken: b.hasToken, cache: pick(d.dice, coldCache, baseCache, baseCache)}
	p.delivery = pick(d.dice, uncommitted, uncommitted, uncommitted, committed)
	return p
}
