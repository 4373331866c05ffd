package initscan

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Install is a step that sets up an engine, or a project of Atlantis's that says which one to use.
type Install struct {
	// Pos is the line of the version, if there is one.
	Pos syntax.Pos
	// Engine is empty for a project that names no distribution.
	Engine provider.Engine
	// Version is as it is written, and may be empty. Computed says that it is known only once the workflow runs.
	Version  string
	Computed bool
	// Dir is set for a project.
	Dir string
}

// setupAction is an action that installs an engine.
type setupAction struct {
	engine provider.Engine
	input  string
}

var setupActions = map[string]setupAction{
	"hashicorp/setup-terraform": {provider.Terraform, "terraform_version"},
	"opentofu/setup-opentofu":   {provider.OpenTofu, "tofu_version"},
}

var mayInstall = regexp.MustCompile(`setup-terraform|setup-opentofu|terraform_version|terraform_distribution`)

// Installs returns those of a workflow, a composite action or Atlantis's configuration.
func Installs(name string, src []byte) ([]Install, *syntax.Problem) {
	// A file with a NUL may be UTF-16, which the parser reads.
	if !mayInstall.Match(src) && bytes.IndexByte(src, 0) < 0 {
		return nil, nil
	}
	var top yaml.Node
	if len(src) > maxFileBytes || yaml.Unmarshal(src, &top) != nil {
		return nil, &syntax.Problem{Pos: syntax.Pos{File: name}, Message: "the file is not valid YAML, or is over 1 MiB"}
	}
	d := &document{name: name}
	switch {
	case len(top.Content) == 0:
		return nil, nil
	case IsAtlantisConfig(name):
		return d.projects(top.Content[0]), nil
	}
	return d.setupSteps(top.Content[0], nil, 0), nil
}

func (d *document) projects(root *yaml.Node) (installs []Install) {
	for _, project := range d.children(d.get(root, "projects")) {
		dir, version, distribution := d.merged(project, "dir"), d.merged(project, "terraform_version"), d.merged(project, "terraform_distribution")
		if dir == nil || cmp.Or(version, distribution) == nil {
			continue
		}
		install := Install{Pos: syntax.Pos{File: d.name, Line: cmp.Or(version, distribution).Line}, Dir: path.Clean("./" + dir.Value)}
		if version != nil {
			install.Version = version.Value
		}
		if distribution != nil {
			// Atlantis refuses any other word.
			install.Engine, _ = provider.ParseEngine(distribution.Value)
		}
		installs = append(installs, install)
	}
	return installs
}

// merged is get for a mapping that may take keys from others, with "<<".
func (d *document) merged(mapping *yaml.Node, key string) *yaml.Node {
	for pending := []*yaml.Node{mapping}; len(pending) > 0 && d.visited < maxNodes; pending = pending[1:] {
		value, more := d.get(pending[0], key), d.get(pending[0], "<<")
		switch {
		case value != nil:
			return value
		case more != nil && more.Kind == yaml.SequenceNode:
			pending = append(pending, d.children(more)...)
		case more != nil:
			pending = append(pending, more)
		}
	}
	return nil
}

// stepDepth is how far below a file's top its steps lie: jobs, the job, steps, the step.
const stepDepth = 4

// setupSteps finds the setup actions at and below a node. env holds the variables that are set around it.
func (d *document) setupSteps(node *yaml.Node, env map[string]*yaml.Node, depth int) (installs []Install) {
	variables := d.get(node, "env")
	if variables != nil && variables.Kind == yaml.MappingNode {
		inner := map[string]*yaml.Node{}
		maps.Copy(inner, env)
		for i, value := range d.children(variables) {
			inner[strings.ToUpper(variables.Content[2*i].Value)] = value
		}
		env = inner
	}
	uses := d.get(node, "uses")
	if uses != nil {
		return d.setupStep(node, uses, env)
	}
	for i, children := 0, d.children(node); i < len(children) && depth < stepDepth; i++ {
		installs = append(installs, d.setupSteps(children[i], env, depth+1)...)
	}
	return installs
}

var envReference = regexp.MustCompile(`^\$\{\{\s*env\.([\w-]+)\s*\}\}$`)

func (d *document) setupStep(step, uses *yaml.Node, env map[string]*yaml.Node) []Install {
	name, _, _ := strings.Cut(strings.ToLower(uses.Value), "@")
	action, installs := setupActions[name]
	if !installs {
		return nil
	}
	inputs := d.get(step, "with")
	install := Install{Pos: syntax.Pos{File: d.name, Line: uses.Line}, Engine: action.engine, Computed: d.get(inputs, action.input+"_file") != nil}
	value := d.get(inputs, action.input)
	if value == nil || install.Computed {
		return []Install{install}
	}
	reference := envReference.FindStringSubmatch(strings.TrimSpace(value.Value))
	if reference != nil {
		value = cmp.Or(env[strings.ToUpper(reference[1])], value)
	}
	install.Pos.Line, install.Version, install.Computed = value.Line, value.Value, strings.Contains(value.Value, "${{")
	return []Install{install}
}
