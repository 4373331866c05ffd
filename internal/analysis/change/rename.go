package change

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// Contents holds the lines of some folders, by path.
type Contents map[string]Lines

// Lines are those of a folder's configuration and of its lock, each sorted and distinct.
type Lines struct{ Config, Lock []string }

// Renames pairs folders that a change removes with folders that it adds, and returns the old path by the new.
// As in git, two folders are a pair if they are at least half alike.
func Renames(removed, added Contents) map[string]string {
	type pair struct {
		from, to   string
		similarity float64
		suffix     int
	}
	var pairs []pair
	byName := map[string][]string{}
	all := slices.Sorted(maps.Keys(removed))
	for _, from := range all {
		for _, name := range []string{path.Base(from), lastTwo(from), strings.Join(removed[from].Config, "\n")} {
			byName[name] = append(byName[name], from)
		}
	}
	for to, lines := range added {
		// A large move is paired by content and name, since comparing all with all would take too long.
		const few = 50
		candidates := all
		if len(all) > few {
			candidates = nil
			for _, name := range []string{path.Base(to), lastTwo(to), strings.Join(lines.Config, "\n")} {
				if len(byName[name]) <= few {
					candidates = append(candidates, byName[name]...)
				}
			}
		}
		for _, from := range candidates {
			if s := similarity(removed[from], lines); s >= 0.5 {
				pairs = append(pairs, pair{from, to, s, commonSuffix(from, to)})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.similarity, a.similarity), cmp.Compare(b.suffix, a.suffix), cmp.Compare(a.to, b.to), cmp.Compare(a.from, b.from))
	})
	renames, taken := map[string]string{}, map[string]bool{}
	for _, p := range pairs {
		if _, paired := renames[p.to]; !paired && !taken[p.from] {
			renames[p.to], taken[p.from] = p.from, true
		}
	}
	return renames
}

func lastTwo(dir string) string { return path.Base(path.Dir(dir)) + "/" + path.Base(dir) }

// similarity is the share of the longer configuration that both folders have, raised by what their locks share.
func similarity(a, b Lines) float64 {
	shared, longer := countShared(a.Config, b.Config), max(len(a.Config), len(b.Config), 1)
	withoutLock := float64(shared) / float64(longer)
	if len(a.Lock) == 0 || len(b.Lock) == 0 {
		return withoutLock
	}
	// A bump replaces most lines of a lock, so a lock can only add to the likeness.
	return withoutLock + (1-withoutLock)*float64(countShared(a.Lock, b.Lock))/float64(2*max(len(a.Lock), len(b.Lock)))
}

func countShared(a, b []string) (shared int) {
	for _, line := range a {
		if _, found := slices.BinarySearch(b, line); found {
			shared++
		}
	}
	return shared
}

func commonSuffix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
