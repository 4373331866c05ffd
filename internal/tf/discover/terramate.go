package discover

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func isTerramateFile(name string) bool {
	return strings.HasSuffix(name, ".tm.hcl") || strings.HasSuffix(name, ".tm") || strings.HasSuffix(name, ".tmgen")
}

// terramateConfig is what the Terramate files of one folder say, with those that they import.
type terramateConfig struct {
	// stackFile holds the stack block, if there is one.
	stackFile string
	// outputs go into each stack, and fromTop to one path from the repository's top.
	outputs, fromTop []terramateOutput
	unread           []syntax.Problem
	// reads are those files, and the links through which they were reached.
	reads []string
}

// terramateOutput is a generated lock or configuration file.
type terramateOutput struct {
	name string
	pos  syntax.Pos
	// conditional says that some stacks may not get it, and local that those below its folder do not.
	conditional, local bool
	// harmless says that it can bring in no provider, as with a backend.
	harmless bool
}

func (o terramateOutput) notCommitted() syntax.Problem {
	return problemAt(o.pos.File, o.pos.Line, fmt.Sprintf("Terramate generates %s, which is not committed", o.name), "run terramate generate, and commit the result")
}

// findTerramateStacks marks the stacks, and notes the generated files that they lack.
// What is committed is read as it stands, like the files of a plain root.
func (r *repository) findTerramateStacks() {
	configs := map[string]terramateConfig{}
	for dir, f := range r.byPath {
		if len(f.terramate) > 0 && r.skipFile(dir) == "" {
			configs[dir] = r.readTerramateFolder(f)
		}
	}
	// committed holds the outputs that some stack has in the repository.
	outputs, committed := map[string][]terramateOutput{}, map[syntax.Pos]bool{}
	for dir, config := range configs {
		for above := range treefs.Upwards(dir) {
			for _, output := range configs[above].outputs {
				if config.stackFile != "" && (above == dir || !output.local) {
					outputs[dir] = append(outputs[dir], output)
					committed[output.pos] = committed[output.pos] || r.has(path.Join(dir, output.name))
				}
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(configs)) {
		f := r.byPath[dir]
		missingBefore := len(f.missingFiles)
		f.isTerramate = configs[dir].stackFile != ""
		if f.isTerramate {
			f.reads = append(f.reads, configs[dir].stackFile)
			r.addTerramateOutputs(f, outputs[dir], committed)
		}
		for above := range treefs.Upwards(dir) {
			if len(f.configs) > 0 && (f.isTerramate || above == dir) {
				f.missingFiles = append(f.missingFiles, configs[above].unread...)
			}
		}
		// Where output is committed, a change to what it comes from shows in it.
		if len(f.missingFiles) > missingBefore {
			f.reads = append(f.reads, terramateReads(configs, dir)...)
		}
		r.addOutputsFromTop(configs, dir)
	}
}

// terramateReads lists the files that can bear on what is generated in dir: its own, those above it, and their imports.
func terramateReads(configs map[string]terramateConfig, dir string) []string {
	var reads []string
	for above := range treefs.Upwards(dir) {
		reads = append(reads, configs[above].reads...)
	}
	return reads
}

func (r *repository) addOutputsFromTop(configs map[string]terramateConfig, dir string) {
	for _, output := range configs[dir].fromTop {
		if target := r.byPath[path.Dir(output.name)]; target != nil && !r.has(output.name) {
			target.missingFiles = append(target.missingFiles, output.notCommitted())
			target.reads = append(target.reads, terramateReads(configs, dir)...)
		}
	}
}

func (r *repository) addTerramateOutputs(f *folder, outputs []terramateOutput, committed map[syntax.Pos]bool) {
	isHere := func(output terramateOutput) bool { return r.has(path.Join(f.path, output.name)) }
	commitsOutput := slices.ContainsFunc(outputs, isHere)
	for _, output := range outputs {
		problem := syntax.Problem{Pos: output.pos}
		switch {
		// We do not evaluate conditions. Where output is committed, a file's absence shows that its condition is false.
		case !isHere(output) && output.conditional && (commitsOutput || committed[output.pos]):
			continue
		case output.name == lockfile.Name:
			problem.Message, problem.Hint = "Terramate generates the lock, and would undo any change to it", "commit an ordinary lock in each stack"
		case isHere(output) || output.harmless:
			continue
		default:
			problem = output.notCommitted()
		}
		f.missingFiles = append(f.missingFiles, problem)
	}
}

func (r *repository) readTerramateFolder(f *folder) terramateConfig {
	var config terramateConfig
	var files []string
	for _, name := range f.terramate {
		config.read(r.files, path.Join(f.path, name))
		if output, isTemplate := strings.CutSuffix(name, ".tmgen"); !isTemplate {
			files = append(files, path.Join(f.path, name))
		} else if module.IsConfigFile(output) {
			config.outputs = append(config.outputs, terramateOutput{name: output, pos: syntax.Pos{File: path.Join(f.path, name), Line: 1}, local: true})
		}
	}
	for i := 0; i < len(files); i++ {
		body, problem := syntax.Outline(files[i], r.content(files[i]))
		if problem != nil {
			problem.Message = "what Terramate generates is not known: " + problem.Message
			config.unread = append(config.unread, *problem)
		}
		for _, block := range body.Blocks {
			switch block.Type {
			case "stack":
				config.stackFile = cmp.Or(config.stackFile, files[i])
			case "generate_hcl", "generate_file":
				config.addOutput(files[i], block)
			case "import":
				for _, name := range r.terramateImports(&config, files[i], block) {
					if !slices.Contains(files, name) {
						files = append(files, name)
						config.read(r.files, name)
					}
				}
			}
		}
	}
	return config
}

// read notes a file, and the links that lead to it.
func (c *terramateConfig) read(files fs.FS, name string) {
	resolved, links, err := treefs.Trace(files, name)
	c.reads = append(c.reads, links...)
	if err == nil {
		c.reads = append(c.reads, resolved)
	}
}

// terramateImports returns the files that an import block names. An absolute source counts from the repository's top.
func (r *repository) terramateImports(config *terramateConfig, file string, block syntax.Block) []string {
	source, _ := block.Attribute("source")
	pattern, _ := source.Value.PlainString()
	if fromTop, isAbsolute := strings.CutPrefix(pattern, "/"); isAbsolute {
		pattern = path.Clean(fromTop)
	} else {
		pattern = path.Join(path.Dir(file), pattern)
	}
	fixed := pattern
	if wildcard := strings.IndexAny(pattern, "*?["); wildcard >= 0 {
		fixed = pattern[:wildcard]
	}
	dir := path.Dir(fixed)
	resolved, links, err := treefs.Trace(r.files, dir)
	config.reads = append(config.reads, links...)
	if err != nil {
		return nil
	}
	var names []string
	for _, name := range r.below(resolved) {
		within, _ := relative(resolved, name)
		name = path.Join(dir, within)
		if matches, _ := path.Match(pattern, name); matches {
			names = append(names, name)
		}
	}
	return names
}

func (c *terramateConfig) addOutput(file string, block syntax.Block) {
	argument := func(name string) string {
		attribute, _ := block.Attribute(name)
		return attribute.Value.Text
	}
	if len(block.Labels) != 1 || argument("condition") == "false" {
		return
	}
	name := strings.Clone(path.Clean(block.Labels[0]))
	if !module.IsConfigFile(path.Base(name)) && name != lockfile.Name {
		return
	}
	isFiltered := slices.ContainsFunc(block.Blocks, func(inner syntax.Block) bool { return inner.Type == "stack_filter" })
	list := &c.outputs
	if argument("context") == "root" {
		list, name = &c.fromTop, strings.TrimPrefix(name, "/")
	}
	*list = append(*list, terramateOutput{
		harmless: block.Type == "generate_hcl" && !slices.ContainsFunc(block.Blocks, bearsOnProviders),
		name:     name, pos: syntax.Pos{File: file, Line: block.Line}, local: argument("inherit") == "false",
		conditional: isFiltered || cmp.Or(argument("condition"), "true") != "true" || !slices.Contains([]string{"", "true", "false"}, argument("inherit")),
	})
}

// bearsOnProviders reports whether a generated block can bring in a provider or a module.
func bearsOnProviders(block syntax.Block) bool {
	kind := block.Type
	if kind == "tm_dynamic" && len(block.Labels) == 1 {
		kind = block.Labels[0]
	}
	switch kind {
	case "locals", "variable", "output", "moved", "removed", "backend", "cloud", "lets", "assert", "stack_filter":
		return false
	case "terraform", "content":
		return slices.ContainsFunc(block.Blocks, bearsOnProviders)
	}
	return true
}

func byTerramate(f *folder) classification {
	// A stack with no configuration runs some other tool.
	if f.isTerramate && len(f.configs)+len(f.missingFiles) > 0 {
		return f.wrapperRoot("is a Terramate stack")
	}
	return classification{}
}

// skipFile returns the .tmskip by which Terramate passes over a folder, if there is one.
func (r *repository) skipFile(dir string) string {
	for above := range treefs.Upwards(dir) {
		if name := path.Join(above, ".tmskip"); r.has(name) {
			return name
		}
	}
	return ""
}

// unlessSkipped casts doubt on a root that Terramate passes over and in which nobody has run init.
func (r *repository) unlessSkipped(f *folder, found classification) classification {
	if !found.root || f.hasLock || f.named || f.policy.Root != nil {
		return found
	}
	name := r.skipFile(f.path)
	if name == "" {
		return found
	}
	f.reads = append(f.reads, name)
	return probablyRoot(found.reason + ", but lies under " + name)
}
