package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/provider"
)

// atmosProject is a folder that an atmos.yaml describes.
type atmosProject struct {
	file       string
	components string
	engine     provider.Engine
}

type atmosSettings struct {
	BasePath   string `yaml:"base_path"`
	Components struct {
		Terraform struct {
			BasePath string `yaml:"base_path"`
			Command  string `yaml:"command"`
		} `yaml:"terraform"`
	} `yaml:"components"`
}

func isAtmosFile(name string) bool {
	return slices.Contains([]string{"atmos.yaml", "atmos.yml", ".atmos.yaml", ".atmos.yml"}, name)
}

func (r *repository) findAtmosProjects() {
	r.atmos = map[string]atmosProject{}
	for _, name := range r.projectFiles {
		var settings atmosSettings
		if !isAtmosFile(path.Base(name)) || yaml.Unmarshal(r.content(name), &settings) != nil {
			continue
		}
		// A project that runs in a container keeps the file where the image wants it.
		dir := path.Clean(strings.TrimSuffix(path.Dir(name), "rootfs/usr/local/etc/atmos"))
		terraform := settings.Components.Terraform
		components := path.Join(dir, settings.BasePath, cmp.Or(terraform.BasePath, "components/terraform"))
		// Without components this is not a project, such as a workflow of that name.
		if len(r.below(components)) > 0 {
			engine, _ := provider.ParseEngine(path.Base(terraform.Command))
			r.atmos[dir] = atmosProject{file: name, components: components, engine: engine}
		}
	}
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

func (r *repository) byAtmosProject(f *folder) classification {
	project, isComponent := r.atmosProjectOf(f.path)
	if project.file == "" {
		return classification{}
	}
	f.reads = append(f.reads, project.file)
	if !isComponent {
		return notRoot("is in an Atmos project but is not a component")
	}
	return classification{}
}

// byAtmosComponent needs no sign of a backend or provider: Atmos generates both at run time.
func (r *repository) byAtmosComponent(f *folder) classification {
	_, isComponent := r.atmosProjectOf(f.path)
	_, isExample := f.isUnderExamples()
	if isComponent && !isExample && (f.summary.Resources || f.summary.ModuleCalls) {
		return isRoot("is an Atmos component")
	}
	return classification{}
}
