package pulls

import (
	"slices"
	"testing"
)

// TestTheVerdictAgreesWithThePinnedBinary holds check --since to its promise where a pull request
// changes the engine, its version, or the release that a module block calls.
func TestTheVerdictAgreesWithThePinnedBinary(t *testing.T) {
	repositories := publishRepositories(t)
	o, outcomes := newPinnedOracle(t, newOracle(t, repositories)), newTally()
	t.Cleanup(func() { t.Logf("\n%s; %s", outcomes, o.effort()) })
	pinnedPulls.forEach(t, repositories, func(t *testing.T, c *checkout, p pull) {
		x := o.expect(t, p)
		if isConfirmed(p) {
			o.confirm(t, p.head, p.head.roots()[0])
		}
		r := c.checkChange(t, p)
		kind := x.disagreement(p, r)
		isContradicted := slices.Contains(x.demands, demand{mustFail, lockContradicts})
		if kind == "" && isContradicted && !slices.Contains(r.newRules("error"), "wrong-registry") {
			kind = "no wrong-registry, though " + lockContradicts
		}
		x.record(t, outcomes, p, r, kind)
	})
}
