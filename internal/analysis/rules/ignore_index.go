package rules

import (
	"path"
	"slices"

	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// ignoreIndex finds the ignores of one rule that have not expired, as places in Policy.Ignores.
type ignoreIndex struct {
	// everywhere are those without paths.
	everywhere []int
	patterns   discover.PatternIndex
	hasPaths   bool
	byPath     map[string][]int
}

func (p Policy) indexIgnores(rule ID) *ignoreIndex {
	x := &ignoreIndex{byPath: map[string][]int{}}
	for i, ignore := range p.Ignores {
		if ignore.Rule != rule || p.hasExpired(ignore) {
			continue
		}
		if len(ignore.Paths) == 0 {
			x.everywhere = append(x.everywhere, i)
		}
		for _, pattern := range ignore.Paths {
			x.hasPaths = true
			x.patterns.Add(pattern, i)
		}
	}
	return x
}

// covering lists, sorted, the ignores for which Ignore.covers holds. Each path is matched once.
func (x *ignoreIndex) covering(name string) []int {
	found, isMatched := x.byPath[name]
	if isMatched || !x.hasPaths {
		return found
	}
	found = x.patterns.Match(name)
	if above := path.Dir(name); above != "." && above != "/" {
		found = append(found, x.covering(above)...)
		slices.Sort(found)
	}
	x.byPath[name] = found
	return found
}

// coveringPlace lists the ignores that hold for a finding at pos, whatever
// its roots. The repository's top holds files that speak for other folders, such
// as .gitignore, so naming it does not cover those.
func (x *ignoreIndex) coveringPlace(pos syntax.Pos) []int {
	if !x.hasPaths || pos.File == "" || path.Dir(pos.File) == "." {
		return x.everywhere
	}
	return slices.Concat(x.everywhere, x.covering(pos.File))
}
