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
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// LocalPackage is a provider's package in a root's PluginDir.
type LocalPackage struct {
	mirror.Package
	Address provider.Address
	H1      provider.Hash
	// ShippedBy is the line that names the remote package in which it lies. It is zero for one of the repository.
	ShippedBy syntax.Pos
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

// AlteredPackages returns a provider's packages, for some platforms, that do not reach the engine as they are.
// Terragrunt adds a manifest to each folder that it copies.
func (r Root) AlteredPackages(address provider.Address, platforms []provider.Platform) []LocalPackage {
	return slices.DeleteFunc(slices.Clone(r.LocalPackages), func(pkg LocalPackage) bool {
		isCopied := r.Kind == discover.Terragrunt && pkg.Unpacked && pkg.ShippedBy.IsZero()
		return !isCopied || pkg.Address != address || !slices.Contains(platforms, pkg.Platform)
	})
}

// readLocalPackages looks in each folder whose files reach the folder in which the engine runs.
// It also looks for a provider that is only locked, since the state may need it.
func (r Reader) readLocalPackages(ctx context.Context, root *Root, lock Lock) {
	addresses := root.MayNeed(lock)
	for _, entry := range lock.Entries {
		if !slices.Contains(addresses, entry.Address) {
			addresses = append(addresses, entry.Address)
		}
	}
	dirs := append([]string{root.Path}, root.Module.Shared...)
	if template := root.Module.Template; template != nil && template.Dir != "" {
		dirs = append(dirs, template.Dir)
	}
	if source := root.Module.Source; source != nil && source.Dir != "" {
		dirs = append(dirs, source.Dir)
	}
	for _, dir := range dirs {
		top := path.Join(dir, mirror.PluginDir)
		root.PluginPaths = append(root.PluginPaths, top)
		if _, err := fs.Lstat(r.Files, path.Dir(top)); err != nil {
			continue
		}
		for _, address := range addresses {
			if err := r.readLocalProvider(ctx, root, top, address); err != nil {
				root.Unchecked = append(root.Unchecked, syntax.Problem{
					Pos: root.Tree.Anchor, Message: fmt.Sprintf("the packages of %s in %s were not read: %v", address.Short(), mirror.PluginDir, syntax.Cause(err)),
					Hint: "init takes them in place of the registry's; make them readable, or remove them",
				})
			}
		}
	}
	root.addShippedPackages(addresses)
}

// addShippedPackages takes the packages that come with a unit's remote source. Each is reported on the line that names the source.
func (r *Root) addShippedPackages(addresses []provider.Address) {
	r.Unchecked = append(r.Unchecked, r.Tree.UnreadPlugins...)
	for _, plugin := range r.Tree.Plugins {
		pkg := mirror.Package{Version: plugin.Version, Platform: plugin.Platform, Path: plugin.Path, Unpacked: !strings.EqualFold(path.Ext(plugin.Path), ".zip")}
		// The repository's own package is copied over it. If the two are merged, no locked hash matches but a false one.
		isReplaced := slices.ContainsFunc(r.LocalPackages, func(own LocalPackage) bool {
			return own.ShippedBy.IsZero() && strings.HasSuffix(pkg.Path, own.Path[max(0, strings.LastIndex(own.Path, mirror.PluginDir)):])
		})
		if slices.Contains(addresses, plugin.Address) && !isReplaced {
			r.LocalPackages = append(r.LocalPackages, LocalPackage{Package: pkg, Address: plugin.Address, H1: plugin.H1, ShippedBy: plugin.Pos})
		}
	}
}

// MayNeed lists the providers that a root needs. What could not be read may need any locked one.
func (r Root) MayNeed(lock Lock) (addresses []provider.Address) {
	for _, need := range r.Needs() {
		addresses = append(addresses, need.Address)
	}
	for _, entry := range lock.Entries {
		if !r.Complete() && !slices.Contains(addresses, entry.Address) {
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
			root.LocalPackages = append(root.LocalPackages, LocalPackage{Package: pkg, Address: address, H1: h1})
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
