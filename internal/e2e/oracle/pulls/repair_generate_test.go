package pulls

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// pullsToRepair are those that check gets, with further edits that make fix choose a version or keep something.
var pullsToRepair = series{128, generateBaseToRepair, generatePullToRepair}

// Each purpose has dice of its own, so that it does not disturb what another draws.
const (
	forHabits = iota + 1
	forChores
	forOptions
)

func diceFor(purpose, seed uint64, number int) dice {
	return dice{rand.New(rand.NewPCG(seed, purpose<<32|uint64(number)))}
}

// occasion is an edit that is tried in so many of a hundred trees.
type occasion struct {
	name    string
	percent int
	apply   func(d *draft) string
}

// habits are what a base has that a repair could lose.
var habits = []occasion{
	{"leave the widget without a ceiling", 50, func(d *draft) string { return d.setPin(widget, ">= 2.4.0") }},
	{"add the ladder", 50, andLock(addLadder)},
	{"add a provider of one registry", 25, andLock(func(d *draft) string { return d.addDeclaration(exclusives[d.engine]) })},
	{"lock for Windows", 55, onEntry(lockForWindows)},
	{"deny a version", 6, func(d *draft) string { d.setPolicy(denying); return policyFile }},
}

// chores come after all other edits, which therefore need not understand a range of modules or a foreign entry.
var chores = []occasion{
	{"raise the widget's floor", 30, func(d *draft) string { return d.setPin(widget, pick(d.dice, ">= 2.5.0", ">= 2.6.0")) }},
	{"raise the ladder's floor", 40, func(d *draft) string { return d.setPin(ladder, pick(d.dice, ">= 1.1.0", ">= 2.4.0", ">= 2.5.0")) }},
	{"lock for Windows", 25, onEntry(lockForWindows)},
	{"lock the ladder for Linux and Windows", 70, onEntry(lockLadderForWindows)},
	{"drop h1 lines", 15, onEntry(dropH1s)},
	{"delete an entry", 10, deleteEntry},
	{"delete a lock", 10, deleteLock},
	{"give a module a range", 25, giveModuleRange},
	{"add the other registry's entry", 8, addForeignEntry},
}

func generateBaseToRepair(registry *registrytest.Server, seed uint64, first int) baseBranch {
	b := generateBase(registry, seed, first)
	d := &draft{dice: diceFor(forHabits, seed, first), tree: b.base, engine: b.engine, registry: registry}
	// Nothing moves beside a module that cannot be read.
	b.hasToken = d.chance(50) || b.hasToken
	for _, d.area = range slices.Sorted(maps.Keys(b.shapes)) {
		b.debts = append(b.debts, d.try(habits)...)
	}
	return b
}

func generatePullToRepair(registry *registrytest.Server, seed uint64, b baseBranch, number int) pull {
	p := generatePull(registry, seed, b, number)
	d := &draft{dice: diceFor(forChores, seed, number), tree: p.head, engine: b.engine, registry: registry}
	for _, d.area = range p.head.areas() {
		p.edits = append(p.edits, d.try(chores)...)
	}
	return p
}

func (d *draft) try(occasions []occasion) []step {
	var made []step
	for _, o := range occasions {
		if d.chance(o.percent) {
			made = append(made, step{name: o.name, target: o.apply(d)})
		}
	}
	return only(made, func(s step) bool { return s.target != "" })
}

// areas returns those that have configuration.
func (t tree) areas() []string {
	var areas []string
	for _, dir := range only(t.dirs(), t.isConfigured) {
		areas = append(areas, areaOf(dir))
	}
	return sortedSet(areas)
}

func addLadder(d *draft) string {
	name := d.addDeclaration(ladder)
	if name != "" {
		d.tree[name] = withPin(d.tree[name], ladder, pick(d.dice, ">= 1.0.0", ">= 1.0.0", ">= 2.4.0"))
	}
	return name
}

// lockForWindows leaves an entry with every platform, or with few enough to show that Windows was chosen.
func lockForWindows(e entryEdit) {
	locked := pick(e.dice, e.release.Platforms, allPlatforms, []string{"linux_amd64", windows}, without(allPlatforms, "darwin_amd64"))
	*e.LockEntry = e.entry(e.Address, e.Version, locked)
}

// lockLadderForWindows makes the entry in which Windows is easiest to overlook.
func lockLadderForWindows(e entryEdit) {
	if sourceOf(e.Address) == ladder {
		*e.LockEntry = e.entry(e.Address, e.Version, []string{"linux_amd64", windows})
	}
}

// giveModuleRange leaves something for pin-modules to do.
func giveModuleRange(d *draft) string {
	return d.moveRemote(pick(d.dice, "~> 1.0.0", "~> 1.0", ">= 1.0.0"), func(f family) bool { return !f.git })
}

// addForeignEntry is what a merge leaves, once one side has moved to the other engine.
func addForeignEntry(d *draft) string {
	name := d.readableLock()
	entries := entriesOf(d.tree[name])
	own := addressOf(d.engine, widget)
	if !slices.Contains(addressesIn(d.tree[name]), own) {
		return ""
	}
	entries = append(entries, d.entry(addressOf(otherEngine(d.engine), widget), pick(d.dice, "2.4.0", "2.6.0", "3.0.0"), platforms))
	slices.SortFunc(entries, func(a, b testkit.LockEntry) int { return strings.Compare(a.Address, b.Address) })
	d.tree[name] = renderLock(d.engine, entries)
	return name
}
