package pulls

import (
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

// confirm asserts that a root's binary, in a whole checkout and with the modules from their hosts, ends as its aspects say.
func (o pinnedOracle) confirm(t *testing.T, side tree, root string) {
	s := o.stateOf(t, side, root)
	aspects := append([]aspect{s.lock, s.constraints}, s.calls...)
	isInDoubt := slices.ContainsFunc(aspects, func(a aspect) bool { return a.health == doubtful })
	if isInDoubt {
		return
	}
	runs := s.runtimes[slices.IndexFunc(s.runtimes, func(r runtime) bool { return r.engine == side.enginesIn(root)[0] })]
	works := slices.ContainsFunc(runs.versions(), func(version string) bool { return o.worksAsWhole(t, version, side, root) })
	if works != s.validates() {
		t.Errorf("the oracle is wrong about %s, which works: %t\nits state: %s\n%s", root, works, s, side)
	}
}

// worksAsWhole validates a checkout without providers, since the fake ones cannot be run.
func (o pinnedOracle) worksAsWhole(t *testing.T, version string, side tree, root string) bool {
	return remembered(t, o.memo, "pinned-whole", digest(version, root, side.String(), services), func() bool {
		_, initialises := o.binaryIn(t, version, side, root)("init", "-backend=false", "-lockfile=readonly")
		bare := tree{}
		for name, text := range side {
			bare[name] = declarationPattern.ReplaceAllString(text, "")
		}
		delete(bare, testkit.LockOf(root))
		return initialises && answerOf(o.binaryIn(t, version, bare, root), true).passes()
	})
}
