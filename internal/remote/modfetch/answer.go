package modfetch

import (
	"cmp"
	"context"
	"strings"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/tf/module"
)

// refKindsKind holds whether a git ref was last found to be a tag, a branch or a commit.
const refKindsKind cache.Kind = "module-ref-kind-1"

// answer is what the hosts and the cache give for a call, whichever root makes it.
type answer struct {
	call call
	// pkg has its Lock even if there is an error.
	pkg module.Package
	err error
	// tryInstalled says that the call is valid, but its package could not be had.
	tryInstalled bool
}

func (f *Fetcher) answer(ctx context.Context, request module.FetchRequest) *answer {
	c, err := f.resolveCall(request.Source, request.Engine)
	if err != nil {
		return &answer{err: err}
	}
	if c.doubt != nil {
		return &answer{call: c, err: c.doubt, tryInstalled: true}
	}
	// A glob may match files too, whose names the cache does not keep.
	needsNames := isGlob(c.subdir) && !c.literalSubdir && !f.config.Offline
	get := getter{Fetcher: f, whole: request.Whole || needsNames}
	if request.Sums {
		get.purpose = forSum
	}
	lock := get.lockOf(ctx, c)
	if lock.Key.IsZero() && lock.Ref != module.RefRange {
		get.purpose = forRequirements
	}
	found, err := get.bundle(ctx, c)
	if get.purpose == forSum {
		found, err = f.addSum(ctx, &lock, c, found, err)
	}
	a := &answer{call: c, err: err, tryInstalled: err != nil && !asFetchError(err).Invalid}
	if err == nil {
		a.pkg, a.err = found.named(c, lock.Key.Version).pickFor(c)
	}
	if a.err != nil {
		lock.Outage = lock.Outage || asFetchError(a.err).Lock.Outage
	}
	a.pkg.Lock = lock
	return a
}

// addSum notes the outcome of a fetch for a sum. If that failed, it returns what the cache has for the requirements.
func (f *Fetcher) addSum(ctx context.Context, lock *module.Lock, c call, found *bundle, err error) (*bundle, error) {
	if err == nil && found.sum.Sum != "" {
		lock.Content, lock.Stale = found.sum, f.config.Offline
		return found, nil
	}
	cause := err
	if err == nil {
		cause = found.noSum
	} else if cached, miss := (getter{Fetcher: f, purpose: afterFailure}).bundle(ctx, c); miss == nil {
		found, err = cached, nil
	}
	failure := asFetchError(cause)
	lock.NoSum, lock.Outage = failure.Cause, failure.Lock.Outage
	return found, err
}

// lockOf finds a call's kind of ref and its key. It makes only requests that fetching the call makes too.
func (f getter) lockOf(ctx context.Context, c call) module.Lock {
	ref, version := module.RefUnknown, ""
	switch o := c.origin.(type) {
	case registryOrigin:
		if ref = module.RefRange; c.versions.exact != nil {
			ref, version = module.RefExact, c.versions.exact.String()
		}
		if selected, err := f.selectVersion(ctx, o, c.versions, c.engine); err == nil {
			version = selected.String()
		}
	case gitOrigin:
		ref = f.refKind(ctx, o)
	}
	return c.lock(ref, version)
}

// lock is newLock with the keys as they may be shown.
func (c call) lock(ref module.RefKind, version string) module.Lock {
	lock := newLock(c.origin, ref, version)
	if c.masked {
		lock.Key, lock.TagKey = lock.Key.Masked(), lock.TagKey.Masked()
	}
	return lock
}

// named returns the bundle under the name that a call gives it. One package may have many, not all of which may be shown.
func (b bundle) named(c call, version string) *bundle {
	b.id = c.name()
	switch o := c.origin.(type) {
	case registryOrigin:
		b.id, b.version = b.id+" "+version, version
	case httpOrigin:
		if o.url.RawQuery != "" || o.url.User != nil {
			b.id += " (content " + b.Digest + ")"
		}
	}
	return &b
}

// newLock returns a package's Lock without a sum. The ref counts for a registry or git, and the version for a registry.
func newLock(o origin, ref module.RefKind, version string) module.Lock {
	switch o := o.(type) {
	case registryOrigin:
		return module.Lock{Ref: ref, Key: o.sumKey(version)}
	case httpOrigin:
		return module.Lock{Ref: module.RefArchive, Key: o.sumKey()}
	case gitOrigin:
		switch ref {
		case module.RefNone:
			return module.Lock{Ref: ref}
		case module.RefBranch:
			return module.Lock{Ref: ref, TagKey: o.sumKey()}
		}
		return module.Lock{Ref: ref, Key: o.sumKey()}
	}
	return module.Lock{}
}

// refKind asks the repository what a ref is. Offline, it gives the last answer.
func (f getter) refKind(ctx context.Context, g gitOrigin) module.RefKind {
	switch kind := g.kindAmong(nil); {
	case kind != module.RefUnknown || f.admit(g) != nil:
		return kind
	case f.isKnownShortID(g):
		return module.RefCommit
	case f.config.Offline:
		last, _ := cache.Get[module.RefKind](f.config.Cache, refKindsKind, g.key())
		return cmp.Or(last, module.RefUnknown)
	}
	refs, err := f.listRefs(ctx, g)
	if err != nil {
		return module.RefUnknown
	}
	kind := g.kindAmong(refs)
	if kind != module.RefUnknown {
		cache.Put(f.config.Cache, refKindsKind, g.key(), kind)
	}
	return kind
}

// kindAmong says what the ref is, given the repository's references, or nil if they are not known.
// A revision such as main~1 is of the kind of the one that it starts from.
func (g gitOrigin) kindAmong(refs map[string]git.ObjectID) module.RefKind {
	if g.ref == "" {
		return module.RefNone
	}
	g.ref = ancestor.Split(g.ref, 2)[0]
	if _, err := git.ParseObjectID(g.ref); err == nil {
		return module.RefCommit
	}
	switch name, _, found := g.lookUp(refs); {
	case strings.HasPrefix(name, tagPrefix):
		return module.RefTag
	case found || g.ref == "HEAD":
		return module.RefBranch
	case refs != nil && shortCommit.MatchString(g.ref):
		return module.RefCommit
	}
	return module.RefUnknown
}
