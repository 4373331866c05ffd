package change

import (
	"cmp"
	"maps"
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
	finder := newFinder(removed)
	for _, to := range slices.Sorted(maps.Keys(added)) {
		lines := added[to]
		candidates := finder.candidates(to, lines)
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

// few is the number of folders that are all compared with each other.
const few = 50

// finder finds the removed folders that an added one may come from. In a large move it goes by
// name and content, since comparing all with all would take too long.
type finder struct {
	all []string
	// byKey holds the folders under each end of their path, and under their configuration.
	byKey map[string][]string
	// alike holds, in order, the folders with one content that have not been offered yet.
	alike map[string][]string
}

func newFinder(removed Contents) finder {
	f := finder{all: slices.Sorted(maps.Keys(removed)), byKey: map[string][]string{}, alike: map[string][]string{}}
	for _, from := range f.all {
		for _, key := range keysOf(from, removed[from]) {
			f.byKey[key] = append(f.byKey[key], from)
		}
		content := removed[from].text()
		f.alike[content] = append(f.alike[content], from)
	}
	return f
}

func (f finder) candidates(to string, lines Lines) (candidates []string) {
	if len(f.all) <= few {
		return f.all
	}
	for _, key := range keysOf(to, lines) {
		if len(f.byKey[key]) <= few {
			candidates = append(candidates, f.byKey[key]...)
		}
	}
	// Folders that nothing tells apart are paired in order.
	if alike := f.alike[lines.text()]; len(alike) > 0 {
		candidates, f.alike[lines.text()] = append(candidates, alike[0]), alike[1:]
	}
	return candidates
}

func keysOf(dir string, lines Lines) []string {
	keys := []string{strings.Join(lines.Config, "\n")}
	for more := true; more; _, dir, more = strings.Cut(dir, "/") {
		keys = append(keys, dir)
	}
	return keys
}

func (l Lines) text() string { return strings.Join(slices.Concat(l.Config, l.Lock), "\n") }

// similarity is the share of the longer configuration that both folders have, raised by what their locks share.
func similarity(a, b Lines) float64 {
	shared, longer := countShared(a.Config, b.Config), max(len(a.Config), len(b.Config), 1)
	withoutLock := float64(shared) / float64(longer)
	if len(a.Config)+len(b.Config) == 0 {
		// Folders that hold only a lock, for others to link to, differ in nothing else.
		withoutLock = 0.5
	}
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
