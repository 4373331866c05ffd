package survey

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Root is a folder in which init is run, and what its modules require. Its Role says whether it counts as a root.
type Root struct {
	discover.Root
	RootPolicy
	Tree module.Tree
	// Unchecked is what could not be read apart from its modules, such as a lock or a package. No assumption covers it.
	Unchecked []syntax.Problem
	// LocalPackages are those in its terraform.d/plugins, of the providers that it may need.
	LocalPackages []LocalPackage
	// PluginPaths are the link-free paths through which those were sought.
	PluginPaths []string
	// Installed is nil unless the installed modules are checked.
	Installed *Installation
	// Ignored is the git rule that matches the root's lock, if any.
	Ignored *IgnoreRule
}

// RootPolicy is what the user has decided about one root.
type RootPolicy struct {
	Follows Follows
	// AssumedComplete says that what is unread in the root changes no provider.
	AssumedComplete bool
	// DefaultPlatforms says that no setting names the root's platforms.
	DefaultPlatforms bool
}

// Follows names the root whose versions another may not pass, and the line that says so.
type Follows struct {
	Dir string
	Pos syntax.Pos
}

// IgnoreRule is a line of an ignore file that matches a lock.
type IgnoreRule struct {
	Pos     syntax.Pos
	Pattern string
	// Personal says that the file is not the repository's but this clone's or this user's.
	Personal bool
	// Tracked says that git tracks the lock all the same.
	Tracked bool
}

// AssumeCompleteHint is the remedy for a root with a part that cannot be read.
const AssumeCompleteHint = "if what is unread changes no provider, set assume-complete"

// EngineHint is the remedy for a root whose engine is undecided.
const EngineHint = "its wrapper runs tofu if that is installed, and else terraform, so set engine to say which one the lock is for"

// KeptOut reports whether an ignore rule keeps the root's lock out of git.
func (r Root) KeptOut() bool { return r.Ignored != nil && !r.Ignored.Tracked }

// Complete reports whether all that the root requires was read. Only then is anything taken away from it.
func (r Root) Complete() bool { return r.Tree.Complete() && len(r.Unchecked) == 0 }

// MetOutage reports whether a module of the root is missing because of its host or the run.
func (r Root) MetOutage() bool {
	return slices.ContainsFunc(r.Tree.Unread, func(unread module.Unread) bool { return unread.Outage || unread.Blocker != "" })
}

// HidesNeeds reports whether the root may need more than is known, even by the user's word.
func (r Root) HidesNeeds() bool {
	if r.AssumedComplete {
		r.Tree.Unread = nil
	}
	return !r.Complete()
}

var lineNumber = regexp.MustCompile(`:\d+(,\d+(-\d+)?)?|line \d+`)

// WithoutLines returns a message without the line numbers that it cites.
func WithoutLines(message string) string { return lineNumber.ReplaceAllString(message, "") }

// IdentityOf says what a problem of the root is about, wherever it stands and whatever the root is called.
// That is each remote source which it keeps from being read, or else its message. It may hold a secret.
func (r Root) IdentityOf(problem syntax.Problem) (about []string) {
	for _, remote := range r.Tree.UnreadAt(problem.Pos) {
		about = append(about, remote.Identity())
	}
	if about == nil {
		about = []string{strings.ReplaceAll(WithoutLines(problem.Message), r.Module.Dir+"/", "")}
	}
	return about
}

// LacksOnlyHosts reports whether all that is unread of the root is remote modules that could be fetched.
func (r Root) LacksOnlyHosts() bool {
	isLocalCause := func(part module.Unread) bool {
		return part.Kind != module.UnreadSource || len(r.Tree.UnreadAt(part.Pos)) == 0
	}
	return len(r.Tree.Problems) == 0 && (r.AssumedComplete || !slices.ContainsFunc(r.Tree.Unread, isLocalCause))
}
