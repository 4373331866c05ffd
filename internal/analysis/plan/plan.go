// Package plan works out the changes that repair findings, and the facts as they are once those are made.
// A verdict on those facts is the proof. It writes nothing.
package plan

import (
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
	// Unpinned says, in a line each, why pins that were asked for are not among the Changes.
	Unpinned []string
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
