package module

import (
	"context"
	"io/fs"

	"github.com/org/lock-guard/internal/tf/provider"
)

// RemoteSource is a module source that is not a local path, as a call spells it.
type RemoteSource struct {
	Text string
	// Version is the call's version constraint; empty if it has none.
	Version string
	// Dialect is that of the tool which installs it.
	Dialect Dialect
	// Alias is the root's, if Text is on its generic host.
	Alias provider.Alias
	// Foreign says that the repository's own files do not spell it out, so that its path may be someone's secret.
	Foreign bool
}

// FetchRequest asks for the module that a call names.
type FetchRequest struct {
	Source RemoteSource
	Engine provider.Engine
	// RootDir is the calling root, in which an earlier init may have installed the module.
	RootDir string
	// Sums asks for the sum of the package as its host serves it now.
	Sums bool
	// Whole says that a skeleton will not do.
	Whole bool
}

// Package is a remote package of modules.
type Package struct {
	// ID names the package's content in messages and holds no credentials.
	// Packages with one ID have the same files.
	ID string
	// Version is the version that was selected for a registry module.
	Version string
	Files   fs.FS
	// Dir is the called module's folder in Files; "." for the top.
	Dir  string
	Lock Lock
	// Skeleton says that Files are those of a cache, as the function Skeleton returns them.
	Skeleton bool
	// Folders has a key for each folder of Files of which there is something to know.
	Folders map[string]FolderNote
}

// FolderNote is what the files of a package do not tell of one of its folders.
type FolderNote struct {
	// Withheld says that the skeleton does not suffice for the folder.
	Withheld bool `json:",omitempty"`
	// DotFile is configuration of the folder that lies in a dot folder, or is a link to a dot file.
	DotFile string `json:",omitempty"`
	// Plugins are the provider packages in the folder's terraform.d/plugins, and UnreadPlugins says why there may be more.
	Plugins       []PluginNote `json:",omitempty"`
	UnreadPlugins string       `json:",omitempty"`
}

// Fetcher gets remote modules. It is called concurrently.
type Fetcher interface {
	// Fetch returns a *FetchError when it cannot give the package.
	Fetch(ctx context.Context, request FetchRequest) (Package, error)
}

// FetchError says why a remote module was not read. It holds no credentials.
type FetchError struct {
	// Invalid says that the engine would refuse the call wherever it ran.
	Invalid bool
	// Blocked says that the cause lies with the run or the host, and names no module.
	Blocked bool
	// Unsupported says that the source is of a kind that is never downloaded.
	Unsupported bool
	Cause       string
	Hint        string
	// Lock is what is known of the package all the same.
	Lock Lock
}

func (e *FetchError) Error() string { return e.Cause }
