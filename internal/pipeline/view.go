package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/modfetch"
	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/initscan"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/verbose"
)

// view is one snapshot under one set of settings.
type view struct {
	session  *Session
	snapshot *repo.Snapshot
	settings settings
	secret   map[string]bool
	ignored  *memo.Map[string, bool]
	// loader reads whole trees. Its summaries serve discovery, so that a file is parsed once.
	loader *module.Loader
	// local reads trees without their remote modules, and so asks no host.
	local *module.Loader
	locks *survey.LockFiles
	// base is set for the head of a change, and changed for both of its sides.
	base    *repo.Snapshot
	changed *changedFiles
	// folders holds the snapshot's discovery, which is done once.
	folders *memo.Lazy[discovery]
	// twin is the discovery of the head, for the base of a change that loses no reads.
	twin *memo.Lazy[discovery]
	// whole, once set, is the layout of the whole snapshot, and stands in for folders.
	whole *discover.Layout
}

type discovery struct {
	*discover.Repository
	err error
}

func (s *Session) view(snapshot *repo.Snapshot, settings settings, changed *changedFiles) view {
	v := view{session: s, snapshot: snapshot, settings: settings, changed: changed, secret: secretVariables(s.config.Env, snapshot.Files())}
	v.ignored, v.folders, v.locks = new(memo.Map[string, bool]), new(memo.Lazy[discovery]), survey.NewLockFiles(snapshot, snapshot.Files())
	v.loader, v.local = v.newLoader(snapshot, s.fetcher), v.newLoader(snapshot, nil)
	v.local.Reuse(v.loader, func(string) bool { return true })
	return v
}

func (v view) newLoader(files fs.FS, fetcher module.Fetcher) *module.Loader {
	return module.NewLoader(module.Config{
		Files: files, Fetcher: fetcher, Sums: v.settings.sums, Env: v.session.config.Env, Secret: v.secret,
		Identify: modfetch.Identify, Forbids: v.settings.forbidsFetch, Ignored: v.isIgnored, Private: v.snapshot.IsPrivate,
	})
}

// isIgnored reports whether git ignores a file. If git cannot tell, the question about the locks fails the run.
func (v view) isIgnored(name string) bool {
	return v.ignored.Get(name, func() bool {
		rules, _ := v.snapshot.Ignored(context.Background(), []string{name})
		return len(rules) > 0
	})
}

// secretVariables names the TF_VAR_ variables that could be secrets.
func secretVariables(env map[string]string, listed []string) map[string]bool {
	variables := maps.Clone(env)
	maps.DeleteFunc(variables, func(name, _ string) bool { return !strings.HasPrefix(name, "TF_VAR_") })
	public, secret := eval.PublicVariables(variables, listed), map[string]bool{}
	for name := range variables {
		secret[name] = !public[name]
	}
	return secret
}

func (v view) reader() survey.Reader {
	return survey.Reader{Files: v.snapshot, LockFiles: v.locks, Platforms: v.settings.PlatformsFor, Policy: v.settings.RootPolicy, Private: v.snapshot.IsPrivate}
}

// inits leaves out those that run in a module with no lock, where a read-only one would fail.
func (v view) inits(ctx context.Context) []initscan.Init {
	folders := sync.OnceValue(func() []discover.Root { return v.everywhere(ctx).Folders() })
	return slices.DeleteFunc(initscan.WritableInits(v.snapshot, v.snapshot.Files()), func(init initscan.Init) bool {
		isLocklessModule := func(folder discover.Root) bool {
			return folder.Path == init.Dir && !folder.HasLock && !folder.IsCertain()
		}
		return init.Dir != "" && slices.ContainsFunc(folders(), isLocklessModule)
	})
}

// read gathers the modules and locks of some folders, and the modules of some libraries.
func (v view) read(ctx context.Context, trees survey.Trees, folders, libraries []discover.Root) (survey.Facts, error) {
	defer verbose.Start(ctx, "read locks and modules")(slog.Int("folders", len(folders)+len(libraries)))
	reader := v.reader()
	facts := survey.Facts{Offline: v.settings.Offline && !v.settings.Installed, Sparse: v.snapshot.IsSparse()}
	var err error
	if reader.Ignored, err = v.ignoredLocks(ctx, folders); err != nil {
		return facts, fmt.Errorf("cannot ask git which locks it ignores: %w", err)
	}
	if reader.LinkedFromAfar, err = v.linkedFromAfar(ctx); err != nil {
		return facts, fmt.Errorf("cannot read the locks that the sparse checkout leaves out: %w", err)
	}
	reader.Trees, reader.HashZip = trees, func(ctx context.Context, zip io.Reader) (provider.Hash, error) {
		sums, err := ziphash.Read(ctx, zip, ziphash.Options{TempDir: v.session.tempDir})
		return sums.H1, err
	}
	facts.Locks = reader.Locks(ctx, folders)
	facts.Libraries = reader.Locks(ctx, libraries)
	return facts, nil
}

// linkedFromAfar follows, in the last commit, the links among the locks that a sparse checkout leaves out.
func (v view) linkedFromAfar(ctx context.Context) (targets []string, err error) {
	locks := slices.DeleteFunc(slices.Clone(v.snapshot.LeftOut()), func(name string) bool { return path.Base(name) != lockfile.Name })
	if len(locks) == 0 {
		return nil, nil
	}
	last, err := v.session.commitAt(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	for _, name := range locks {
		if target, err := treefs.Resolve(last, name); err == nil && target != name {
			targets = append(targets, target)
		}
	}
	return targets, last.Err()
}

func (v view) ignoredLocks(ctx context.Context, roots []discover.Root) (map[string]survey.IgnoreRule, error) {
	var locks []string
	for _, root := range roots {
		locks = append(locks, root.LockPath())
		if root.SeedServes {
			locks = append(locks, root.SeedLock)
		}
	}
	matched, err := v.snapshot.Ignored(ctx, locks)
	ignored := make(map[string]survey.IgnoreRule, len(matched))
	for lock, rule := range matched {
		ignored[lock] = survey.IgnoreRule{
			Pos: syntax.Pos{File: rule.File, Line: rule.Line}, Pattern: rule.Pattern,
			Personal: rule.Personal, Tracked: v.snapshot.Tracked(lock),
		}
	}
	return ignored, err
}

// AllLocks implements choose.Nearby.
func (v view) AllLocks(ctx context.Context) []survey.LockGroup {
	return v.reader().Locks(ctx, v.everywhere(ctx).Roots)
}

// Installed implements choose.Nearby. It looks in the working tree, whatever the snapshot.
func (v view) Installed(dir string, address provider.Address) (versions []provider.Version) {
	s := v.session
	// A root that was never initialised has none.
	entries, _ := fs.ReadDir(s.working, path.Join(dir, cmp.Or(filepath.ToSlash(s.config.Env["TF_DATA_DIR"]), ".terraform"), "providers", address.String()))
	for _, entry := range entries {
		if version, err := provider.ParseVersion(entry.Name()); err == nil {
			versions = append(versions, version)
		}
	}
	return versions
}
