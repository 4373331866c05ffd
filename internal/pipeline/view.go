package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/modfetch"
	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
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
	// changed is nil unless only what some files can affect is to be checked.
	changed *changedFiles
	// listsOnly says that no tree will be read, so that discovery fetches no remote stack.
	listsOnly bool
}

func (s *Session) view(snapshot *repo.Snapshot, settings settings) view {
	v := view{session: s, snapshot: snapshot, settings: settings, secret: secretVariables(s.config.Env, snapshot.Files())}
	v.ignored, v.locks = new(memo.Map[string, bool]), survey.NewLockFiles(snapshot, snapshot.Files())
	v.loader, v.local = v.newLoader(snapshot, s.fetcher), v.newLoader(snapshot, nil)
	v.local.Reuse(v.loader, func(string) bool { return true })
	return v
}

func (v view) newLoader(files fs.FS, fetcher module.Fetcher) *module.Loader {
	return module.NewLoader(module.Config{
		Files: files, Fetcher: fetcher, Sums: v.settings.sums, Env: v.session.config.Env, Secret: v.secret,
		Identify: modfetch.Identify, Forbids: v.settings.Policy.ForbidsModule, Ignored: v.isIgnored, Private: v.snapshot.IsPrivate,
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

// Layout finds the selected roots of the working tree or, given a base, those
// of them that the change since can affect. It asks no host.
func (s *Session) Layout(ctx context.Context, base *repo.Snapshot) (discover.Layout, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	settings, err := s.settingsOf(s.working)
	if err != nil {
		return discover.Layout{}, err
	}
	v := s.view(s.working, settings)
	v.listsOnly = true
	found, err := v.selectFolders(ctx, base)
	return found.checked.Explained(ctx, v.loader), cmp.Or(err, found.baseErr, context.Cause(ctx))
}

// layout finds the selected folders, and those that load the selected files.
func (v view) layout(ctx context.Context, formerRoots map[string]bool) (discover.Layout, error) {
	selected := v.session.scope
	var layout discover.Layout
	if len(selected.folders) > 0 {
		var err error
		if layout, err = v.find(ctx, selected.folders, selected.implied, formerRoots); err != nil {
			return layout, v.explain(err)
		}
	}
	if len(selected.files) == 0 {
		return layout, nil
	}
	files := v.index(selected.files)
	files.everything = files.everything || files.files[sumfile.Name]
	v.changed = &files
	all, err := v.find(ctx, []string{"."}, true, formerRoots)
	if isNoMatch(err) {
		return layout, nil
	} else if err != nil {
		return layout, err
	}
	if err := v.markSelectedIgnores(ctx, files, all); err != nil {
		return layout, err
	}
	loading, _ := v.split(ctx, all, files)
	return merge(layout, loading), nil
}

// markSelectedIgnores marks what the named ignore files bear on: the locks that they
// ignore, and those that they ignored in the last commit, as a pre-commit hook needs.
func (v view) markSelectedIgnores(ctx context.Context, files changedFiles, all discover.Layout) error {
	if !slices.ContainsFunc(v.session.scope.files, func(name string) bool { return path.Base(name) == ".gitignore" }) {
		return nil
	}
	if last, err := v.session.commitAt(ctx, "HEAD"); err == nil {
		if err := v.markIgnoreChanges(ctx, files, all, last); err != nil {
			return err
		}
	}
	return v.markIgnoreChanges(ctx, files, all, nil)
}

// everywhere finds the folders of the whole snapshot, whatever the run's paths and globs.
func (v view) everywhere(ctx context.Context) discover.Layout {
	v.settings.Globs = nil
	// It fails only if there are none, or the run is cut short.
	layout, _ := v.find(ctx, []string{"."}, true, nil)
	return layout
}

func merge(first, second discover.Layout) discover.Layout {
	return discover.Layout{
		Roots:  union(first.Roots, second.Roots, func(r discover.Root) string { return r.Path }),
		Others: union(first.Others, second.Others, func(f discover.Folder) string { return f.Path }),
		Notes:  first.Notes,
	}
}

// union returns the items of both lists by path; of two with one path, the first list's.
func union[T any](first, second []T, pathOf func(T) string) []T {
	all := slices.Concat(first, second)
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(pathOf(a), pathOf(b)) })
	return slices.CompactFunc(all, func(a, b T) bool { return pathOf(a) == pathOf(b) })
}

func (v view) find(ctx context.Context, paths []string, implied bool, formerRoots map[string]bool) (discover.Layout, error) {
	request := discover.Request{
		Files: v.snapshot.Files(), Paths: paths, PathsImplied: implied, Globs: v.settings.Globs, GlobBase: ".",
		Policy: v.settings.FolderPolicy, Env: v.session.config.Env, FormerRoots: formerRoots,
		LeftOut: v.snapshot.LeftOut(), Ignored: v.isIgnored, ReadLock: v.locks.Content,
	}
	if c := v.changed; c != nil && !c.everything {
		request.Unchanged = func(dir string) bool { return !c.touches(dir) }
	}
	if v.settings.Given("globs") {
		request.GlobBase = v.session.scope.base
	}
	if !v.listsOnly {
		request.FetchStack = func(dir string, source module.RemoteSource) (module.Package, bool) {
			return v.loader.Package(ctx, dir, source)
		}
	}
	end := verbose.Start(ctx, "discover")
	layout, err := discover.Find(ctx, v.snapshot, v.loader, request)
	end(slog.Int("roots", len(layout.Roots)), slog.Int("other_folders", len(layout.Others)))
	return layout, err
}

// explain adds the next step to the news that nothing matches.
func (v view) explain(err error) error {
	var noMatch *discover.NoMatchError
	switch {
	case !errors.As(err, &noMatch):
		return err
	case noMatch.Total > 0:
		return usagef("%w; the repository has configuration in %d folders, such as %s", err, noMatch.Total, noMatch.Example)
	}
	return usagef("%w; %s holds no Terraform or OpenTofu configuration (in CI, is the actions/checkout step missing?)", err, v.session.repo.Top())
}

func (v view) reader() survey.Reader {
	return survey.Reader{Files: v.snapshot, LockFiles: v.locks, Platforms: v.settings.PlatformsFor, Policy: v.settings.RootPolicy, Private: v.snapshot.IsPrivate}
}

// read gathers all facts about the checked folders, and only the locks of the unaffected roots.
func (v view) read(ctx context.Context, checked discover.Layout, unaffected []discover.Root) (survey.Facts, error) {
	defer verbose.Start(ctx, "read locks and modules")(slog.Int("roots", len(checked.Roots)), slog.Int("unaffected_roots", len(unaffected)))
	reader := v.reader()
	facts := survey.Facts{Folders: checked.Others, Unaffected: reader.Locks(ctx, discover.Layout{Roots: unaffected}), Sums: v.session.sumsOf(v.snapshot)}
	facts.Offline = v.settings.Offline && !v.settings.Installed
	var err error
	if reader.Ignored, err = v.ignoredLocks(ctx, checked.Roots); err != nil {
		return facts, fmt.Errorf("cannot ask git which locks it ignores: %w", err)
	}
	if reader.LinkedFromAfar, err = v.linkedFromAfar(ctx); err != nil {
		return facts, fmt.Errorf("cannot read the locks that the sparse checkout leaves out: %w", err)
	}
	reader.Trees, reader.HashZip = v.loader, func(ctx context.Context, zip io.Reader) (provider.Hash, error) {
		sums, err := ziphash.Read(ctx, zip, ziphash.Options{TempDir: v.session.tempDir})
		return sums.H1, err
	}
	facts.Locks = reader.Locks(ctx, checked.Explained(ctx, v.loader))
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

func (v view) resolver(ctx context.Context) survey.Resolver {
	policy := v.settings.Policy
	resolver := survey.Resolver{
		Registry: v.session.registry, Verify: v.settings.Verify, SkipNewHashes: true,
		Select: v.settings.Select, HashesOnly: v.settings.HashesOnly, Now: policy.Today, Waives: policy.Waives, Installed: v.session.installed,
		AllLocks: func() []survey.LockGroup { return v.reader().Locks(ctx, v.everywhere(ctx)) },
		Forbids: func(group survey.LockGroup, id provider.ReleaseID) bool {
			return policy.ForbidsProvider(group.Dirs, id)
		},
	}
	if policy.Reports(rules.YoungRelease, nil, provider.ReleaseID{}) {
		resolver.MinimumAge = policy.MinimumAge
	}
	return resolver
}

// installed lists the versions of a provider that init has installed in a root of the working tree.
func (s *Session) installed(dir string, address provider.Address) (versions []provider.Version) {
	// A root that was never initialised has none.
	entries, _ := fs.ReadDir(s.working, path.Join(dir, cmp.Or(filepath.ToSlash(s.config.Env["TF_DATA_DIR"]), ".terraform"), "providers", address.String()))
	for _, entry := range entries {
		if version, err := provider.ParseVersion(entry.Name()); err == nil {
			versions = append(versions, version)
		}
	}
	return versions
}
