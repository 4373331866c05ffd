package pipeline

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/initscan"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/terragrunt"
)

// changedFiles is a set of changed files, indexed to tell which folders it can affect.
type changedFiles struct {
	// everything says that they affect every root, as a workflow or the configuration file does.
	everything bool
	// inits says that a file among them may run init.
	inits bool
	// ignores says that a file among them may change what git ignores.
	ignores bool
	// shared says that a file among them is of a kind that a Terragrunt unit may include or read.
	shared bool
	// edited holds the files, but for those that a change only moves with their folder.
	edited map[string]bool
	// paths holds the files, and the folder of each that an engine or wrapper may read.
	paths map[string]bool
	// files holds the files. One may be a link to a folder, and then bears on all below it.
	files map[string]bool
	// parents holds every folder above the files.
	parents map[string]bool
	// dirs holds the folders that are affected although their own files may not be.
	dirs map[string]bool
}

func (s settings) index(files []string) changedFiles {
	c := changedFiles{paths: map[string]bool{}, files: map[string]bool{}, parents: map[string]bool{}, dirs: map[string]bool{}}
	for _, name := range files {
		c.everything = c.everything || initscan.IsWorkflow(name) || slices.Contains(s.files, name)
		c.inits = c.inits || c.everything || initscan.IsAtlantisConfig(name)
		c.ignores = c.ignores || path.Base(name) == ".gitignore"
		c.shared = c.shared || mayBeShared(path.Base(name))
		c.paths[name], c.files[name] = true, true
		if mayBeRead(path.Base(name)) && !slices.Contains(s.files, name) {
			c.paths[path.Dir(name)] = true
		}
		for dir := range treefs.Upwards(path.Dir(name)) {
			c.parents[dir] = true
		}
	}
	c.edited = maps.Clone(c.files)
	return c
}

// mayBeRead reports whether a file can bear on the requirements or the lock of a module in its folder.
func mayBeRead(name string) bool {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return module.IsConfigFile(name) || module.IsStackFile(name) || slices.ContainsFunc([]string{".hcl", ".hcl.json", ".tfvars", ".tfvars.json", ".tftest.json", ".tofutest.json", ".rb"}, hasSuffix)
}

func mayBeShared(name string) bool {
	isData := slices.Contains([]string{".yaml", ".yml", ".json", ".tpl", ".tmpl", ".tftpl"}, path.Ext(name))
	return isData || mayBeRead(name) && name != lockfile.Name && name != terragrunt.StackFileName
}

// isRemoteUnit reports whether the files that a root reads are known only once its template has been fetched.
func isRemoteUnit(root module.Root) bool {
	return root.Template != nil && root.Template.Build != nil
}

func (c changedFiles) touches(names ...string) bool {
	for _, name := range names {
		dir, isTree := strings.CutSuffix(name, terragrunt.AllBelow)
		if c.paths[name] || c.dirs[name] || isTree && c.parents[dir] {
			return true
		}
		for above := range treefs.Upwards(name) {
			if c.files[above] {
				return true
			}
		}
	}
	return false
}

// takeAway reports whether one of the files is gone, or was a link.
func (c changedFiles) takeAway(base, head *repo.Snapshot) bool {
	for name := range c.files {
		was, wasErr := base.Lstat(name)
		_, isErr := head.Lstat(name)
		if wasErr == nil && (isErr != nil || !was.Mode().IsRegular()) {
			return true
		}
	}
	return false
}

// spares reports whether a file or folder is as it was, with all below it and all that decides whether git ignores it.
func (c changedFiles) spares(name string) bool {
	return !c.ignores && !c.parents[name] && !c.touches(name)
}

func (c changedFiles) touchesRoot(root survey.Root) bool {
	touchesPlugins := slices.ContainsFunc(root.PluginPaths, func(name string) bool { return c.parents[name] || c.touches(name) })
	touchesSeed := root.SeedLock != "" && c.touches(root.SeedLock)
	return touchesPlugins || touchesSeed || c.touches(root.Reads...) || c.touches(root.Tree.Reads...)
}

func (c changedFiles) touchesGroup(group survey.LockGroup) bool {
	return c.touches(group.Lock.Path) || c.touches(group.Dirs...) || slices.ContainsFunc(group.Roots, c.touchesRoot)
}

