package change

import (
	"cmp"
	"maps"
	"slices"
)

// Ask is a change to what the repository's own files ask of a provider, where the locked version stays.
type Ask struct {
	askKey
	// Roots are sorted.
	Roots []string
}

type askKey struct {
	Source Source
	// From and To are constraints, and Locked a version. Each is empty if there is none.
	From, To, Locked string
	// Fits says that To allows the locked version.
	Fits bool
}

// asksBetween lists the asks of some folders, which are sorted.
func asksBetween(base, head Inventory, dirs []string) (asks []Ask) {
	roots := map[askKey][]string{}
	for _, dir := range dirs {
		was, is := base[dir], head[dir]
		if was.Root == nil || is.Root == nil || !was.Root.LacksOnlyHosts() || !is.Root.LacksOnlyHosts() {
			continue
		}
		for address, now := range is.Providers {
			before, locked := was.Providers[address], now.Entry.Version
			if !before.Needed || !now.Needed || before.Entry.Version != locked || before.Constraints.String() == now.Constraints.String() {
				continue
			}
			from, to := was.Root.OwnConstraints(address), is.Root.OwnConstraints(address)
			key := askKey{Source: ProviderSource(address), From: from.String(), To: to.String()}
			if !locked.IsZero() {
				key.Locked, key.Fits = locked.String(), to.Allows(locked)
			}
			if key.From != key.To {
				roots[key] = append(roots[key], dir)
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(roots), func(a, b askKey) int {
		return cmp.Or(a.Source.Compare(b.Source), cmp.Compare(roots[a][0], roots[b][0]))
	}) {
		asks = append(asks, Ask{key, roots[key]})
	}
	return asks
}
