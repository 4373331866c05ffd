package terragrunt

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// maxIncludes bounds the include blocks of one file.
const maxIncludes = 100

// loadIncludes reads the files that s includes. What they would have added is reported if they cannot be read.
func (s *scope) loadIncludes() []*scope {
	for i, b := range s.file.blocks["include"] {
		if i == maxIncludes {
			s.unread("what the includes add", &syntax.Problem{Pos: b.pos, Message: "there are too many of them"})
			break
		}
		if included := s.include(b); included != nil {
			s.includes = append(s.includes, included)
		}
	}
	// Locals that were needed for a path did not see the includes yet.
	clear(s.locals)
	return s.includes
}

func (s *scope) include(b block) *scope {
	const what = "what the include adds"
	if b.attributes["path"] == nil {
		s.invalid(syntax.Problem{Pos: b.pos, Message: "the include block has no path", Hint: "add one"})
		return nil
	}
	text, why := s.text(b.attributes["path"])
	if why != nil {
		s.unread(what, why)
		return nil
	}
	name, err := s.find(s.dir, text)
	if err != nil {
		s.cannotInclude(what, syntax.At(b.attributes["path"].Range()), text, err)
		return nil
	}
	s.unit.Includes = append(s.unit.Includes, name)
	f, problem := s.parseShared(name)
	if problem != nil {
		s.invalid(*problem)
		return nil
	}
	if nested := f.blocks["include"]; len(nested) > 0 {
		s.unread(what, &syntax.Problem{Pos: nested[0].pos, Message: "Terragrunt allows only one level of includes", Hint: "include both files in the unit"})
	}
	included := s.newScope(f, s.dir)
	included.isIncluded, included.isMerged, included.label = true, true, b.label
	if expr := b.attributes["merge_strategy"]; expr != nil {
		strategy, why := s.text(expr)
		if why != nil {
			s.unread(what, why)
		}
		included.isMerged = why == nil && strategy != "no_merge"
	}
	return included
}

// cannotInclude makes a unit invalid if Terragrunt is sure not to find the file, and otherwise unread.
// A template may find it where a stack puts the copy.
func (s *scope) cannotInclude(what string, pos syntax.Pos, name string, cause error) {
	located, err := locate(s.dir, name)
	isTemplate := s.inTemplate || s.mayBeTemplate && (s.lacksValues() || s.isAboveAStack(path.Base(name)))
	if err != nil || !errors.Is(cause, errNotListed) || isTemplate || !s.leadsNowhere(located) {
		s.unread(what, cannotRead(pos, name, cause))
		return
	}
	s.invalid(syntax.Problem{Pos: pos, Message: "the included file " + syntax.Shorten(path.Base(name)) + " does not exist", Hint: "fix the path, or commit the file"})
}

// layers are the files whose settings make up a configuration. Later ones win.
func (s *scope) layers() []*scope {
	layers := slices.DeleteFunc(slices.Clone(s.includes), func(included *scope) bool { return !included.isMerged })
	return append(layers, s)
}

func (s *scope) includeVariable(d *usage) result {
	if len(s.includes) < len(s.file.blocks["include"]) {
		return unknown(d.pos, "an include could not be read", "")
	}
	exposed := map[string]lazy{}
	for _, included := range s.includes {
		exposed[included.label] = included.exposed()
	}
	if bare := exposed[""]; bare != nil && len(exposed) == 1 {
		return bare(d)
	}
	return objectOf(exposed)(d)
}

// exposed is a configuration as other files see it.
func (s *scope) exposed() lazy {
	layers := s.layers()
	parts := map[string]lazy{
		"locals":   s.lazyLocals(),
		"inputs":   func(*usage) result { return exposedInputs(layers) },
		"generate": func(*usage) result { return exposedGenerates(layers) },
	}
	for _, layer := range layers {
		blocks := layer.file.blocks
		s.spend(1 + len(layer.file.attributes) + len(blocks["terraform"]) + len(blocks["remote_state"]) + len(blocks["dependency"]))
		for name, expr := range layer.file.attributes {
			if name != "inputs" && name != "generate" {
				parts[name] = func(*usage) result { return layer.eval(expr) }
			}
		}
		for _, kind := range []string{"terraform", "remote_state"} {
			for _, b := range blocks[kind] {
				parts[kind] = layer.lazyAttributes(b.attributes)
			}
		}
		for _, b := range blocks["dependency"] {
			parts["dependency"] = func(*usage) result { return layer.variable("dependency", &usage{pos: b.pos}) }
		}
	}
	return objectOf(parts)
}

func exposedInputs(layers []*scope) result {
	merged := map[string]cty.Value{}
	var why *syntax.Problem
	for _, layer := range layers {
		expr := layer.file.attributes["inputs"]
		if expr == nil {
			continue
		}
		part := layer.eval(expr)
		if !part.value.IsKnown() {
			return part
		}
		for name, value := range members(part.value) {
			merged[name] = value
		}
		why = cmp.Or(why, part.why)
	}
	return result{cty.ObjectVal(merged), why}
}

// readConfig is read_terragrunt_config.
func (s *scope) readConfig(c call) (result, error) {
	target := c.text(0)
	if dir, err := locate(s.dir, target); err == nil && s.isFolder(s.withoutLinks(dir)) {
		target = path.Join(target, FileName)
		if s.has(path.Join(dir, JSONFileName)) {
			target += ".json"
		}
	}
	name, err := s.find(s.dir, target)
	switch {
	case errors.Is(err, errNotListed) && len(c.args) > 1:
		return result{value: c.args[1]}, nil
	case err != nil:
		return unreadable(c.pos, target, err)
	}
	key := memoKey{name, s.assumeEmpty}
	if _, isKnown := s.configs[key]; !isKnown {
		s.configs[key] = unknown(c.pos, "the file reads itself, directly or through others", "break the cycle")
		s.configs[key] = s.evalConfig(name, c.pos)
	}
	return s.configs[key], nil
}

func (s *scope) evalConfig(name string, pos syntax.Pos) result {
	f, problem := s.parseShared(name)
	if problem != nil {
		return result{cty.DynamicVal, problem}
	}
	// Problems in this file's includes matter only if the unit uses what they hide.
	before := s.unit
	config := s.newScope(f, s.folderOf(name))
	complete := len(config.loadIncludes()) == len(f.blocks["include"])
	s.unit = before
	if !complete {
		return unknown(pos, "an include of "+syntax.Shorten(name)+" could not be read", "")
	}
	return config.exposed()(&usage{whole: true, pos: pos})
}
