package survey

import (
	"path"
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// LockKind says where the lock that applies to some folders comes from.
type LockKind int

// The kinds of lock.
const (
	// Absent: there is none. The path is where a new one would go.
	Absent LockKind = iota
	// Committed: it lies in the repository, in the folder itself or where a link or a wrapper takes it from.
	Committed
	// Stray: it lies in the repository, and nothing is there that an engine could use it for.
	Stray
	// Shipped: it lies in a remote package. The path is that of the file which names the package.
	Shipped
	// LeftOut: it cannot be checked, as when a sparse checkout leaves it out. It is then unreadable, but not invalid.
	LeftOut
)

// Lock is the lock that the engine is given.
type Lock struct {
	// Path is link-free, unless the link cannot be followed.
	Path    string
	Kind    LockKind
	Content []byte
	// File is empty for an absent lock, and has a problem for an unreadable one.
	lockfile.File
	// UsedElsewhere says that a folder which is not checked may use the lock too.
	UsedElsewhere bool
	// ReadOnly is why fix may not write or create it, or nil if it may.
	ReadOnly *Hold
	// linksTo is the path that a link leads to, if nothing is there.
	linksTo string
}

// Hold is why something stays as it is.
type Hold struct {
	// Pos is the line that holds it back, if there is one.
	Pos    syntax.Pos
	Reason string
	// Refuses is the version of a provider that the line's constraint turns away, if that is the reason.
	Refuses provider.Version
	// Unanswered says that a host failed, so that another run may succeed.
	Unanswered bool
}

// Exists reports whether there is a lock.
func (l Lock) Exists() bool { return l.Kind != Absent }

// IsUnclear reports whether the lock's entries are not known: it is unreadable, or has a merge conflict.
func (l Lock) IsUnclear() bool {
	return !l.Readable() || slices.ContainsFunc(l.Entries, func(e lockfile.Entry) bool { return e.Conflicted })
}

// InvalidHold says why a lock that has a problem stays as it is.
func (l Lock) InvalidHold() *Hold {
	return &Hold{Pos: l.At(l.Problems[0].Line), Reason: "its lock is invalid; repair that first"}
}

// serves reports whether the lock is valid, and has an entry that fits each need.
func (l Lock) serves(needs []Need) bool {
	return len(l.Problems) == 0 && !slices.ContainsFunc(needs, func(need Need) bool {
		_, fits := fitting(l.Find(need.Address), need.Constraints)
		return !fits
	})
}

// At returns the position of a line of the lock.
func (l Lock) At(line int) syntax.Pos { return syntax.Pos{File: l.Path, Line: line} }

// VersionOf returns the highest version that the lock has for a provider, on either public registry. It may be zero.
func (l Lock) VersionOf(address provider.Address) provider.Version {
	for _, entry := range slices.Backward(l.Entries) {
		if entry.Address.HasName(address.AnyPublic()) {
			return entry.Version
		}
	}
	return provider.Version{}
}

// LockPath returns the path of the lock in a folder. A root may use another: see LockGroup.Lock.
func LockPath(dir string) string { return path.Join(dir, lockfile.Name) }
