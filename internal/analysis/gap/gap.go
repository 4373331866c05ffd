// Package gap says what a run could not read or verify. Whether a run is complete, whether a second
// one could help and whether its base was read are all questions to its List. The policy plays no
// part: a silenced finding is no less unknown.
package gap

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Kind says what is unknown.
type Kind int

// The kinds of gap.
const (
	// UnreadSource: a module of a root could not be found or fetched.
	UnreadSource Kind = iota + 1
	// UnreadText: another part of a root, such as a hook, is known only once it has run.
	UnreadText
	// UncheckedFile: a root's lock or local package was not checked.
	UncheckedFile
	// ForbiddenModule: the policy keeps a module from being fetched.
	ForbiddenModule
	InvalidConfig
	InvalidLock
	// Provider: a host gave no answer about a provider.
	Provider
	// RefusedProvider: the policy or the registry's answer keeps a provider from being verified.
	RefusedProvider
	Signer
	// Date: a release's age is unknown, and the result depends on it. With MootDate, it does not.
	Date
	MootDate
	NewestProvider
	NewestModule
	// Package: a module's package could not be held against the sum file.
	Package
	// Installed: a root's installed modules could not be, and with NotInitialised there are none.
	Installed
	NotInitialised
	// Lockless: a changed root has no lock to tell its versions.
	Lockless
	// LeftOut: a sparse checkout leaves out a file that the change edits.
	LeftOut
	// NoBase: a base was asked for and could not be read.
	NoBase
	CutShort
	// Other is any gap that only its Cause describes.
	Other
)

// Remedy says what could close a gap.
type Remedy int

// The remedies.
const (
	// ByUser: a token, a setting or an edit.
	ByUser Remedy = iota
	// Retry: a second run.
	Retry
	// NoHost: nothing that a host could answer, as when the run is offline.
	NoHost
)

// Gap is one thing that could not be read or verified.
type Gap struct {
	Kind    Kind
	Folders []string
	Pos     syntax.Pos
	// Subject names what is unknown. A report counts each subject of a kind once.
	Subject string
	// Release is set for a gap about a provider. It may have no version.
	Release provider.ReleaseID
	// Host is the one that failed. For an unread part it is the cause that many such parts may share, if there is one.
	Host        string
	Cause, Hint string
	Remedy      Remedy
	// Identity tells whether the other side of a change has the same gap. It is never shown, since it may hold a secret.
	Identity []string
	// LeftAlone says that the change and the user's request leave the provider alone.
	LeftAlone bool
	AtBase    bool
	// InModule says that the folder of an unread part is no root.
	InModule bool
	// IsRemote says that an unread part is a module which its host could have given.
	IsRemote bool
}

// OfRun returns a gap of the run as a whole.
func OfRun(kind Kind, remedy Remedy, cause string) Gap {
	return Gap{Kind: kind, Remedy: remedy, Cause: cause}
}

// IsUnread reports whether the gap may hide what a root requires.
func (g Gap) IsUnread() bool { return UnreadSource <= g.Kind && g.Kind <= ForbiddenModule }

// AwaitsNetwork reports whether the gap of an offline run is one that a host could close.
func (g Gap) AwaitsNetwork() bool { return g.Remedy == NoHost && (g.IsRemote || !g.IsUnread()) }

// List is all the gaps of a run.
type List []Gap

// Complete reports whether everything that the result rests on was read and verified.
func (l List) Complete() bool { return len(l) == 0 }

// Has reports whether there is a gap of a kind.
func (l List) Has(kind Kind) bool {
	return slices.ContainsFunc(l, func(g Gap) bool { return g.Kind == kind })
}

// MayPass reports whether a second run could close one of the gaps.
func (l List) MayPass() bool {
	return slices.ContainsFunc(l, func(g Gap) bool { return g.Remedy == Retry })
}

// In returns the gaps of some folders.
func (l List) In(dirs []string) List {
	isAmong := func(dir string) bool { return slices.Contains(dirs, dir) }
	return slices.DeleteFunc(slices.Clone(l), func(g Gap) bool { return !slices.ContainsFunc(g.Folders, isAmong) })
}
