package terragrunt

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// readSettings reads what can change the engine's files, pins or lock, besides the source and the generated files.
func (s *scope) readSettings(layers []*scope) {
	for _, layer := range layers {
		s.checkSettings(layer.file, unitSchema())
	}
	s.checkAutoInclude(whatFiles, "terragrunt.autoinclude.hcl")
	if name := s.setVariable("CONFIG"); name != "" {
		s.unread(whatFiles, &syntax.Problem{Pos: syntax.Pos{File: s.file.name, Line: 1}, Message: name + " chooses another file", Hint: hintUnset})
	}
	if layer, expr := terraformSetting(layers, "copy_terraform_lock_file"); expr != nil {
		copies, why := layer.typed(expr, cty.Bool)
		s.unit.Root.KeepsSourceLock = why == nil && copies.RawEquals(cty.False)
	}
	for _, layer := range layers {
		if expr := layer.file.within("terraform", "exclude_from_copy"); expr != nil {
			layer.checkExclusions(expr)
		}
	}
	for _, arguments := range terraformBlocks(layers, "extra_arguments") {
		arguments.checkArguments()
	}
	for _, hook := range slices.Concat(terraformBlocks(layers, "before_hook"), terraformBlocks(layers, "after_hook")) {
		hook.checkHook()
	}
}

func terraformSetting(layers []*scope, name string) (*scope, hclsyntax.Expression) {
	return setting(layers, func(f *file) hclsyntax.Expression { return f.within("terraform", name) })
}

// scopedBlock is a block, with the scope in which it is evaluated.
type scopedBlock struct {
	block
	scope *scope
}

// terraformBlocks merges the blocks of one kind within the layers' terraform blocks, by label.
func terraformBlocks(layers []*scope, kind string) []scopedBlock {
	found := map[string]scopedBlock{}
	for _, layer := range layers {
		for _, terraform := range layer.file.blocks["terraform"] {
			for _, b := range terraform.blocks[kind] {
				found[b.label] = scopedBlock{b, layer}
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b scopedBlock) int { return cmp.Compare(a.label, b.label) })
}

// texts evaluates a list of strings, which may be nil. What is unknown of them is module.UnknownText.
func (s *scope) texts(expr hclsyntax.Expression) (texts []string) {
	if expr == nil {
		return nil
	}
	if list, isList := expr.(*hclsyntax.TupleConsExpr); isList {
		for _, item := range list.Exprs {
			text, _ := s.text(item)
			texts = append(texts, text)
		}
		return texts
	}
	value := s.eval(expr).value
	if value.IsNull() {
		return nil
	} else if !value.IsKnown() || !value.CanIterateElements() {
		return []string{module.UnknownText}
	}
	for _, item := range value.AsValueSlice() {
		if text, why := (result{value: item}).as(cty.String, syntax.Pos{}); why != nil {
			texts = append(texts, module.UnknownText)
		} else if !text.IsNull() {
			texts = append(texts, text.AsString())
		}
	}
	return texts
}

func isUnknown(text string) bool { return strings.Contains(text, module.UnknownText) }

// mayRunFor reports whether a block's commands may include one of those given.
func (b scopedBlock) mayRunFor(commands ...string) bool {
	return slices.ContainsFunc(b.scope.texts(b.attributes["commands"]), func(command string) bool {
		return isUnknown(command) || slices.Contains(commands, command)
	})
}

// checkArguments looks at what extra_arguments passes to the commands that read the lock's providers.
func (b scopedBlock) checkArguments() {
	if !b.mayRunFor("init", "get", "providers") {
		return
	}
	s, words := b.scope, b.scope.texts(b.attributes["arguments"])
	root := &s.unit.Root
	root.OpenInputs = root.OpenInputs || b.attributes["required_var_files"] != nil || b.attributes["optional_var_files"] != nil
	report := func(cause string) {
		s.unread("what init installs", &syntax.Problem{Pos: b.pos, Message: "extra_arguments " + quote(b.label) + " " + cause, Hint: hintAssume})
	}
	if expr := b.attributes["env_vars"]; expr != nil {
		variables, inner, why := s.entries(expr)
		if why != nil {
			report("sets variables that are not known")
		}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			switch {
			case strings.HasPrefix(name, "TF_VAR_"):
				root.OpenInputs = true
			case name == "TF_CLI_ARGS" || name == "TF_CLI_ARGS_init":
				text, _ := inner.text(variables[name])
				words = append(words, strings.Fields(text)...)
			case name == "TF_CLI_CONFIG_FILE" || name == "TERRAFORM_CONFIG":
				report("sets " + name)
			}
		}
	}
	isValue := false
	for _, word := range words {
		flag, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		switch {
		case isValue:
		case flag == "var" || flag == "var-file":
			root.OpenInputs = true
		case isUnknown(flag):
			report("passes an argument that is not known")
		case slices.Contains([]string{"upgrade", "plugin-dir", "from-module", "test-directory"}, flag) && value != "false":
			report("passes -" + flag)
		}
		isValue = !isValue && !hasValue && slices.Contains([]string{"var", "var-file", "backend-config"}, flag)
	}
}

