// Package modfetch downloads remote modules as init would, from registries, git repositories and
// archives. It caches only their sums and skeletons, and executes nothing.
package modfetch

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Registry speaks the module registry protocol.
type Registry interface {
	ModuleVersions(ctx context.Context, engine provider.Engine, pkg tfaddr.ModulePackage) ([]string, error)
	ModuleLocation(ctx context.Context, engine provider.Engine, pkg tfaddr.ModulePackage, version string) (registry.Location, error)
	Resolve(engine provider.Engine, host svchost.Hostname, alias provider.Alias) svchost.Hostname
}

// Config sets up a Fetcher. Offline, it makes no request.
type Config struct {
	Registry Registry
	Web      *httpclient.Client
	Cache    *cache.Store
	// Env is the environment from which git takes what it needs.
	Env map[string]string
	// Auth is sent to git repositories on its host, also those spelt as SSH.
	Auth    git.Auth
	Offline bool
	// AllowLocal lets a call name a git repository on this machine's disk. The action does not.
	AllowLocal bool
	// Installed is the working tree, in whose roots init may have installed modules. It may be nil.
	Installed fs.FS
	// TempDir is where downloads are put for a moment; the system's folder if empty.
	TempDir string
}

// Fetcher implements module.Fetcher for one run: it makes no request twice, even after a failure.
type Fetcher struct {
	config Config
	git    memo.Results[*git.Program, error]
	// slots bounds the downloads in flight, and with them the temporary files.
	slots chan struct{}
	// listings bounds the runs of git ls-remote. It is separate because a download that holds a slot may need one.
	listings chan struct{}

	answers         memo.Map[module.FetchRequest, *answer]
	packages        memo.Results[*bundle, error]
	versions        memo.Results[[]string, error]
	selections      memo.Results[*version.Version, error]
	refs            memo.Results[map[string]git.ObjectID, error]
	defaultBranches memo.Results[string, error]
	reached         memo.Results[struct{}, error]
	hosts           memo.Results[struct{}, error]
	queues          memo.Map[repositoryKey, *commitQueue]
	deadHosts       sync.Map
	manifests       memo.Results[[]installedModule, error]
}

const maxDownloads = 8

// New returns a Fetcher. It needs no closing: each download is deleted as soon as it is read.
func New(config Config) *Fetcher {
	return &Fetcher{
		config:   config,
		slots:    make(chan struct{}, maxDownloads),
		listings: make(chan struct{}, maxDownloads),
	}
}

// Fetch implements module.Fetcher. What cannot be downloaded is taken from the root's installed modules, if they have it.
func (f *Fetcher) Fetch(ctx context.Context, request module.FetchRequest) (module.Package, error) {
	anyRoot := request
	anyRoot.RootDir = ""
	found := f.answers.Get(anyRoot, func() *answer { return f.answer(ctx, anyRoot) })
	if found.err == nil {
		return found.pkg, nil
	}
	failure := asFetchError(found.err)
	failure.Lock = found.pkg.Lock
	if found.tryInstalled && ctx.Err() == nil {
		if pkg, ok := f.installed(ctx, found.call, request.RootDir); ok {
			pkg.Lock = failure.Lock
			// The package has been read, so the outage matters only if it kept a sum from being made.
			pkg.Lock.Outage = pkg.Lock.Outage && pkg.Lock.NoSum != ""
			return pkg, nil
		}
	}
	return module.Package{}, failure
}

func (f getter) bundle(ctx context.Context, c call) (*bundle, error) {
	switch origin := c.origin.(type) {
	case registryOrigin:
		return f.fromRegistry(ctx, origin, c.versions, c.engine)
	case gitOrigin:
		return f.fromCalledGit(ctx, origin)
	case httpOrigin:
		return f.fromHTTP(ctx, origin)
	}
	return nil, unsupported(c.origin)
}

// fromCalledGit is fromGit for a repository that a call names. A host that names a commit is
// taken to name one that a clone has, which saves a request for each module of a public registry.
func (f getter) fromCalledGit(ctx context.Context, g gitOrigin) (*bundle, error) {
	if err := f.admit(g); err != nil {
		return nil, err
	}
	if !g.shallow() {
		if err := f.checkReached(ctx, g); err != nil {
			return nil, err
		}
	}
	return f.fromGit(ctx, g)
}

// admit refuses a repository that a call may not name.
func (f *Fetcher) admit(g gitOrigin) error {
	if g.local && !f.config.AllowLocal {
		return neverFetched("it names a git repository on this machine's disk, which is not read here", "use a relative path or an https URL")
	}
	return nil
}

// withDownloadDir runs work in a temporary folder of its own, when a slot is free.
func (f *Fetcher) withDownloadDir(ctx context.Context, work func(dir string) error) error {
	select {
	case f.slots <- struct{}{}:
		defer func() { <-f.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return f.inTempDir(work)
}

func (f *Fetcher) inTempDir(work func(dir string) error) error {
	dir, err := os.MkdirTemp(f.config.TempDir, "lock-guard-module-")
	if err != nil {
		return unread(fmt.Sprintf("cannot make a temporary folder: %v", err), "set TMPDIR to a writable folder")
	}
	defer os.RemoveAll(dir)
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	return work(dir)
}
