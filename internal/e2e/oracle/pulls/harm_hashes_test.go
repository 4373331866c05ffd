package pulls

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// judgeHashes asks that an entry which keeps its version keeps each true hash. It goes by file, to cover a stray lock too.
func (r repair) judgeHashes(registry *registrytest.Server, v *verdict) {
	before, after := r.sides()
	for _, name := range only(r.changed(), isLock) {
		was, _ := before.read(name)
		is, _ := after.read(name)
		for _, old := range entriesOf(was) {
			for _, e := range entriesOf(is) {
				if e.Address != old.Address || e.Version != old.Version || slices.Equal(e.Hashes, old.Hashes) {
					continue
				}
				v.meets("the hashes of a kept version change")
				lost := without(old.Hashes, slices.Concat(e.Hashes, falseHashes(registry, old))...)
				if len(lost) > 0 {
					v.breaks(keepsHashes, "a kept version loses a true one", fmt.Sprintf("%s: %s %s loses %v", name, e.Address, e.Version, lost))
				}
			}
		}
	}
}

// judgeWindows asks that an entry takes Windows with it to another version or registry, unless platforms is set.
func (f repairedFolder) judgeWindows(v *verdict) {
	if f.namedPlatforms() != nil {
		return
	}
	for _, c := range f.entryChanges() {
		isPublished := f.oracle.hosts.publishes(c.fixed.LockEntry, windows)
		stays := c.old.Address == c.fixed.Address && c.old.Version == c.fixed.Version
		if !c.old.hasWindows || !isPublished || stays && c.fixed.hasWindows {
			continue
		}
		v.meets("an entry with Windows moves")
		if c.fixed.hasWindows {
			continue
		}
		kind := "a new version lacks Windows"
		if c.old.Address != c.fixed.Address {
			kind = "a migration drops Windows"
		}
		v.breaks(keepsHashes, kind, fmt.Sprintf("%s: %s %s becomes %s %s", f.dir, c.old.Address, c.old.Version, c.fixed.Address, c.fixed.Version))
	}
}
