package pulls

import (
	"fmt"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit/enginetest"
)

// judgeSteps asks that each step which passed still passes. After a migration, either engine may take them all.
func (f repairedFolder) judgeSteps(t *testing.T, v *verdict) {
	if f.before.state.equals(f.after.state) {
		return
	}
	if len(f.before.failures()) == 0 {
		v.meets("a folder changes in which every step passed")
	}
	if f.number%*confirmEvery == 0 || *single >= 0 {
		f.oracle.confirm(t, f.after.asHead())
	}
	broken := f.brokenIn(t, f.after)
	account := fmt.Sprintf("%s newly fails %s\n    before: %s\n    after: %s", f.dir, byStep(broken), f.before.state, f.after.state)
	switch {
	case len(broken) == 0:
	case f.target() == f.engine:
		v.breaks(keepsSteps, broken[0].step+" newly fails"+f.likelyCause(broken[0]), account)
	default:
		v.meets("a folder leaves its engine")
		moved := f.pull
		moved.engine = f.target()
		migrated := f.oracle.sideOf(t, moved, f.after.head, f.dir)
		if len(f.brokenIn(t, migrated)) > 0 {
			v.breaks(keepsSteps, "a migration suits neither engine", fmt.Sprintf("%s\n    for %s: %s", account, moved.engine, migrated.state))
		}
	}
}

// brokenIn returns the steps that fail after the fix, and passed before it.
func (f repairedFolder) brokenIn(t *testing.T, after side) []failure {
	broken := without(after.failures(), f.before.failures()...)
	if len(f.before.state.strayPackages)+len(after.state.strayPackages) > 0 {
		broken = f.brokenInCheckout(t, after)
	}
	// A lock is there to refuse a forged package.
	broken = only(broken, func(step failure) bool { return !after.refusesForgery(step) })
	isAssumed := f.request.has("assume-complete") || policyOf(f.head).assumesComplete
	c := f.before.asHead()
	switch {
	case !isAssumed || !c.hides(c.after):
		return broken
	case c.hidesSource():
		return nil
	}
	// The user answers for what breaks only in a part that was said to change no provider.
	seen := without(after.withoutUnread().failures(), f.before.withoutUnread().failures()...)
	return only(broken, func(step failure) bool { return slices.Contains(seen, step) })
}

// brokenInCheckout is for packages that have no entry, which a state does not cover. It knows only this platform.
func (f repairedFolder) brokenInCheckout(t *testing.T, after side) []failure {
	if !slices.Contains(f.wanted(), enginetest.Platform) {
		return nil
	}
	failures := func(s side) []failure { return f.oracle.whole(t, s.asHead()).failures(enginetest.Platform) }
	return without(failures(after), failures(f.before)...)
}

// likelyCause only sorts the tally.
func (f repairedFolder) likelyCause(step failure) string {
	s := f.after.state
	for _, address := range only(s.addresses(), s.needs) {
		e := s.entries[address]
		switch {
		case !slices.Contains(e.failures, step):
		case len(e.packages) > 0:
			return ", for a package in " + pluginsDir
		case !f.oracle.hosts.publishes(e.LockEntry, step.platform):
			return ", for a release that lacks the platform"
		}
	}
	if len(without(s.unused(), f.before.state.unused()...)) > 0 {
		return ", for an entry that the folder does not need"
	}
	return ""
}

func (s side) refusesForgery(step failure) bool {
	return slices.ContainsFunc(s.state.addresses(), func(address string) bool {
		e := s.state.entries[address]
		return slices.Contains(e.forged, step.platform) && slices.Contains(e.failures, step)
	})
}

func (s side) failures() []failure {
	var failures []failure
	for _, platform := range s.wanted() {
		failures = append(failures, s.state.failures(platform)...)
	}
	return failures
}

func (s side) withoutUnread() side {
	s.state.config = s.state.visible
	return s
}