// checkExclusions makes the unit unread if exclude_from_copy may keep a file from the engine.
// It compares single path elements, and so errs towards a match.
func (s *scope) checkExclusions(expr hclsyntax.Expression) {
	elements := map[string]bool{"main.tf": true, lockfile.Name: true}
	dir, _ := s.stored(s.unit.Root.Dir)
	for _, dir := range []string{dir, s.unit.SourceDir} {
		for _, name := range treefs.Below(s.listed, dir) {
			if module.IsInputFile(path.Base(name)) {
				for element := range strings.SplitSeq(relativePath(dir, name), "/") {
					elements[element] = true
				}
			}
		}
	}
	for _, pattern := range s.texts(expr) {
		last := path.Base(strings.TrimSuffix(strings.TrimSuffix(pattern, "/*"), "/**"))
		matches := isUnknown(pattern) || strings.Contains(pattern, "{") || module.IsInputFile(last)
		for element := range elements {
			matched, _ := path.Match(last, element)
			matches = matches || matched
		}
		if matches {
			s.unread(whatFiles, &syntax.Problem{Pos: syntax.At(expr.Range()), Message: "exclude_from_copy may leave out configuration or the lock", Hint: hintAssume})
			return
		}
	}
}

// checkAutoInclude reports a file beside the configuration that Terragrunt merges into it unasked.
func (s *scope) checkAutoInclude(what, base string) {
	if name, err := s.stored(path.Join(s.dir, base)); err == nil && (isFetched(name) || s.has(name)) {
		s.unread(what, &syntax.Problem{Pos: syntax.Pos{File: name, Line: 1}, Message: "this file is merged in, and is not read"})
	}
}

const (
	hintUnset  = "unset it for this run"
	hintAssume = "if it changes no provider, set assume-complete for the unit"
)

// setVariable returns the name under which one of Terragrunt's own variables is set, or "".
func (r *Reader) setVariable(name string) string {
	for _, prefix := range []string{"TG_", "TERRAGRUNT_"} {
		if r.env[prefix+name] != "" {
			return prefix + name
		}
	}
	return ""
}

// overriddenSource says why a source is not the one that is written, if one of these variables is set.
func (r *Reader) overriddenSource(pos syntax.Pos, variables ...string) *syntax.Problem {
	for _, variable := range variables {
		if name := r.setVariable(variable); name != "" {
			return &syntax.Problem{Pos: pos, Message: name + " replaces sources", Hint: hintUnset}
		}
	}
	return nil
}

// rewrittenSource says why a block's source is not the one that is written, if it asks for that.
func (s *scope) rewrittenSource(b block) *syntax.Problem {
	rewrites, why := s.flag(b, "update_source_with_cas", false)
	if rewrites {
		return &syntax.Problem{Pos: b.pos, Message: "update_source_with_cas rewrites the source", Hint: "give the source as a git address"}
	}
	return why
}
