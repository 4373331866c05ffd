package module

import (
	"cmp"
	"fmt"
	"path"

	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Plugin is a provider's package, zipped or unpacked, that a remote source or template brings into the
// folder in which the engine runs. Init takes it in place of the registry's.
type Plugin struct {
	Address  provider.Address
	Version  provider.Version
	Platform provider.Platform
	H1       provider.Hash
	// Path is within the remote package.
	Path string
	// Pos is the line of the repository that names the remote package.
	Pos syntax.Pos
}

// PluginNote is a Plugin as a Fetcher finds it, and a cache stores it.
type PluginNote struct {
	Address  provider.Address
	Version  string
	Platform provider.Platform
	H1       provider.Hash
	Path     string
}

// addPlugins lists the provider packages of a remote folder that a wrapper copies to where the engine runs.
func (built *assembly) addPlugins(at location, pos syntax.Pos) {
	note := at.sourceTree.notes[at.dir]
	cause := note.UnreadPlugins
	for _, found := range note.Plugins {
		version, err := provider.ParseVersion(found.Version)
		if err != nil {
			cause = cmp.Or(cause, err.Error())
			continue
		}
		plugin := Plugin{Address: found.Address, Version: version, Platform: found.Platform, H1: found.H1, Path: found.Path, Pos: pos}
		built.plugins = append(built.plugins, plugin)
	}
	if cause != "" {
		built.unreadPlugins = append(built.unreadPlugins, syntax.Problem{
			Pos:     pos,
			Message: fmt.Sprintf("the provider packages in %s of %s were not read: %s", path.Join(at.dir, mirror.PluginDir), at.sourceTree.id, cause),
			Hint:    "init takes them in place of the registry's; use a version of the package that has none",
		})
	}
}

// addStackPlugins does the same for the folder of a remote stack over which the root is generated.
func (built *assembly) addStackPlugins(at location, stack OuterStack) {
	// A package need not have that folder, and seldom does.
	found := at.sourceTree.resolveFolder(path.Join(at.dir, stack.RootDir))
	if found.err == nil {
		built.addPlugins(location{at.sourceTree, found.path}, stack.Pos)
	}
}
