package oracle

import (
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

func TestGeneratedRootsMeanTheSameOncePinned(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine, pinned := w.Engine(w.engine), 0
		forEachGenerated(t, w, *configs, func(t *testing.T, _ *generator, repo files) {
			c := w.checkout(t, repo)
			if len(c.guard("fix", "--verify", "download").Rules("error")) > 0 {
				return
			}
			releases := func() []string {
				var locked []string
				_, entries := testkit.SplitLock(c.lock())
				for _, e := range entries {
					locked = append(locked, e.Address+" "+e.Version)
				}
				return locked
			}
			before := releases()
			if len(c.guard("fix", "--pin", "--verify", "download").ChangedFiles) == 0 {
				return
			}
			pinned++
			if !slices.Equal(before, releases()) {
				t.Errorf("pinning moved %q to %q", before, releases())
			}
			ours := c.lock()
			if failure := c.lockByEngine(engine); failure != "" {
				t.Fatal(failure)
			}
			c.Holds(rootLock, ours)
		})
		if pinned == 0 && *configs >= 10 {
			t.Error("no root was pinned")
		}
	})
}
