package discover

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// atmosSection holds the settings that a manifest may give one component, or all.
type atmosSection struct {
	Component string `yaml:"component"`
	Metadata  struct {
		Component string   `yaml:"component"`
		Inherits  []string `yaml:"inherits"`
	} `yaml:"metadata"`
	Command           string         `yaml:"command"`
	Providers         yaml.Node      `yaml:"providers"`
	RequiredProviders yaml.Node      `yaml:"required_providers"`
	Generate          yaml.Node      `yaml:"generate"`
	Source            yaml.Node      `yaml:"source"`
	Hooks             yaml.Node      `yaml:"hooks"`
	Provision         atmosProvision `yaml:"provision"`
	Overrides         *atmosSection  `yaml:"overrides"`
}

type atmosProvision struct {
	Workdir struct {
		Enabled yaml.Node `yaml:"enabled"`
	} `yaml:"workdir"`
}

func (p atmosProvision) problems(file string) []syntax.Problem {
	if !isSwitchedOn(p.Workdir.Enabled) {
		return nil
	}
	return []syntax.Problem{problemAt(file, p.Workdir.Enabled.Line, "Atmos runs the component in a copy that does not get its lock", "")}
}

func (s atmosSection) effects(file string) atmosEffects {
	engine, _ := provider.ParseEngine(path.Base(s.Command))
	effects := atmosEffects{
		unread:  s.Provision.problems(file),
		engines: mentions{terraform: engine == provider.Terraform, tofu: engine == provider.OpenTofu},
	}
	unread := func(at yaml.Node, message, hint string) {
		effects.unread = append(effects.unread, problemAt(file, at.Line, message, hint))
	}
	for _, section := range []yaml.Node{s.Providers, s.Generate, s.Hooks} {
		if section.Kind == yaml.ScalarNode && isSet(section) {
			unread(section, "this part of the Atmos manifest is known only once Atmos has run", "write it out as plain YAML")
		}
	}
	for key, settings := range members(s.Providers) {
		name, _, _ := strings.Cut(key.Value, ".")
		effects.addProvider(name, problemAt(file, key.Line, fmt.Sprintf("Atmos may add a provider %q, which the component does not name", name), "declare it in the component's required_providers"))
		if slices.ContainsFunc(elements(settings), func(block yaml.Node) bool { return isSet(member(block, "version")) }) {
			unread(key, fmt.Sprintf("Atmos sets a version for provider %q, stack by stack", name), "move it to the component's required_providers")
		}
	}
	if isSet(s.RequiredProviders) {
		unread(s.RequiredProviders, "Atmos overrides required_providers, stack by stack", "move the entries into the component")
	}
	for name := range members(s.Generate) {
		base := path.Base(name.Value)
		if base == lockfile.Name || module.IsConfigFile(base) || strings.HasSuffix(base, module.UnknownText) {
			unread(name, fmt.Sprintf("Atmos generates %s, stack by stack", strings.ReplaceAll(name.Value, module.UnknownText, "*")), "move its providers and modules into the component")
		}
	}
	for name, hook := range members(s.Hooks) {
		if runsCommandFirst(hook) {
			unread(name, fmt.Sprintf("the Atmos hook %q runs before the engine, and may change its files", name.Value), "if it changes no provider, set assume-complete")
		}
	}
	// A source with no address only holds defaults, such as how long to keep a download.
	if s.Source.Kind == yaml.ScalarNode && isSet(s.Source) || isSet(member(s.Source, "uri")) {
		effects.source = problemAt(file, s.Source.Line, "Atmos downloads the component when it runs", "vendor it, and commit the copy")
		effects.unread = append(effects.unread, effects.source)
	}
	return effects
}

// runsCommandFirst reports whether a hook runs the user's own command before the engine. One with no events runs at all of them.
func runsCommandFirst(hook yaml.Node) bool {
	events := member(hook, "events")
	before := !isSet(events) || slices.ContainsFunc(elements(events), func(event yaml.Node) bool { return !strings.HasPrefix(event.Value, "after") })
	return before && slices.Contains([]string{"command", "step", "steps"}, member(hook, "kind").Value)
}

func isSet(node yaml.Node) bool {
	return len(node.Content) > 0 || node.Value != "" && node.Tag != "!!null"
}

func isSwitchedOn(node yaml.Node) bool { return isSet(node) && !strings.EqualFold(node.Value, "false") }

func withoutAlias(node yaml.Node) yaml.Node {
	if node.Alias != nil {
		return *node.Alias
	}
	return node
}

// members yields the keys and values of a map, with those of the maps that it merges in directly.
func members(node yaml.Node) iter.Seq2[yaml.Node, yaml.Node] {
	return func(yield func(key, value yaml.Node) bool) {
		maps := []yaml.Node{withoutAlias(node)}
		for i := 0; i < len(maps); i++ {
			for pair := range slices.Chunk(maps[i].Content, 2) {
				switch {
				case maps[i].Kind != yaml.MappingNode:
				case pair[0].Tag == "!!merge" && i == 0:
					maps = append(maps, elements(*pair[1])...)
				case !yield(*pair[0], withoutAlias(*pair[1])):
					return
				}
			}
		}
	}
}

// member returns the value under a key, or the zero node.
func member(node yaml.Node, name string) yaml.Node {
	for key, value := range members(node) {
		if key.Value == name {
			return value
		}
	}
	return yaml.Node{}
}

// elements returns those of a list, or else the node alone.
func elements(node yaml.Node) []yaml.Node {
	if node = withoutAlias(node); node.Kind != yaml.SequenceNode {
		return []yaml.Node{node}
	}
	list := make([]yaml.Node, len(node.Content))
	for i, element := range node.Content {
		list[i] = withoutAlias(*element)
	}
	return list
}
