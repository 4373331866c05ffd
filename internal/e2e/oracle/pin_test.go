package oracle

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGeneratedRootsMeanTheSameOncePinned(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine, pinned := w.realEngine(t), 0
		forEachGenerated(t, w, *configs, func(t *testing.T, _ *generator, repo files) {
			c := w.checkout(t, repo)
			if len(c.guard("fix", "--verify", "download").rules("error")) > 0 {
				return
			}
			releases := func() []string {
				var locked []string
				_, entries := splitLock(c.lock())
				for _, e := range entries {
					locked = append(locked, e.address+" "+e.version)
				}
				return locked
			}
			before := releases()
			if len(c.guard("fix", "--pin", "--verify", "download").Changed) == 0 {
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
			if diff := cmp.Diff(ours, c.lock()); diff != "" {
				t.Errorf("the engine changes the lock (-ours +engine):\n%s", diff)
			}
		})
		if pinned == 0 && *configs >= 10 {
			t.Error("no root was pinned")
		}
	})
}
