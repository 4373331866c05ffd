// Package plan works out the changes that repair findings, and the facts as they are once those are made.
// A verdict on those facts is the proof. It writes nothing.
package plan

import (
	"cmp"
	"slices"

	"github.com/org/lock-guard/internal/analysis/rules"
)

// Plan is what fix makes of the checked folders.
type Plan struct {
	// Changes are sorted by path.
	Changes []Change
	// Facts are those that hold once exactly the Changes are made.
	Facts rules.Facts
	// Held are the providers that do not get the version that they need or are asked to take.
	Held []Held
	// Notes say, in a line each, why a pin that was asked for is not among the Changes, or may not be the one that is meant.
	Notes []string
}

// Change is the new content of one file.
type Change struct {
	// Path is link-free: for a symlinked lock it is the link's target.
	Path string
	// Before is nil for a file that does not exist yet.
	Before, After []byte
	// Steps say what changes, one line each, as in "hashicorp/aws 5.42.0: added linux_amd64".
	Steps []string
	// Private says that git ignores the file, so that no patch may show it.
	Private bool
	// Unmatched counts the replaced entries that had an h1 of no known platform, which they may have lost.
	Unmatched int
}

func byPath(a, b Change) int { return cmp.Compare(a.Path, b.Path) }

// Then returns the changes that do what some do, and then what others do to the result. They are sorted by path.
func Then(first, later []Change) []Change {
	all := slices.Clone(first)
	for _, change := range later {
		i := slices.IndexFunc(first, func(c Change) bool { return c.Path == change.Path })
		if i < 0 {
			all = append(all, change)
			continue
		}
		change.Before, change.Steps = first[i].Before, slices.Concat(first[i].Steps, change.Steps)
		all[i] = change
	}
	slices.SortFunc(all, byPath)
	return all
}
