package discover

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const atmosVendorFile = "vendor.yaml"

type atmosVendoring struct {
	Spec struct {
		Sources []struct {
			Component string      `yaml:"component"`
			Version   string      `yaml:"version"`
			Targets   []yaml.Node `yaml:"targets"`
		} `yaml:"sources"`
	} `yaml:"spec"`
}

var (
	componentField = regexp.MustCompile(`\{\{\s*\.Component\s*\}\}`)
	versionField   = regexp.MustCompile(`\{\{\s*\.Version\s*\}\}`)
)

// addVendoredComponents notes the components that Atmos downloads and the repository does not hold.
func (r *repository) addVendoredComponents(project atmosProject, base string) {
	for name, effects := range project.stacks.byFolder {
		if dir := path.Join(project.components, name); !effects.source.Pos.IsZero() && fs.ValidPath(name) && !r.hasConfigBelow(dir) {
			r.addMissingFiles(dir, effects.source)
		}
	}
	for _, name := range r.below(project.components) {
		if base := path.Base(name); base == "component.yaml" || base == "component.yml" {
			r.addVendorTarget(project, path.Dir(name), name, 1)
		}
	}
	for _, name := range slices.Concat([]string{path.Join(base, atmosVendorFile)}, r.below(path.Join(base, "vendor.d")), r.below(path.Join(base, "vendor"))) {
		var vendoring atmosVendoring
		if !isYAML(name) || yaml.Unmarshal(r.content(name), &vendoring) != nil {
			continue
		}
		for _, source := range vendoring.Spec.Sources {
			for _, target := range source.Targets {
				text := componentField.ReplaceAllLiteralString(cmp.Or(target.Value, member(target, "path").Value), source.Component)
				text = versionField.ReplaceAllLiteralString(text, cmp.Or(member(target, "version").Value, source.Version))
				if !strings.Contains(text, "{{") {
					r.addVendorTarget(project, path.Join(base, text), name, target.Line)
				}
			}
		}
	}
}

// addVendorTarget notes a component's folder, or one of its files, if it is not committed.
func (r *repository) addVendorTarget(project atmosProject, target, file string, line int) {
	dir, committed := target, r.has(target) || r.hasConfigBelow(target)
	if module.IsConfigFile(path.Base(target)) {
		dir = path.Dir(target)
	}
	if name, isComponent := relative(project.components, dir); isComponent && name != "" && !committed && toolOutput(dir) == "" {
		r.addMissingFiles(dir, notVendored(file, line))
	}
}

func notVendored(file string, line int) syntax.Problem {
	return problemAt(file, line, "Atmos vendors configuration into the component, and the copy is not committed", "run atmos vendor pull, and commit the result")
}
