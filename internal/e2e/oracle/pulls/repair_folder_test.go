package pulls

import (
	"maps"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/tf/provider"
)

// repairedFolder is a folder that a fix may have reached.
type repairedFolder struct {
	repair
	oracle *oracle
	dir    string
	// before and after are for the engine that the repository has used so far.
	before, after side
}

// side is a folder in one tree, as one engine sees it. Its head is that tree.
type side struct {
	pull
	dir   string
	state state
}

func (o *oracle) sideOf(t *testing.T, p pull, content tree, dir string) side {
	p.head = content
	return side{p, dir, o.stateOf(t, p, content, dir, certainRoot)}
}

// asHead lets a side be asked what is asked of the head of a pull request.
func (s side) asHead() comparison { return comparison{pull: s.pull, dir: s.dir, after: s.state} }

// repairedFolders returns those in which an engine runs, of each area where a file changed. PATH and since narrow nothing here.
func (o *oracle) repairedFolders(t *testing.T, r repair) []repairedFolder {
	before, after := r.sides()
	unknown := func(string) role { return noFolder }
	was, is := before.roles(unknown), after.roles(unknown)
	changed := r.changed()
	var folders []repairedFolder
	for _, dir := range slices.Sorted(maps.Keys(was)) {
		isReached := slices.ContainsFunc(changed, func(name string) bool { return areaOf(name) == areaOf(dir) })
		if isReached && max(was[dir], is[dir]) > library {
			folders = append(folders, repairedFolder{r, o, dir, o.sideOf(t, r.pull, before, dir), o.sideOf(t, r.pull, after, dir)})
		}
	}
	return folders
}

// target returns the engine that the request is for.
func (r repair) target() provider.Engine {
	if r.request.has("engine") {
		return otherEngine(r.engine)
	}
	return r.engine
}

// entryFor prefers a provider's entry on an engine's own registry to one on the other's.
func (s state) entryFor(engine provider.Engine, source string) (e entryState, found bool) {
	e, found = s.entries[addressOf(engine, source)]
	if !found {
		e, found = s.entries[addressOf(otherEngine(engine), source)]
	}
	return e, found
}

// entryChange is a provider that a folder locks after the fix. Its old entry is the zero value if it had none.
type entryChange struct{ old, fixed entryState }

func (f repairedFolder) entryChanges() []entryChange {
	var changes []entryChange
	for _, address := range f.after.state.addresses() {
		fixed, _ := f.after.state.entryFor(f.target(), sourceOf(address))
		if fixed.Address != address {
			continue
		}
		old, found := f.before.state.entries[address]
		if !found {
			old, _ = f.before.state.entryFor(f.engine, sourceOf(address))
		}
		changes = append(changes, entryChange{old, fixed})
	}
	return changes
}
