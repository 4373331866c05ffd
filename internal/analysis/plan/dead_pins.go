package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/safetext"
)

// notesOnDeadPins tells of each pin without effect that a new pin contradicts. Its author may have meant that one to hold.
// pinned holds the new pins by their root.
func (p Planner) notesOnDeadPins(ctx context.Context, pinned map[string][]rootPin) (notes []string) {
	if len(pinned) == 0 {
		return nil
	}
	dirs := slices.Sorted(maps.Keys(pinned))
	for _, dead := range p.Pinner.DeadPins(ctx) {
		rootsOf := map[pin.Want][]string{}
		for _, dir := range dirs {
			for _, made := range pinned[dir] {
				if made.Address.HasName(dead.Address.AnyPublic()) && !dead.Constraints.Admits(made.locked) {
					rootsOf[made.Want] = append(rootsOf[made.Want], dir)
				}
			}
		}
		for want, roots := range rootsOf {
			notes = append(notes, fmt.Sprintf("%s asks for %s %q, but no root loads that file, so the locked version was pinned, as %q, in %s; "+
				"to take %[3]q, write that in place of the new pin and run fix again; to keep %[4]q, delete the pin that has no effect",
				dead.Pos, want.Address.Short(), dead.Constraints, want.Constraint, safetext.List(roots, 5)))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(notes)))
}
