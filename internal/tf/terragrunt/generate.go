package terragrunt

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// generators merges by name the layers' generate blocks, and the entries of the attribute of that name.
// If it also returns a problem, some may be missing.
func generators(layers []*scope) (map[string]scopedBlock, *syntax.Problem) {
	found := map[string]scopedBlock{}
	var why *syntax.Problem
	for _, layer := range layers {
		for _, b := range layer.file.blocks["generate"] {
			found[b.label] = scopedBlock{b, layer}
		}
		if expr := layer.file.attributes["generate"]; expr != nil {
			entries, inner, problem := layer.entries(expr)
			why = cmp.Or(why, problem)
			for name, entry := range entries {
				g, problem := inner.generatorOf(name, entry)
				found[name], why = g, cmp.Or(why, problem)
				layer.checkBlock(g.block, generateSchema())
			}
		}
	}
	return found, why
}

func (s *scope) generatorOf(name string, expr hclsyntax.Expression) (scopedBlock, *syntax.Problem) {
	settings, inner, why := s.entries(expr)
	return scopedBlock{block{label: name, attributes: settings, pos: syntax.At(expr.Range())}, inner}, why
}

// entries takes an object apart into expressions, and returns the scope in which
// to evaluate them. Those that are written out keep their templates and lines.
func (s *scope) entries(expr hclsyntax.Expression) (attributes, *scope, *syntax.Problem) {
	found, pos := attributes{}, syntax.At(expr.Range())
	if object, isObject := expr.(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			key, why := s.typed(item.KeyExpr, cty.String)
			if why != nil {
				return nil, s, why
			}
			if !key.IsNull() {
				found[key.AsString()] = item.ValueExpr
			}
		}
		return found, s, nil
	}
	object := s.eval(expr)
	if !object.value.IsKnown() {
		_, why := object.as(cty.String, pos)
		return nil, s, why
	}
	inner := *s
	inner.bound = map[string]result{}
	for name, value := range members(object.value) {
		inner.bound[name] = result{value, object.why}
		found[name] = variableExpr(name, expr)
	}
	return found, &inner, nil
}

func (e *evaluation) readGenerated(layers []*scope) {
	found, why := generators(layers)
	if why != nil {
		e.unread("which files are generated", why)
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		found[name].addTo(&e.unit.Root)
	}
	// The backend's file needs no provider, but it may replace one of the module's that does.
	layer, expr := setting(layers, func(f *file) hclsyntax.Expression { return f.within("remote_state", "generate") })
	if expr == nil {
		if layer, expr = setting(layers, func(f *file) hclsyntax.Expression { return f.attributes["remote_state"] }); expr == nil {
			return
		}
		var state attributes
		if state, layer, _ = layer.entries(expr); state["generate"] == nil {
			return
		}
		expr = state["generate"]
	}
	backend, _ := layer.generatorOf("backend", expr)
	if name, why := backend.setting("path"); why == nil && isLoaded(name) && path.Dir(name) == "." {
		exists, _ := backend.setting("if_exists")
		e.unit.Root.Generated = append(e.unit.Root.Generated, module.Generated{
			Name: path.Clean(name), Content: emptyFile(name), KeepExisting: exists == "skip", Pos: backend.pos,
			Guard: guardOf(exists), GuardPos: backend.pos,
		})
	}
}

// setting is the text of an attribute; empty if it is not set.
func (g scopedBlock) setting(name string) (string, *syntax.Problem) {
	if g.attributes[name] == nil {
		return "", nil
	}
	return g.scope.text(g.attributes[name])
}

// guardOf takes the value of if_exists or if_disabled.
func guardOf(action string) module.Guard {
	switch action {
	case "error":
		return module.GuardAll
	case "overwrite_terragrunt", "remove_terragrunt":
		return module.GuardUnsigned
	}
	return module.NoGuard
}

// isLoaded reports whether init reads a file of this name.
func isLoaded(name string) bool {
	ext := path.Ext(strings.TrimSuffix(name, ".json"))
	return ext == ".tf" || ext == ".tofu" || strings.HasSuffix(name, "test.hcl") && module.IsInputFile(path.Base(name))
}

func emptyFile(name string) []byte {
	if strings.HasSuffix(name, ".json") {
		return []byte("{}")
	}
	return nil
}

func (g scopedBlock) addTo(root *module.Root) {
	what := "which providers generate " + quote(g.label) + " adds"
	name, whyName := g.setting("path")
	disabled, whyDisabled := g.setting("disable")
	exists, whyExists := g.setting("if_exists")
	isVars := strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
	if path.Base(name) == lockfile.Name && disabled != "true" {
		g.scope.unread("which lock the engine sees", &syntax.Problem{Pos: g.pos, Message: "generate " + quote(g.label) + " writes it", Hint: "commit the lock instead"})
	}
	if !isLoaded(name) && !isVars && !strings.HasSuffix(name, module.UnknownText) || g.attributes["contents"] == nil {
		return
	}
	generated := module.Generated{Name: path.Clean(name), Content: emptyFile(name), KeepExisting: exists == "skip", Pos: g.pos}
	generated.Guard, generated.GuardPos = guardOf(exists), g.pos
	if disabled == "true" {
		if action, _ := g.setting("if_disabled"); strings.HasPrefix(action, "remove") && whyName == nil {
			generated.KeepExisting, generated.Guard = false, guardOf(action)
			root.Generated = append(root.Generated, generated)
		}
		return
	}
	content := g.scope.contents(name, g.attributes["contents"])
	whyTarget := cmp.Or(whyDisabled, whyExists)
	if strings.HasSuffix(name, module.UnknownText) {
		whyTarget = whyName
	} else if path.Dir(generated.Name) != "." {
		whyTarget = &syntax.Problem{Pos: g.pos, Message: "it writes into another folder than the root's", Hint: "commit that file instead"}
	}
	switch {
	case isVars && (content.why != nil || whyTarget != nil):
		root.OpenInputs = true
		return
	case content.why != nil:
		g.scope.unread(what, content.why)
	case whyTarget != nil && (whyTarget == whyName || content.hasNeeds(g.scope.Reader)):
		g.scope.unread(what, whyTarget)
	}
	if whyTarget == nil {
		generated.Content, generated.Pos, generated.Verbatim = content.text, content.origin, content.verbatim
		generated.Causes = content.causes
		root.Generated = append(root.Generated, generated)
	}
}

func quote(name string) string { return `"` + syntax.Shorten(name) + `"` }

// exposedGenerates gives other files the generators, with contents as far as they are known.
func exposedGenerates(layers []*scope) result {
	found, why := generators(layers)
	if why != nil {
		return result{cty.DynamicVal, why}
	}
	values := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		g := found[name]
		settings := g.scope.lazyAttributes(g.attributes)(&usage{whole: true})
		values[name] = settings.value
		if settled := members(settings.value); settings.why != nil && g.attributes["contents"] != nil {
			target, _ := g.setting("path")
			if content := g.scope.contents(target, g.attributes["contents"]); content.why == nil {
				settled["contents"] = cty.StringVal(string(content.text))
				values[name] = cty.ObjectVal(settled)
			}
		}
		why = cmp.Or(why, settings.why)
	}
	return result{cty.ObjectVal(values), why}
}
