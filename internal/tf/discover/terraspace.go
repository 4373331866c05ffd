package discover

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// terraspaceProject is a folder with a config/app.rb.
type terraspaceProject struct {
	dir string
	// builds maps a stack's name to the locks of its builds, the likeliest to be in use first.
	builds map[string][]string
	// unread are the settings that bear on every stack.
	unread []syntax.Problem
}

func (p terraspaceProject) in(name string) string { return path.Join(p.dir, name) }
func (p terraspaceProject) projectFile() string   { return p.in("config/app.rb") }
func (p terraspaceProject) shared() string        { return p.in("config/terraform") }

func (r *repository) findTerraspaceProjects() {
	r.terraspace = map[string]terraspaceProject{}
	for _, name := range r.projectFiles {
		if path.Base(name) != "app.rb" {
			continue
		}
		project := terraspaceProject{dir: path.Dir(path.Dir(name))}
		// Other Ruby frameworks have a config/app.rb too.
		hasStacks := len(r.below(project.in("app/stacks")))+len(r.below(project.in("vendor/stacks"))) > 0
		if hasStacks || bytes.Contains(r.content(name), []byte("Terraspace")) {
			project.builds, project.unread = r.terraspaceBuilds(project), r.terraspaceCommands(project.dir)
			r.addBundledStacks(project)
			r.terraspace[project.dir] = project
		}
	}
}

// isStackPath reports whether dir is app/stacks/NAME or vendor/stacks/NAME beside a config/app.rb.
func (r *repository) isStackPath(dir string) bool {
	stacks := path.Dir(dir)
	holder := path.Base(path.Dir(stacks))
	return path.Base(stacks) == "stacks" && (holder == "app" || holder == "vendor") && r.has(path.Join(stacks, "../../config/app.rb"))
}

func (r *repository) terraspaceStack(dir string) (project terraspaceProject, isStack bool) {
	if len(r.terraspace) == 0 || !r.isStackPath(dir) {
		return terraspaceProject{}, false
	}
	project, isStack = r.terraspace[path.Join(dir, "../../..")]
	return project, isStack
}

func (r *repository) byTerraspace(f *folder) classification {
	if project, isStack := r.terraspaceStack(f.path); isStack {
		if own := project.in("app/stacks/" + path.Base(f.path)); own != f.path && r.byPath[own] != nil {
			return notRoot("is hidden by the Terraspace stack " + own)
		}
		return f.wrapperRoot("is a Terraspace stack")
	}
	for above := range treefs.Upwards(f.path) {
		switch project, found := r.terraspace[above]; {
		case found && f.path == project.shared():
			return notRoot("is copied into each Terraspace stack")
		case found:
			return notRoot("is in a Terraspace project but is not a stack")
		}
	}
	return classification{}
}

func (r *repository) terraspaceRoot(project terraspaceProject, f *folder) module.Root {
	root := module.Root{
		Dir:        f.path,
		Shared:     []string{project.shared()},
		Templated:  true,
		OpenInputs: true,
		Unread:     module.UnreadTexts(slices.Concat(project.unread, r.terraspaceCommands(f.path))...),
		Merged: [][]string{
			{project.in("app/modules"), project.in("vendor/modules")},
			{project.in("app/stacks"), project.in("vendor/stacks")},
		},
	}
	for _, name := range slices.Concat(r.below(project.shared()), r.below(f.path)) {
		dir, base := path.Dir(name), path.Base(name)
		if module.IsRubyConfig(base) && (dir == f.path || dir == project.shared()) {
			root.Unread = append(root.Unread, module.Unread{Problem: module.RubyProblem(name)})
		}
	}
	return root
}

func (r *repository) terraspaceSeed(project terraspaceProject, stack string) (lock string, serves bool) {
	if shared := path.Join(project.shared(), lockfile.Name); r.has(shared) {
		return shared, true
	}
	if builds := project.builds[stack]; len(builds) > 0 {
		return builds[0], false
	}
	return "", false
}

// maxBuildDepth is the most folders between .terraspace-cache and its stacks: region, app, role, env and two to spare.
const maxBuildDepth = 6

func (r *repository) terraspaceBuilds(project terraspaceProject) map[string][]string {
	builds := map[string][]string{}
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		entries, _ := fs.ReadDir(r.files, dir) // A clean checkout has no builds.
		for _, entry := range entries {
			switch inner := path.Join(dir, entry.Name()); {
			case !entry.IsDir():
			case path.Base(dir) == "stacks":
				if info, err := fs.Lstat(r.files, path.Join(inner, lockfile.Name)); err == nil && info.Mode().IsRegular() {
					builds[entry.Name()] = append(builds[entry.Name()], path.Join(inner, lockfile.Name))
				}
			case depth <= maxBuildDepth && entry.Name() != "modules":
				search(inner, depth+1)
			}
		}
	}
	cache, err := treefs.Resolve(r.files, project.in(".terraspace-cache"))
	if err != nil {
		return nil
	}
	search(cache, 0)
	// Where environments differ, production's lock comes first, so that its versions stay.
	rank := func(lock string) int {
		if strings.Contains(strings.TrimPrefix(path.Join(lock, "../.."), cache), "/prod") {
			return 0
		}
		return 1
	}
	for _, locks := range builds {
		slices.SortStableFunc(locks, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	}
	return builds
}
