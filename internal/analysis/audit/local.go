package audit

import (
	"context"
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
)

// mayBeLocal reports whether a provider may exist only in terraform.d/plugins. A zh, or a base
// that did without them, shows that it was once published, whatever its registry says now.
func (q Question) mayBeLocal() bool {
	if len(q.Group.LocalPackages(q.Address)) == 0 || q.WasFetched {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(q.Group.Lock.Find(q.Address), q.Base), hasZH)
}

// findUnlisted finds the providers that may be local and that no registry lists.
func (a Auditor) findUnlisted(ctx context.Context, questions []Question) map[provider.Address]bool {
	addresses := map[provider.Address]bool{}
	for _, q := range questions {
		if q.mayBeLocal() {
			addresses[q.Address] = true
		}
	}
	for address, list := range listEach(ctx, addresses, a.Registry.KnownVersions) {
		addresses[address] = list.Err != nil
	}
	return addresses
}

func (r Result) isLocal(q Question) bool { return r.unlisted[q.Address] && q.mayBeLocal() }

// localRelease makes a release of the local packages of a version.
func (q Question) localRelease() Release {
	release := provider.Release{ID: q.Release(), Trust: provider.FromMirror, Packages: map[provider.Platform]provider.Package{}}
	for _, pkg := range q.Group.LocalPackages(q.Address) {
		if pkg.Version == q.Version {
			release.Packages[pkg.Platform] = provider.Package{H1: pkg.H1, Source: provider.Mirrored}
		}
	}
	if len(release.Packages) == 0 {
		return Release{Err: &provider.Error{Kind: provider.NotFound, Host: mirror.PluginDir}}
	}
	return Release{Release: release}
}

// localHashes returns the local packages of a release as if they were locked, so that they are audited too.
func (q Question) localHashes() lockedHashes {
	local := lockedHashes{depth: Added}
	for _, pkg := range q.Group.LocalPackages(q.Address) {
		if pkg.Version == q.Version {
			local.hashes = lockfile.SortedHashes(local.hashes, []provider.Hash{pkg.H1})
			local.wanted = append(local.wanted, pkg.Platform)
		}
	}
	return local
}

func hasZH(entry lockfile.Entry) bool { return slices.ContainsFunc(entry.Hashes, provider.Hash.IsZH) }
