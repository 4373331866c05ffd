package module

import (
	"cmp"
	"errors"
	"fmt"
	"path"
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
	// That of a foreign source may be masked.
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
	*Target
	// Names are those of the calls that lead to it, its own last. A wrapper's source has none.
	Names []string
	// Pos is the repository's line through which the package comes in.
	Pos syntax.Pos
	// InRepository says that the call is written in the repository, and not inside a remote package.
	InRepository bool
	// isLender says that other calls borrow folders of the package.
	isLender bool

	// CallPos is the line of the call's own version, or else of its source. Unless
	// InRepository, its file is one of the calling package.
	CallPos syntax.Pos
	// CallDir is the folder that lists the call's file, or a link to it. It is set
	// only for a module block in the repository that no wrapper generates.
	CallDir string
	// Claim is the version that a comment gives for a commit, as in ?ref=COMMIT" # v1.2.3. It is set only if InRepository.
	Claim string
	// caller is the module of the repository whose module block makes the call, or nil.
	caller *module
}

// Target is what a call asks for, and what came of that. Like calls share one, so never change it.
type Target struct {
	Origin
	Lock
	// Constraint is the version that the call asks a registry for.
	Constraint string
	// Engine is that of the calling root.
	Engine provider.Engine
	// Unread says that the package could not be read, and Forbidden that Config.Forbids refused it.
	Unread, Forbidden bool
	*called
}

// Name returns the call's own name. It is empty for a wrapper's source.
func (r Remote) Name() string {
	if len(r.Names) == 0 {
		return ""
	}
	return r.Names[len(r.Names)-1]
}

// AtVersion returns the call with another Version.
func (r Remote) AtVersion(version string) Remote {
	target := *r.Target
	target.Version, r.Target = version, &target
	return r
}

// called is what the calls of one source share. It may hold credentials: as a pointer, it stays out of anything that prints a Remote.
type called struct {
	source RemoteSource
	// unmasked is the origin's true path.
	unmasked string
	// callee is the folder that was read. It is zero if none was.
	callee location
}

// Unmasked returns the Origin with its true path, to compare with what the user has written. Never show it.
func (r Remote) Unmasked() Origin {
	origin := r.Origin
	if r.called != nil {
		origin.Path = cmp.Or(r.unmasked, r.Path)
	}
	return origin
}

// Source returns the call's source for a Fetcher. It may hold credentials: never show it.
func (r Remote) Source() RemoteSource {
	if r.called == nil {
		return RemoteSource{}
	}
	return r.source
}

// Identity says what the call asks for, wherever it stands. It may hold a secret.
func (r Remote) Identity() string { return fmt.Sprintln(r.Source().Text, r.Constraint) }

type originKey struct {
	source RemoteSource
	engine provider.Engine
}

// identify parses each source once, so that the roots that call it share the result's memory.
func (l *Loader) identify(source RemoteSource, engine provider.Engine) Origin {
	if l.config.Identify == nil {
		return Origin{}
	}
	return l.origins.Get(originKey{source, engine}, func() Origin { return l.config.Identify(source, engine) })
}

func (w *walk) remote(p pendingCall, found fetched) Remote {
	own := cmp.Or(p.versionPosition, p.position)
	w.calling[p.position.pkg] = true
	target := Target{
		Origin: found.origin, Lock: found.lock, Constraint: p.source.Version, Engine: w.root.Engine, Unread: found.err != nil, Forbidden: errors.Is(found.err, errForbidden),
		called: w.loader.callees.Of(called{source: p.source, unmasked: found.unmasked.Path, callee: found.location}),
	}
	remote := Remote{Target: w.loader.targets.Of(target), Pos: p.position.pos, InRepository: own.pkg == "", CallPos: own.pos}
	if remote.InRepository && remote.Ref == RefCommit {
		remote.Claim = claimedVersion(p.comment)
	}
	if p.caller != nil {
		remote.Names, remote.Pos = p.names(), p.caller.pos(p.position)
		remote.CallDir = p.caller.folderListing(own)
	}
	if p.caller != nil && p.kind == moduleCall && !p.test && remote.InRepository && p.block.pkg == "" {
		remote.caller = p.caller.module
	}
	return remote
}

// allRemotes returns the calls of the finished walk that name a package.
func (w *walk) allRemotes() []Remote {
	remotes := slices.DeleteFunc(slices.Concat(w.source, w.remotes), func(r Remote) bool { return r.Host == "" })
	for i, remote := range remotes {
		if in := remote.callee.sourceTree; in != nil {
			target := *remote.Target
			target.DotFile, target.Calls = w.dotFiles[in.id], w.calling[in.id]
			remotes[i].Target = w.loader.targets.Of(target)
		}
	}
	return remotes
}

// folderListing returns the repository's folder from which the module takes the file of a position, if there is one.
func (in *instance) folderListing(at position) string {
	for _, files := range [][]file{in.module.files, in.walk.tests} {
		for _, f := range files {
			switch {
			case at.pkg != "" || f.doc.sourceTree.id != "" || f.doc.generated != nil || f.doc.path != at.pos.File:
			case len(f.links) > 0:
				return path.Dir(f.links[0])
			default:
				return path.Dir(f.doc.path)
			}
		}
	}
	return ""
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
