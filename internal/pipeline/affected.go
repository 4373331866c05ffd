package pipeline

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/initscan"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// change is a set of changed files, indexed to publish which folders it can affect.
type change struct {
	// everything says that a workflow or the configuration file is among them.
	everything bool
	// paths holds the files, and the folder of each that an engine or wrapper may read.
	paths map[string]bool
	// above holds the paths that bear on all that lies below them: the folders
	// of ignore files, and the files themselves, which may be links to folders.
	above map[string]bool
	// reclassified holds the folders that discovery judges otherwise than before.
	reclassified map[string]bool
}

func (v view) changeOf(files []string) change {
	c := change{paths: map[string]bool{}, above: map[string]bool{}}
	for _, name := range files {
		c.everything = c.everything || initscan.IsWorkflow(name) || slices.Contains(v.settings.files, name)
		c.paths[name], c.above[name] = true, true
		switch {
		case path.Base(name) == ".gitignore":
			c.above[path.Dir(name)] = true
		case mayBeRead(path.Base(name)):
			c.paths[path.Dir(name)] = true
		}
	}
	return c
}

// mayBeRead reports whether a file can bear on the requirements or the lock of a module in its folder.
func mayBeRead(name string) bool {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return module.IsConfigFile(name) || slices.ContainsFunc([]string{".hcl", ".hcl.json", ".tfvars", ".tfvars.json", ".tftest.json", ".tofutest.json", ".rb"}, hasSuffix)
}

func (c change) touches(names ...string) bool {
	for _, name := range names {
		if c.paths[name] || c.reclassified[name] {
			return true
		}
		for dir := range treefs.Upwards(name) {
			if c.above[dir] {
				return true
			}
		}
	}
	return false
}

// split divides a layout into what a change can affect and the other roots. It asks no host.
func (v view) split(ctx context.Context, layout discover.Layout, c change) (affected discover.Layout, unaffected []discover.Root) {
	if c.everything {
		return layout, nil
	}
	reader := v.reader()
	reader.Trees = v.local
	touched := map[string]bool{}
	for _, group := range reader.Locks(ctx, layout) {
		if c.touches(group.Lock.Path) || c.touches(group.Dirs...) || slices.ContainsFunc(group.Roots, c.touchesRoot) {
			for _, dir := range group.Dirs {
				touched[dir] = true
			}
		}
	}
	for _, root := range layout.Roots {
		if touched[root.Path] {
			affected.Roots = append(affected.Roots, root)
		} else {
			unaffected = append(unaffected, root)
		}
	}
	for _, folder := range layout.Others {
		if touched[folder.Path] || c.touches(folder.Path) {
			affected.Others = append(affected.Others, folder)
		}
	}
	return affected, unaffected
}

func (c change) touchesRoot(root survey.Root) bool {
	return c.touches(root.Reads...) || c.touches(root.Tree.Reads...) || root.SeedLock != "" && c.touches(root.SeedLock)
}

// reclassified returns the folders of head whose role is not what it was in
// base, though their own files may be: a module that lost its last caller, remark.
func reclassified(base, head discover.Layout) map[string]bool {
	type role struct {
		root, probable, deadPins bool
		engine                   provider.Engine
	}
	roles := func(layout discover.Layout) map[string]role {
		all := map[string]role{}
		for _, root := range layout.Roots {
			all[root.Path] = role{root: true, probable: root.Probable, engine: root.Engine}
		}
		for _, folder := range layout.Others {
			all[folder.Path] = role{deadPins: !folder.DeadPins.IsZero()}
		}
		return all
	}
	before, changed := roles(base), map[string]bool{}
	for dir, now := range roles(head) {
		if now != before[dir] {
			changed[dir] = true
		}
	}
	return changed
}
