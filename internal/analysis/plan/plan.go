// Package plan works out the changes that repair findings, and proves them by
// running the rules again on the new bytes. It writes nothing.
package plan

import (
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Plan is the state of the checked roots, and what fix makes of it.
type Plan struct {
	Roots []discover.Root
	// Before is the state as found, and After the state once Changes are made. They may share their slices.
	Before, After State
	// Changes are sorted by path.
	Changes []Change
	// Held are the providers that do not get the version that they need or are asked to take.
	Held []Held
	// Unmatched counts the replaced entries that had an h1 of no known platform, which they may have lost.
	Unmatched int
	// Unpinned says, in a line each, why pins that were asked for are not among the Changes.
	Unpinned []string
}

// State is what the rules find in the checked roots.
type State struct {
	// Findings are sorted by place.
	Findings []rules.Finding
	// Coverage is sorted by root, then provider.
	Coverage []Coverage
	// Facts are what the rules were run on.
	Facts survey.Facts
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
}

// Coverage tells for which platforms one root's lock holds one provider.
type Coverage struct {
	Root     string
	Provider provider.Address
	// Version is zero for a needed provider that is not locked.
	Version provider.Version
	// Newest and NewestAllowed are zero if they were not asked for, or are unknown.
	Newest, NewestAllowed provider.Version
	// Marks has a key for each platform that is wanted in this root. Rows may share one map.
	Marks map[provider.Platform]Mark
}

// Mark is the state of one platform in one entry.
type Mark int

// The marks, from best to worst.
const (
	Covered Mark = iota + 1
	// Unpublished: the release has no build for the platform.
	Unpublished
	// Unknown: the platform's hash could not be learnt.
	Unknown
	Missing
)

func (m Mark) String() string {
	return [...]string{Covered: "covered", Unpublished: "unpublished", Unknown: "unknown", Missing: "missing"}[m]
}
