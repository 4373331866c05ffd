package module

import (
	"cmp"
	"slices"
)

// edge is a call from one instance to another.
type edge struct {
	to       *instance
	what     string
	position position
}

// reportCycles reports each group of modules that call one another, on the
// first of their calls by file and line, so that every root reports the same.
func (w *walk) reportCycles() {
	if !w.reused {
		return
	}
	finder := cycleFinder{order: map[*instance]int{}, group: map[*instance]*instance{}}
	finder.visit(w.instances[0])
	type closing struct {
		from *instance
		edge
	}
	first := map[*instance]closing{}
	for _, from := range w.instances {
		group := finder.group[from]
		for _, e := range from.edges {
			best, found := first[group]
			if finder.group[e.to] == group && (!found || cmp.Or(cmp.Compare(e.position.pkg, best.position.pkg), e.position.pos.Compare(best.position.pos)) < 0) {
				first[group] = closing{from, e}
			}
		}
	}
	for _, c := range first {
		c.from.report(invalid(c.position, "%s leads back to the module that calls it", c.what).withHint("modules cannot form a cycle; remove one of the calls"))
	}
}

// cycleFinder finds strongly connected components, by Tarjan's algorithm.
type cycleFinder struct {
	order map[*instance]int
	open  []*instance
	// group maps each finished instance to its component's first.
	group map[*instance]*instance
}

// visit returns the earliest open instance that can be reached from in.
func (f *cycleFinder) visit(in *instance) int {
	earliest, height := len(f.order), len(f.open)
	f.order[in], f.open = earliest, append(f.open, in)
	for _, e := range in.edges {
		if order, seen := f.order[e.to]; !seen {
			earliest = min(earliest, f.visit(e.to))
		} else if f.group[e.to] == nil {
			earliest = min(earliest, order)
		}
	}
	if earliest == f.order[in] {
		for _, member := range f.open[height:] {
			f.group[member] = in
		}
		f.open = slices.Delete(f.open, height, len(f.open))
	}
	return earliest
}
