package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// atmosProject is a folder that an atmos.yaml describes.
type atmosProject struct {
	file string
	// components is empty if they were not found.
	components string
	// uncertain says that the file does not tell where the components are, so that any folder may be one.
	uncertain bool
	engine    provider.Engine
	stacks    *atmosStacks
}

// atmosSettings holds nodes, since a tag such as !env makes a value one that we cannot know.
type atmosSettings struct {
	BasePath   yaml.Node `yaml:"base_path"`
	Import     []string  `yaml:"import"`
	Components struct {
		Terraform struct {
			BasePath yaml.Node `yaml:"base_path"`
			Command  string    `yaml:"command"`
		} `yaml:"terraform"`
	} `yaml:"components"`
	Stacks struct {
		BasePath yaml.Node `yaml:"base_path"`
	} `yaml:"stacks"`
	Settings struct {
		Provision atmosProvision `yaml:"provision"`
	} `yaml:"settings"`
}

func isAtmosFile(name string) bool {
	return slices.Contains([]string{"atmos.yaml", "atmos.yml", ".atmos.yaml", ".atmos.yml"}, name)
}

func isYAML(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
}

// isComputed reports whether Atmos works a value out when it runs.
func isComputed(node yaml.Node) bool {
	return strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") || strings.Contains(node.Value, "{{")
}

// pathSetting returns a relative path that a setting gives. For any other it returns fallback and false.
func pathSetting(node yaml.Node, fallback string) (string, bool) {
	written := strings.ReplaceAll(node.Value, `\`, "/")
	switch {
	case isComputed(node) || path.IsAbs(written) || strings.Contains(written, ":"):
		return fallback, false
	case node.Value == "" || node.Tag == "!!null":
		return fallback, true
	}
	return written, true
}

func (r *repository) findAtmosProjects() {
	r.atmos = map[string]atmosProject{}
	for _, name := range r.projectFiles {
		if isAtmosFile(path.Base(name)) {
			r.addAtmosProject(name)
		}
	}
}

func (r *repository) addAtmosProject(file string) {
	// A project that runs in a container keeps the file where the image wants it.
	dir := path.Clean(strings.TrimSuffix(path.Dir(file), "rootfs/usr/local/etc/atmos"))
	settings, unread := r.readAtmosSettings(file)
	terraform := settings.Components.Terraform
	components, componentsKnown := pathSetting(terraform.BasePath, "components/terraform")
	base, baseKnown := r.atmosBase(dir, settings, components)
	project := atmosProject{file: file, uncertain: !baseKnown || !componentsKnown || len(unread) > 0}
	if components = path.Join(base, components); len(r.below(components)) > 0 || r.has(path.Join(base, atmosVendorFile)) {
		project.components = components
	} else if !project.uncertain {
		// Without components this is not a project, such as a workflow of that name.
		return
	}
	project.engine, _ = provider.ParseEngine(path.Base(terraform.Command))
	stacks, stacksKnown := pathSetting(settings.Stacks.BasePath, "stacks")
	if stacks = path.Join(base, stacks); !stacksKnown && len(r.below(stacks)) == 0 {
		unread = append(unread, problemAt(file, settings.Stacks.BasePath.Line, "where Atmos's stack manifests lie is known only once it runs", "write stacks.base_path as a relative path"))
	}
	project.stacks = r.readAtmosStacks(stacks)
	project.stacks.shared.unread = slices.Concat(project.stacks.shared.unread, unread, settings.Settings.Provision.problems(file))
	r.atmos[dir] = project
	if project.components == "" {
		return
	}
	if _, inside := relative(dir, components); !inside {
		r.atmos[components] = project
	}
	r.addVendoredComponents(project, base)
}

// readAtmosSettings merges a file over the fragments beside it and those that it imports.
func (r *repository) readAtmosSettings(file string) (settings atmosSettings, unread []syntax.Problem) {
	dir := path.Dir(file)
	read := func(name string) {
		if yaml.Unmarshal(r.content(name), &settings) != nil {
			unread = append(unread, problemAt(name, 1, "Atmos's settings were not read: the file is not YAML of the form that we know", "check it with atmos describe config"))
		}
	}
	read(file)
	fragments := slices.Concat(r.below(path.Join(dir, "atmos.d")), r.below(path.Join(dir, ".atmos.d")))
	for _, pattern := range settings.Import {
		if remoteImport.MatchString(pattern) {
			unread = append(unread, problemAt(file, 1, "the remote import of Atmos's settings was not read", "vendor it, and commit the copy"))
		}
		pattern = path.Join(dir, pattern)
		fixed, _ := doublestar.SplitPattern(pattern)
		for _, name := range r.below(fixed) {
			stem := strings.TrimSuffix(name, path.Ext(name))
			if _, inside := relative(pattern, name); inside || stem == pattern || doublestar.MatchUnvalidated(pattern, name) {
				fragments = append(fragments, name)
			}
		}
	}
	if fragments = slices.DeleteFunc(fragments, func(name string) bool { return !isYAML(name) }); len(fragments) > 0 {
		for _, name := range append(fragments, file) {
			read(name)
		}
	}
	return settings, unread
}

// atmosBase returns the folder from which the project's paths count, and whether the settings tell it.
func (r *repository) atmosBase(dir string, settings atmosSettings, components string) (base string, known bool) {
	written, known := pathSetting(settings.BasePath, "")
	holds := func(base string) bool { return len(r.below(path.Join(base, components))) > 0 }
	// Atmos also counts from the repository's top. Any file of this name would fit that, so it must name the components.
	fromTop := !strings.HasPrefix(written, ".") && settings.Components.Terraform.BasePath.Value != ""
	switch base = path.Join(dir, written); {
	case settings.BasePath.Tag == "!repo-root":
		return ".", true
	case holds(base):
	case fromTop && holds(path.Clean(written)):
		base = path.Clean(written)
	case !known:
		for _, name := range r.below(dir) {
			if above, _, found := strings.Cut(name, "/"+path.Clean(components)+"/"); found && toolOutput(above) == "" {
				return above, false
			}
		}
	}
	return base, known
}

// atmosProjectOf returns the nearest project above dir, and whether dir lies among its components.
func (r *repository) atmosProjectOf(dir string) (project atmosProject, isComponent bool) {
	if len(r.atmos) == 0 {
		return atmosProject{}, false
	}
	for above := range treefs.Upwards(dir) {
		if project, found := r.atmos[above]; found {
			_, isComponent = relative(project.components, dir)
			return project, isComponent
		}
	}
	return atmosProject{}, false
}

// isNamed reports whether a stack manifest names a folder as a component.
func (p atmosProject) isNamed(f *folder) bool {
	name, _ := relative(p.components, f.path)
	_, isNamed := p.stacks.byFolder[name]
	return isNamed
}

func (r *repository) byAtmosProject(f *folder) classification {
	project, isComponent := r.atmosProjectOf(f.path)
	if project.file == "" {
		return classification{}
	}
	f.reads = append(f.reads, project.file)
	switch {
	case isComponent && len(f.configs) == 0 && len(f.missingFiles) > 0:
		return f.wrapperRoot("is an Atmos component")
	case isComponent && project.isNamed(f) && f.calledBy != "":
		return isRoot("is an Atmos component")
	case isComponent || project.uncertain || f.hasLock || f.summary.Backend || f.named:
		return classification{}
	}
	return notRoot("is in an Atmos project but is not a component")
}

// byAtmosComponent needs no sign of a backend or provider: Atmos generates both at run time.
func (r *repository) byAtmosComponent(f *folder) classification {
	project, isComponent := r.atmosProjectOf(f.path)
	switch _, isExample := f.isUnderExamples(); {
	case isExample || !f.summary.Resources && !f.summary.ModuleCalls:
	case isComponent && !f.named && !project.isNamed(f) && project.stacks.namesAll:
		return probablyRoot("lies among Atmos's components, but no stack names it")
	case isComponent:
		return isRoot("is an Atmos component")
	case project.uncertain && !f.named && r.bySettings(f).reason == "":
		return probablyRoot("may be an Atmos component: " + project.file + " does not tell where they are")
	}
	return classification{}
}

// atmosEngine is the engine that the manifests name for a folder, or else the project's.
func (r *repository) atmosEngine(f *folder) provider.Engine {
	project, isComponent := r.atmosProjectOf(f.path)
	if !isComponent {
		return project.engine
	}
	name, _ := relative(project.components, f.path)
	return cmp.Or(project.stacks.byFolder[name].engines.engine(), project.stacks.shared.engines.engine(), project.engine)
}

// atmosUnread returns the settings that change a component in ways that we do not follow.
func (r *repository) atmosUnread(project atmosProject, f *folder) []syntax.Problem {
	name, _ := relative(project.components, f.path)
	var unread []syntax.Problem
	for _, effects := range []atmosEffects{project.stacks.shared, project.stacks.byFolder[name]} {
		unread = append(unread, effects.unread...)
		for provider, problem := range effects.providers {
			if !slices.Contains(f.summary.ProviderNames, provider) {
				unread = append(unread, problem)
			}
		}
	}
	// The folder may hold only the user's additions to a copy that git ignores.
	if file := path.Join(f.path, "component.yaml"); r.has(file) && !f.summary.Resources && !f.summary.ModuleCalls {
		unread = append(unread, notVendored(file, 1))
	}
	for _, file := range r.below(f.path) {
		if base := path.Base(file); path.Dir(file) == f.path && base[0] == '.' && base != lockfile.Name && strings.HasSuffix(base, lockfile.Name) {
			unread = append(unread, problemAt(file, 1, "Atmos gives each stack a lock such as this in place of the component's, and those are not checked", ""))
			break
		}
	}
	return unread
}
