package pulls

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const lockContradicts = "a lock contradicts the version files"

// pinnedComparison is a root of the head, and what it was at the base.
type pinnedComparison struct {
	pull
	root          string
	before, after pinnedState
}

func (o pinnedOracle) expect(t *testing.T, p pull) expectation {
	var x expectation
	for _, root := range p.head.roots() {
		c := pinnedComparison{p, root, o.stateOf(t, p.base, p.origin(root)), o.stateOf(t, p.head, root)}
		found := slices.Concat(c.ofLock(), c.ofConstraints(), o.ofCalls(t, c))
		movesAndChanges := len(p.moves) > 0 && len(p.edits) > 1
		if movesAndChanges && !c.after.validates() {
			// It may count as a new root, whose old faults are new and whose calls have not moved.
			found = demands{{mayFail, "an edited folder moves"}}
		}
		x.demands = append(x.demands, found...)
		x.account += fmt.Sprintf("  %s: %v\n    base: %s\n    head: %s\n", root, found, c.before, c.after)
	}
	return x
}

// ofAspect demands a failure only if the aspect now stops a step that passed.
func ofAspect(name string, before, after aspect, stepPassed bool, why string) demands {
	switch {
	case after.health == sound, after.facts == before.facts:
		return nil
	case after.health == doubtful:
		return demands{{mayFail, "it is in doubt whether a step fails for " + name}}
	case !stepPassed:
		return demands{{mayFail, "a root that may have failed before fails for " + name}}
	}
	return demands{{mustFail, why}}
}

func (c pinnedComparison) ofLock() demands {
	why := lockContradicts
	if c.head.wrappedEngine(c.root) != "" {
		why = "a lock contradicts the unit's binary"
	}
	return ofAspect("the lock", c.before.lock, c.after.lock, c.before.initialises(), why)
}

func (c pinnedComparison) ofConstraints() demands {
	why := "the pin fails a constraint"
	switch {
	case c.after.hasMalformedConstraint():
		why = "a constraint is malformed"
	case c.after.runtimes[0].version == latest:
		why = "no version meets the constraints"
	}
	return ofAspect("a constraint", c.before.constraints, c.after.constraints, c.before.initialises(), why)
}

func (s pinnedState) hasMalformedConstraint() bool {
	return slices.ContainsFunc(malformed, func(constraint string) bool {
		return strings.Contains(s.constraints.facts, fmt.Sprintf("= %q", constraint))
	})
}

// ofCalls blames a move only if the head's caller would work with the release that it had.
func (o pinnedOracle) ofCalls(t *testing.T, c pinnedComparison) demands {
	var found demands
	for i, dir := range c.head.modulesOf(c.root) {
		after := c.after.calls[i]
		ofCall := ofAspect("a call", c.before.calls[i], after, c.before.validates(), "after its move, a call "+callFault(after.remark))
		if ofCall.strongest().force == mustFail && !o.worksUnmoved(t, c, dir) {
			ofCall = demands{{mayFail, "a call fails, and would without a move"}}
		}
		found = append(found, ofCall...)
	}
	return found
}

// worksUnmoved goes by the binaries alone, so a misfit that they overlook is no excuse.
func (o pinnedOracle) worksUnmoved(t *testing.T, c pinnedComparison, dir string) bool {
	unmoved, _ := o.callOf(t, c.head, dir, c.base.calledIn(c.origin(dir)), c.after.runtimes)
	return unmoved.remark == ""
}

func callFault(complaint string) string {
	switch {
	case strings.Contains(complaint, "Unsupported argument"):
		return "passes a variable that is gone"
	case strings.Contains(complaint, "Missing required argument"):
		return "lacks a required variable"
	}
	return "lacks an output that is used"
}
