package module

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Origin identifies a remote package, however its source is spelt. It holds no credentials.
type Origin struct {
	// Host is in lower case. It is empty for a source that is no address.
	Host string
	// Path is NAMESPACE/NAME/SYSTEM on a registry, and elsewhere the URL's path without ".git".
	Path     string
	Registry bool
	// Version is a git ref, or a registry module's version. If that module was
	// not read, it is the call's constraint. It may be empty.
	Version string
	// Query is a digest of the other parameters of a URL, which may hold credentials. It is empty if there are none.
	Query string
}

// Remote is one call of a remote package, at any depth of a tree.
type Remote struct {
	Origin
	// Constraint is the version that the call asks a registry for.
	Constraint string
	// Names are those of the calls that lead to it, its own last. A wrapper's source has none.
	Names []string
	// Pos is the repository's line through which the package comes in.
	Pos syntax.Pos
	// Unread says that the package could not be read, and Forbidden that Config.Forbids refused it.
	Unread, Forbidden bool
}

func (p pendingCall) remote(found fetched) Remote {
	remote := Remote{Origin: found.origin, Constraint: p.source.Version, Pos: p.position.pos, Unread: found.err != nil, Forbidden: errors.Is(found.err, errForbidden)}
	if p.caller != nil {
		for _, call := range p.caller.chain() {
			remote.Names = append(remote.Names, call.Name)
		}
		remote.Names, remote.Pos = append(remote.Names, p.name), p.caller.pos(p.position)
	}
	return remote
}

// UnreadAt returns the remote packages that come in through a line and could not be read.
func (t Tree) UnreadAt(pos syntax.Pos) []Remote {
	return slices.DeleteFunc(slices.Clone(t.Remotes), func(r Remote) bool { return !r.Unread || r.Pos != pos })
}

var versionTag = regexp.MustCompile(`^(v\d+|v?\d+\.\d+)`)

// ParsedVersion returns Version if it is one. It is zero for a branch, a commit or a range.
func (o Origin) ParsedVersion() provider.Version {
	if !versionTag.MatchString(o.Version) {
		return provider.Version{}
	}
	// The zero Version comes with the error.
	version, _ := provider.ParseVersion(strings.TrimPrefix(o.Version, "v"))
	return version
}
