package survey

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// LocalPackage is a provider's package in a root's PluginDir.
type LocalPackage struct {
	mirror.Package
	Address provider.Address
	H1      provider.Hash
}

// LocalPackages returns the packages of a provider that the group's roots hold.
func (g LockGroup) LocalPackages(address provider.Address) (packages []LocalPackage) {
	for _, root := range g.Roots {
		for _, pkg := range root.LocalPackages {
			if pkg.Address == address {
				packages = append(packages, pkg)
			}
		}
	}
	return packages
}

// localHashes returns the local packages of a selected release as if they were locked, so that they are audited too.
func (g LockGroup) localHashes(sel Selection) (local lockedHashes) {
	for _, pkg := range g.LocalPackages(sel.Address) {
		if pkg.Version == sel.Version {
			local.hashes, local.wanted = lockfile.SortedHashes(local.hashes, []provider.Hash{pkg.H1}), append(local.wanted, pkg.Platform)
		}
	}
	local.unchanged = sel.Unchanged
	return local
}

// readLocalPackages looks in each folder whose files reach the folder in which the engine runs.
func (r Reader) readLocalPackages(ctx context.Context, root *Root, lock Lock) {
	dirs := append([]string{root.Path}, root.Module.Shared...)
	if source := root.Module.Source; source != nil && source.Dir != "" {
		dirs = append(dirs, source.Dir)
	}
	if template := root.Module.Template; template != nil && template.Dir != "" {
		dirs = append(dirs, template.Dir)
	}
	for _, dir := range dirs {
		top := path.Join(dir, mirror.PluginDir)
		root.PluginPaths = append(root.PluginPaths, top)
		if _, err := fs.Lstat(r.Files, path.Dir(top)); err != nil {
			continue
		}
		for _, address := range mayNeed(*root, lock) {
			if err := r.readLocalProvider(ctx, root, top, address); err != nil {
				root.addUnread(syntax.Problem{
					Pos: root.Tree.Anchor, Message: fmt.Sprintf("the packages of %s in %s were not read: %v", address.Short(), mirror.PluginDir, syntax.Cause(err)),
					Hint: "init takes them in place of the registry's; make them readable, or remove them",
				})
			}
		}
	}
}

// mayNeed lists the providers that a root needs. What could not be read may need any locked one.
func mayNeed(root Root, lock Lock) (addresses []provider.Address) {
	for _, need := range root.Needs() {
		addresses = append(addresses, need.Address)
	}
	for _, entry := range lock.Entries {
		if !root.Tree.Complete() && !slices.Contains(addresses, entry.Address) {
			addresses = append(addresses, entry.Address)
		}
	}
	return addresses
}

func (r Reader) readLocalProvider(ctx context.Context, root *Root, top string, address provider.Address) error {
	notePath := func(name string) {
		if target, err := treefs.Resolve(r.Files, name); err == nil && !strings.HasPrefix(target, top+"/") {
			root.PluginPaths = append(root.PluginPaths, target)
		}
	}
	notePath(top)
	// Scan meets the same error.
	dirs, _ := mirror.Dirs(r.Files, top, address)
	for _, dir := range dirs {
		notePath(dir)
	}
	packages, err := mirror.Scan(r.Files, top, address)
	for _, pkg := range packages {
		// A failure shows when the package is hashed.
		_ = fs.WalkDir(r.Files, pkg.Path, func(name string, _ fs.DirEntry, err error) error {
			notePath(name)
			return err
		})
		h1, hashErr := r.hashLocal(ctx, pkg)
		if err = cmp.Or(err, hashErr); hashErr == nil {
			root.LocalPackages = append(root.LocalPackages, LocalPackage{pkg, address, h1})
		}
	}
	return err
}

func (r Reader) hashLocal(ctx context.Context, pkg mirror.Package) (provider.Hash, error) {
	switch {
	case r.HashZip == nil:
		return "", nil
	case pkg.Unpacked:
		return mirror.HashUnpacked(ctx, r.Files, pkg.Path)
	}
	file, err := mirror.Open(r.Files, pkg.Path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return r.HashZip(ctx, file)
}

func versionsOf(packages []LocalPackage) (list VersionList) {
	for _, pkg := range packages {
		list.Listings = append(list.Listings, provider.Listing{Version: pkg.Version})
	}
	slices.SortFunc(list.Listings, func(a, b provider.Listing) int { return a.Version.Compare(b.Version) })
	list.Listings = slices.CompactFunc(list.Listings, func(a, b provider.Listing) bool { return a.Version == b.Version })
	return list
}

// findLocalReleases finds the providers that exist only in PluginDir: no registry lists them, and no
// entry has a zh. A zh shows that the provider was once published, whatever its registry says now.
func (r Resolver) findLocalReleases(ctx context.Context, groups []LockGroup) {
	mayBeLocal := func(group LockGroup, sel Selection) bool {
		return len(group.LocalPackages(sel.Address)) > 0 && !slices.ContainsFunc(slices.Concat(group.LockInEffect().Find(sel.Address), sel.Base), hasZH)
	}
	listed := versionLists(ctx, groups, r.Registry.KnownVersions, mayBeLocal)
	eachSelection(groups, func(group LockGroup, sel *Selection) {
		if sel.Origin == Undecided || !mayBeLocal(group, *sel) || listed[sel.Address].Err == nil {
			return
		}
		release := provider.Release{ID: sel.Release(), Trust: provider.FromMirror, Packages: map[provider.Platform]provider.Package{}}
		for _, pkg := range group.LocalPackages(sel.Address) {
			if pkg.Version == sel.Version {
				release.Packages[pkg.Platform] = provider.Package{H1: pkg.H1, Source: provider.Mirrored}
			}
		}
		if sel.Local = (&Release{Release: release}); len(release.Packages) == 0 {
			sel.Local = &Release{Err: &provider.Error{Kind: provider.NotFound, Host: mirror.PluginDir}}
		}
	})
}

func hasZH(entry lockfile.Entry) bool { return slices.ContainsFunc(entry.Hashes, provider.Hash.IsZH) }
