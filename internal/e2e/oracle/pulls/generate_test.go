package pulls

import (
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// So many pull requests in a row have one base, and so one git repository.
const pullsPerBase = 8

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func pickByWeight[T any](d dice, choices []T, weight func(T) int) T {
	var urn []T
	for _, choice := range choices {
		urn = append(urn, slices.Repeat([]T{choice}, weight(choice))...)
	}
	return pick(d, urn...)
}

// baseBranch is what a pull request starts from.
type baseBranch struct {
	engine provider.Engine
	base   tree
	// shapes has the name of each area's shape.
	shapes   map[string]string
	debts    []step
	hasToken bool
}

// step is an edit that was made.
type step struct{ name, target, shape string }

func (s step) String() string { return s.name + " (" + s.target + ")" }

// move is a folder's change of path.
type move struct{ from, to string }

// delivery is how the head lies in the repository.
type delivery string

const (
	uncommitted delivery = "only in the working tree"
	committed   delivery = "committed"
	sparse      delivery = "committed, in a sparse checkout without locks"
)

// pull is a pull request, with the circumstances in which it is checked.
type pull struct {
	baseBranch
	number int
	head   tree
	// ignored are files of the working tree that git does not have.
	ignored  tree
	edits    []step
	moves    []move
	network  network
	delivery delivery
	// platforms are those that the command line names, if it does.
	platforms []string
}

// namedPlatforms returns nil while the option is unset.
func (p pull) namedPlatforms() []string {
	if p.platforms != nil {
		return p.platforms
	}
	return policyOf(p.head).platforms
}

func (p pull) wanted() []string { return policy{platforms: p.namedPlatforms()}.wanted() }

// origin returns the path that a file or folder of the head had at the base.
func (p pull) origin(name string) string {
	for _, m := range slices.Backward(p.moves) {
		if isWithin(name, m.to) {
			name = m.from + strings.TrimPrefix(name, m.to)
		}
	}
	return name
}

// draft is a tree that is being edited.
type draft struct {
	dice
	tree
	engine   provider.Engine
	registry *registrytest.Server
	// area is where the next edit is made.
	area    string
	moves   []move
	ignored tree
}

// generateBase returns the base of the pull requests from first on. The registry only tells the true hashes.
func generateBase(registry *registrytest.Server, seed uint64, first int) baseBranch {
	d := &draft{dice: dice{rand.New(rand.NewPCG(seed, uint64(2*first)))}, tree: tree{"README.md": "# Infrastructure\n"}, registry: registry}
	d.engine = engines[first/pullsPerBase%len(engines)]
	// A version file settles the engine of a folder that has no lock.
	d.tree["."+string(d.engine)+"-version"] = "latest\n"
	b := baseBranch{engine: d.engine, base: d.tree, shapes: map[string]string{}, hasToken: d.chance(30)}
	if d.chance(25) {
		d.setPolicy(pick(d.dice, policies...))
	}
	areas := []string{"alpha", "beta"}[:pick(d.dice, 1, 1, 2)]
	for _, d.area = range areas {
		s := pickByWeight(d.dice, shapes, func(s shape) int { return s.weight })
		b.shapes[d.area] = s.name
		d.put(d.area, s.build(d.dice, d.area))
		d.relock()
	}
	if len(d.remotesInUse()) > 0 && d.chance(35) {
		d.tree[sumFile] = sumHeader
		d.completeSums()
	}
	for _, d.area = range areas {
		for range pick(d.dice, 0, 0, 1, 1, 1, 2) {
			before := maps.Clone(d.tree)
			debt := d.make(edits, func(e edit) int { return e.asDebt })
			// A repository with nothing to guard is refused with exit 2, and so has no verdict to compare.
			if !slices.ContainsFunc(d.dirs(), func(dir string) bool { return d.isConfigured(dir) || d.hasLock(dir) }) {
				b.base = before
				return b
			}
			b.debts = append(b.debts, debt)
		}
	}
	return b
}

func generatePull(registry *registrytest.Server, seed uint64, b baseBranch, number int) pull {
	d := &draft{dice: dice{rand.New(rand.NewPCG(seed, uint64(2*number+1)))}, tree: maps.Clone(b.base), engine: b.engine, registry: registry, ignored: tree{}}
	p := pull{baseBranch: b, number: number, head: d.tree, ignored: d.ignored}
	d.area = pick(d.dice, slices.Sorted(maps.Keys(b.shapes))...)
	shape := b.shapes[d.area]
	for range pick(d.dice, 1, 1, 1, 1, 2, 2, 3) {
		// This shape is rare, and is there for a move of all its roots.
		if shape == manyRoots && len(p.edits) == 0 && d.chance(30) {
			p.edits = append(p.edits, step{"move an area", moveArea(d), shape})
			continue
		}
		done := d.make(edits, func(e edit) int { return e.weight })
		done.shape = shape
		p.edits = append(p.edits, done)
	}
	p.moves = d.moves

	p.network = network{hasToken: b.hasToken, cache: pick(d.dice, coldCache, coldCache, coldCache, coldCache, baseCache, baseCache, baseCache, headCache)}
	if d.chance(25) {
		p.network.outage = d.outage()
	}
	switch {
	case d.has(".gitignore"), d.chance(20):
		p.delivery = committed
	case d.chance(3):
		p.delivery = sparse
	default:
		p.delivery = uncommitted
	}
	return p
}

// make draws edits until one applies.
func (d *draft) make(choices []edit, weight func(edit) int) step {
	for {
		e := pickByWeight(d.dice, choices, weight)
		if target := e.apply(d); target != "" {
			return step{name: e.name, target: target}
		}
	}
}

// oneOf returns "" for an empty list.
func (d *draft) oneOf(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return pick(d.dice, names...)
}

// files returns the area's files and links, apart from packages.
func (d *draft) files() []string {
	return only(d.names(), func(name string) bool { return areaOf(name) == d.area && !liesUnder(name, "terraform.d") })
}

// fileWith returns a file of the area that is no link and holds text, or "".
func (d *draft) fileWith(text string) string {
	return d.oneOf(only(d.files(), func(name string) bool { return !d.isLink(name) && strings.Contains(d.tree[name], text) }))
}

// folder returns a folder of the area that has configuration and is wanted, or "".
func (d *draft) folder(wanted func(dir string) bool) string {
	return d.oneOf(only(d.dirs(), func(dir string) bool {
		isHelper := liesUnder(dir, "tests") || strings.HasPrefix(path.Base(dir), "shared")
		return areaOf(dir) == d.area && !isHelper && d.isConfigured(dir) && wanted(dir)
	}))
}

func (d *draft) hasTerraformFiles(dir string) bool { return len(d.in(dir, ".tf")) > 0 }

func isLock(name string) bool { return path.Base(name) == testkit.Lock }
