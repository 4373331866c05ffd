package pulls

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// tally counts the outcomes of a run. It is safe for concurrent use.
type tally struct {
	mu       sync.Mutex
	checked  int
	expected map[string]int
	// disagreements has the numbers of the pull requests, by kind and then by edit.
	disagreements map[string]map[string][]int
}

func newTally() *tally {
	return &tally{expected: map[string]int{}, disagreements: map[string]map[string][]int{}}
}

// count records what was expected of a pull request, and each kind of disagreement that is not "".
func (y *tally) count(p pull, expected []string, kinds ...string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.checked++
	for _, what := range sortedSet(expected) {
		y.expected[what]++
	}
	edit := "several edits"
	if len(p.edits) == 1 {
		edit = p.edits[0].name + ", in " + p.edits[0].shape
	}
	for _, kind := range without(sortedSet(kinds), "") {
		if y.disagreements[kind] == nil {
			y.disagreements[kind] = map[string][]int{}
		}
		y.disagreements[kind][edit] = append(y.disagreements[kind][edit], p.number)
	}
}

func (y *tally) String() string {
	var text strings.Builder
	for _, expected := range slices.Sorted(maps.Keys(y.expected)) {
		fmt.Fprintf(&text, "%6d %s\n", y.expected[expected], expected)
	}
	total := 0
	for _, kind := range slices.Sorted(maps.Keys(y.disagreements)) {
		byEdit := y.disagreements[kind]
		ofKind := len(slices.Concat(slices.Collect(maps.Values(byEdit))...))
		total += ofKind
		fmt.Fprintf(&text, "\n%6d DISAGREE %s\n", ofKind, kind)
		mostFirst := func(a, b string) int { return cmp.Or(len(byEdit[b])-len(byEdit[a]), strings.Compare(a, b)) }
		for _, edit := range slices.SortedFunc(maps.Keys(byEdit), mostFirst) {
			fmt.Fprintf(&text, "%12d %s (-pull %d)\n", len(byEdit[edit]), edit, slices.Min(byEdit[edit]))
		}
	}
	return fmt.Sprintf("%s\nseed %d: %d pull requests, %d disagreements", &text, *seed, y.checked, total)
}
