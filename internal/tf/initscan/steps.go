package initscan

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// Aliases could multiply the work on one file, so each kind of it is bounded.
const (
	maxNodes      = 200_000
	maxScriptUses = 20
	maxVariables  = 50
)

// environment holds the variables that may add arguments to init.
type environment map[string]string

func addsArguments(variable string) bool {
	return variable == "TF_CLI_ARGS" || variable == "TF_CLI_ARGS_init"
}

// document is one workflow or action being scanned.
type document struct {
	name    string
	lines   []string
	visited int
	scripts map[*yaml.Node]int
	inits   []Init
}

func scan(name string, src []byte) []Init {
	var top yaml.Node
	if !bytes.Contains(src, []byte("init")) || yaml.Unmarshal(src, &top) != nil || len(top.Content) == 0 {
		return nil
	}
	d := &document{name: name, lines: strings.Split(string(src), "\n"), scripts: map[*yaml.Node]int{}}
	root := top.Content[0]
	env := d.withEnv(environment{}, root)
	for _, job := range d.children(d.get(root, "jobs")) {
		d.steps(d.get(job, "steps"), d.withEnv(env, job), cmp.Or(d.defaultDir(job), d.defaultDir(root)))
	}
	d.steps(d.get(d.get(root, "runs"), "steps"), env, nil)
	if IsAtlantisConfig(name) {
		d.atlantisUpgrades(root)
	}
	slices.SortStableFunc(d.inits, func(a, b Init) int { return a.Pos.Compare(b.Pos) })
	return slices.CompactFunc(d.inits, func(a, b Init) bool { return a == b })
}

func (d *document) defaultDir(holder *yaml.Node) *yaml.Node {
	return d.get(d.get(d.get(holder, "defaults"), "run"), "working-directory")
}

// changesDir matches a script that may leave its step's folder, or run init in many.
var changesDir = regexp.MustCompile(`\b(?:cd|pushd|Set-Location|find|xargs|terragrunt|terramate)\b`)

// dirOf returns Init.Dir for a call in a script, whose step's working-directory may be nil.
func dirOf(call call, script string, stepDir *yaml.Node) string {
	dir := call.chdir
	if stepDir != nil {
		dir = path.Join(strings.TrimPrefix(stepDir.Value, "${{ github.workspace }}/"), dir)
	}
	if dir == "" || changesDir.MatchString(script) {
		return ""
	}
	return path.Clean(dir)
}

func (d *document) steps(steps *yaml.Node, job environment, defaultDir *yaml.Node) {
	for _, step := range d.children(steps) {
		run := d.get(step, "run")
		if run == nil || run.Kind != yaml.ScalarNode || !isShell(d.get(step, "shell")) {
			continue
		}
		maps.Copy(job, d.script(run, d.withEnv(job, step), cmp.Or(d.get(step, "working-directory"), defaultDir)))
	}
}

// script records the writable inits of a script, and returns the variables that it exports.
func (d *document) script(run *yaml.Node, env environment, dir *yaml.Node) environment {
	if d.scripts[run]++; d.scripts[run] > maxScriptUses {
		return nil
	}
	calls, exported := readScript(run.Value, env)
	if len(calls) == 0 {
		return exported
	}
	lines := d.wordLines(run)
	for _, call := range calls {
		line := run.Line
		if call.ordinal < len(lines) {
			line = lines[call.ordinal]
		}
		d.inits = append(d.inits, Init{Pos: syntax.Pos{File: d.name, Line: line}, Command: call.command, Upgrade: call.upgrade, Dir: dirOf(call, run.Value, dir)})
	}
	return exported
}

// wordLines gives the file's line for each "init" in a script. Counting words
// holds in every YAML style, whereas folding and quoting change the lines.
func (d *document) wordLines(run *yaml.Node) []int {
	var lines []int
	wanted := strings.Count(run.Value, "init")
	for i := run.Line - 1; i >= 0 && i < len(d.lines) && len(lines) < wanted; i++ {
		text := d.lines[i]
		if i == run.Line-1 {
			if run.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
				continue
			}
			runes := []rune(text)
			text = string(runes[min(max(run.Column-1, 0), len(runes)):])
		}
		for range strings.Count(text, "init") {
			lines = append(lines, i+1)
		}
	}
	return lines
}

// isShell reports whether a step's shell runs commands, rather than a language such as Python.
func isShell(shell *yaml.Node) bool {
	if shell == nil {
		return true
	}
	return !slices.ContainsFunc([]string{"python", "node", "ruby", "perl"}, func(language string) bool {
		return strings.Contains(shell.Value, language)
	})
}

// withEnv adds the env of a workflow, job or step, as far as it can hold options.
func (d *document) withEnv(outer environment, holder *yaml.Node) environment {
	env, variables := maps.Clone(outer), d.get(holder, "env")
	if variables == nil || variables.Kind != yaml.MappingNode {
		return env
	}
	for i, value := range d.children(variables) {
		name := variables.Content[2*i].Value
		_, isSet := env[name]
		isOptions := strings.HasPrefix(value.Value, "-") && len(env) < maxVariables
		if len(value.Value) <= maxWordBytes && (addsArguments(name) || isOptions || isSet) {
			env[name] = maskExpressions(value.Value, outer)
		}
	}
	return env
}

// children are the items of a list, or the values of a mapping.
func (d *document) children(node *yaml.Node) []*yaml.Node {
	if node == nil {
		return nil
	}
	var children []*yaml.Node
	for i, child := range node.Content {
		if d.visited++; d.visited > maxNodes {
			break
		}
		if node.Kind == yaml.SequenceNode || i%2 == 1 {
			children = append(children, dealias(child))
		}
	}
	return children
}

func (d *document) get(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i+1 < len(mapping.Content) && d.visited < maxNodes; i += 2 {
		if d.visited++; mapping.Content[i].Value == key {
			return dealias(mapping.Content[i+1])
		}
	}
	return nil
}

func dealias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode && node.Alias != nil {
		return node.Alias
	}
	return node
}
