package discover

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// atmosStacks is what a project's stack manifests do to its components. Imports are not
// followed: every manifest counts, and a setting outside a component counts for all of them.
type atmosStacks struct {
	shared atmosEffects
	// byFolder is keyed by the path from the folder of components.
	byFolder map[string]atmosEffects
	// namesAll says that byFolder holds every component that is run.
	namesAll bool
}

type atmosManifest struct {
	Import     []yaml.Node  `yaml:"import"`
	Top        atmosSection `yaml:",inline"`
	Terraform  atmosSection `yaml:"terraform"`
	Components struct {
		Terraform map[string]atmosSection `yaml:"terraform"`
	} `yaml:"components"`
}

// atmosInstance is all that the manifests say under one component's name.
type atmosInstance struct {
	atmosEffects
	folders, inherits []string
}

// manifestReader gathers the manifests of one project.
type manifestReader struct {
	*atmosStacks
	instances map[string]*atmosInstance
}

func (r *repository) readAtmosStacks(dir string) *atmosStacks {
	reader := manifestReader{&atmosStacks{byFolder: map[string]atmosEffects{}, namesAll: true}, map[string]*atmosInstance{}}
	for _, name := range r.below(dir) {
		if isYAML(strings.TrimSuffix(name, ".tmpl")) && !isAtmosFile(path.Base(name)) {
			reader.read(name, r.content(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(reader.instances)) {
		reader.assign(name)
	}
	reader.namesAll = reader.namesAll && len(reader.instances) > 0 && len(reader.shared.unread) == 0
	return reader.atmosStacks
}

var (
	templateLine   = regexp.MustCompile(`(?m)^[ \t]*(?:\{\{[^\n]*?\}\}[ \t]*)+\r?$`)
	templateAction = regexp.MustCompile(`\{\{[^\n]*?\}\}`)
	// keyThatMatters finds, in a manifest that does not parse, a sign that it changes what the engine sees.
	keyThatMatters = regexp.MustCompile(`(?m)^[ \t]*(?:providers|required_providers|generate|source|workdir|hooks):`)
	includeTag     = regexp.MustCompile(`!include\b`)
	remoteImport   = regexp.MustCompile(`::|://|^git@|^(?:github\.com|gitlab\.com|bitbucket\.org)/`)
)

func (m manifestReader) read(file string, src []byte) {
	var manifest atmosManifest
	// A manifest may be a Go template. Its lines keep their numbers.
	blanked := templateAction.ReplaceAllLiteral(templateLine.ReplaceAllFunc(src, blankTemplateLine), []byte(module.UnknownText))
	if err := yaml.Unmarshal(blanked, &manifest); err != nil {
		m.namesAll = m.namesAll && !bytes.Contains(src, []byte("components:"))
		at := keyThatMatters.FindIndex(src)
		// The error names the tag if it stands where settings should.
		if at == nil && strings.Contains(err.Error(), "!include") {
			at = includeTag.FindIndex(src)
		}
		if at != nil {
			m.shared.unread = append(m.shared.unread, problemAt(file, lineAt(src, at[0]), "this Atmos manifest may change providers, and its form is known only once Atmos has run", "keep templates and !include within values"))
		}
		return
	}
	for _, imported := range manifest.Import {
		if remoteImport.MatchString(cmp.Or(imported.Value, member(imported, "path").Value)) {
			m.shared.unread = append(m.shared.unread, problemAt(file, imported.Line, "the remote Atmos manifest was not read", "vendor it, and commit the copy"))
		}
	}
	m.addSection(&m.shared, file, manifest.Top)
	m.addSection(&m.shared, file, manifest.Terraform)
	for name, section := range manifest.Components.Terraform {
		if strings.Contains(name, module.UnknownText) {
			// Two computed names need not be the same one.
			name = fmt.Sprint(name, " ", file)
		}
		if m.instances[name] == nil {
			m.instances[name] = &atmosInstance{}
		}
		instance := m.instances[name]
		m.addSection(&instance.atmosEffects, file, section)
		if folder := cmp.Or(section.Metadata.Component, section.Component); folder != "" && !slices.Contains(instance.folders, folder) {
			instance.folders = append(instance.folders, folder)
		}
		instance.inherits = append(instance.inherits, section.Metadata.Inherits...)
	}
}

// blankTemplateLine drops a line of template actions, unless it is an entry with a computed key and value.
func blankTemplateLine(line []byte) []byte {
	if strings.TrimSpace(string(templateAction.ReplaceAll(line, nil))) != "" {
		return line
	}
	return nil
}

func (m manifestReader) addSection(to *atmosEffects, file string, section atmosSection) {
	to.merge(section.effects(file))
	if section.Overrides != nil {
		m.addSection(to, file, *section.Overrides)
	}
}

// assign gives the folder of a component its settings, with those that it inherits.
func (m manifestReader) assign(name string) {
	var effects atmosEffects
	var folders []string
	seen := map[string]bool{}
	for pending := []string{name}; len(pending) > 0; pending = pending[1:] {
		instance := m.instances[pending[0]]
		if instance == nil || seen[pending[0]] {
			continue
		}
		if seen[pending[0]] = true; len(folders) == 0 {
			folders = instance.folders
		}
		effects.merge(instance.atmosEffects)
		pending = append(pending, instance.inherits...)
	}
	if len(folders) == 0 {
		folders = []string{name}
	}
	for _, folder := range folders {
		if strings.Contains(folder, module.UnknownText) {
			m.namesAll = false
			m.shared.merge(atmosEffects{unread: effects.unread, providers: effects.providers})
			continue
		}
		all := m.byFolder[path.Clean(folder)]
		all.merge(effects)
		m.byFolder[path.Clean(folder)] = all
	}
}

// atmosEffects is what some settings do to a component.
type atmosEffects struct {
	unread []syntax.Problem
	// providers holds, by local name, what is unread unless the component has that provider anyway.
	providers map[string]syntax.Problem
	// source is set if Atmos downloads the component.
	source  syntax.Problem
	engines mentions
}

// maxAtmosProblems bounds the settings that are reported for one component, since every stack may repeat one.
const maxAtmosProblems = 5

func (e *atmosEffects) merge(other atmosEffects) {
	for _, problem := range other.unread {
		if len(e.unread) < maxAtmosProblems && !slices.Contains(e.unread, problem) {
			e.unread = append(e.unread, problem)
		}
	}
	for name, problem := range other.providers {
		e.addProvider(name, problem)
	}
	e.source = cmp.Or(e.source, other.source)
	e.engines = mentions{terraform: e.engines.terraform || other.engines.terraform, tofu: e.engines.tofu || other.engines.tofu}
}

func (e *atmosEffects) addProvider(name string, problem syntax.Problem) {
	if e.providers == nil {
		e.providers = map[string]syntax.Problem{}
	}
	e.providers[name] = cmp.Or(e.providers[name], problem)
}

func lineAt(src []byte, offset int) int { return 1 + strings.Count(string(src[:offset]), "\n") }