// markPinned marks the folders whose engine one of the files pins. With a base, their roles tell that more exactly.
func (c changedFiles) markPinned(layout discover.Layout) {
	for _, folder := range layout.Folders() {
		if folder.IsJudged() && c.touches(folder.Setup.Files()...) {
			c.dirs[folder.Path] = true
		}
	}
}

// markRelinkedLocks marks the roots whose lock is a link that leads elsewhere than before, or no longer anywhere.
func (v view) markRelinkedLocks(c changedFiles, layout discover.Layout, before *repo.Snapshot) {
	for _, root := range layout.Folders() {
		was, _ := treefs.Resolve(before, root.LockPath())
		if now, _ := treefs.Resolve(v.snapshot, root.LockPath()); was != "" && now != was {
			c.dirs[root.Path] = true
		}
	}
}

// markIgnoreChanges marks the roots whose lock a changed ignore file starts or ceases to ignore.
// With nothing to compare with, it marks those whose lock such a file ignores.
func (v view) markIgnoreChanges(ctx context.Context, c changedFiles, layout discover.Layout, before *repo.Snapshot) error {
	below := only(layout, func(dir string) bool {
		for above := range treefs.Upwards(dir) {
			if c.files[path.Join(above, ".gitignore")] {
				return true
			}
		}
		return false
	})
	now, err := v.ignoredLocks(ctx, below.Roots)
	var was map[string]survey.IgnoreRule
	if before != nil && err == nil {
		was, err = view{snapshot: before}.ignoredLocks(ctx, below.Roots)
	}
	for _, root := range below.Roots {
		for _, lock := range []string{root.LockPath(), root.SeedLock} {
			_, wasIgnored := was[lock]
			if rule, isIgnored := now[lock]; isIgnored != wasIgnored && (before != nil || c.files[rule.Pos.File]) {
				c.dirs[root.Path] = true
			}
		}
	}
	return err
}

// reachTrees reads of each root's tree only as much as shows whether changed files touch it.
type reachTrees struct {
	view    view
	changed changedFiles
}

func (t reachTrees) Tree(ctx context.Context, root module.Root) module.Tree {
	v := t.view
	if t.changed.shared && isRemoteUnit(root) && v.settings.depth > withNoHost {
		return v.loader.Tree(ctx, root)
	}
	if dirs, known := v.loader.Reach(root); known && !t.changed.touches(dirs...) {
		return module.Tree{}
	}
	return v.local.Tree(ctx, root)
}

// affected returns the folders of a layout that changed files can affect.
func (v view) affected(ctx context.Context, layout discover.Layout, c changedFiles) discover.Layout {
	if c.everything {
		return layout
	}
	reached := v.reached(ctx, layout.Folders(), c)
	return only(layout, func(dir string) bool { return reached[dir] })
}

// reached returns the folders that read a changed file, and those that have the same lock as one that does.
// It asks hosts only about units with a remote template.
func (v view) reached(ctx context.Context, folders []discover.Root, c changedFiles) map[string]bool {
	reached := map[string]bool{}
	var readers []discover.Root
	for _, folder := range folders {
		if c.touches(folder.Path) {
			reached[folder.Path] = true
		}
		if folder.HasLock || folder.IsJudged() || folder.IsLibrary() {
			readers = append(readers, folder)
		}
	}
	if len(reached) == len(folders) {
		return reached
	}
	reader := v.reader()
	reader.Trees = reachTrees{v, c}
	mayReadAnything := func(root survey.Root) bool { return isRemoteUnit(root.Module) && !root.Tree.Complete() }
	groups, locks := reader.Each(ctx, readers), map[string]bool{}
	for i, group := range groups {
		if c.touchesGroup(group) || c.shared && slices.ContainsFunc(group.Roots, mayReadAnything) {
			reached[readers[i].Path] = true
			locks[group.Lock.Path] = locks[group.Lock.Path] || readers[i].HasLock
		}
	}
	for i, group := range groups {
		if readers[i].HasLock && locks[group.Lock.Path] {
			reached[readers[i].Path] = true
		}
	}
	return reached
}
