package terragrunt

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// usage is the tree of attribute names that an expression refers to.
type usage struct {
	// whole says that the value itself is used, and so every attribute.
	whole bool
	parts map[string]*usage
	pos   syntax.Pos
}

func (d *usage) add(traversal hcl.Traversal) {
	for _, step := range traversal {
		var name string
		switch step := step.(type) {
		case hcl.TraverseRoot:
			name = step.Name
		case hcl.TraverseAttr:
			name = step.Name
		default:
			d.whole = true
			return
		}
		if d.parts == nil {
			d.parts = map[string]*usage{}
		}
		if d.parts[name] == nil {
			d.parts[name] = &usage{pos: syntax.At(step.SourceRange())}
		}
		d = d.parts[name]
	}
	d.whole = true
}

// lazy is a value that works out only the parts that are used.
type lazy func(*usage) result

func lazyObject[V any](from map[string]V, get func(name string, d *usage) result) lazy {
	return func(d *usage) result {
		names := maps.Keys(d.parts)
		if d.whole {
			names = maps.Keys(from)
		}
		values := map[string]cty.Value{}
		var why *syntax.Problem
		for _, name := range slices.Sorted(names) {
			if _, exists := from[name]; !exists {
				continue
			}
			inner := d.parts[name]
			if d.whole {
				inner = d
			}
			part := get(name, inner)
			// Most of what is wanted of another file are its locals, so their causes come first.
			if values[name] = part.value; name == "locals" {
				why = cmp.Or(part.why, why)
			}
			why = cmp.Or(why, part.why)
		}
		return result{cty.ObjectVal(values), why}
	}
}

func objectOf(parts map[string]lazy) lazy {
	return lazyObject(parts, func(name string, d *usage) result { return parts[name](d) })
}

func (s *scope) lazyLocals() lazy {
	return lazyObject(s.file.locals, func(name string, _ *usage) result { return s.local(name) })
}

func (s *scope) lazyAttributes(from attributes) lazy {
	return lazyObject(from, func(name string, _ *usage) result { return s.eval(from[name]) })
}

// variables evaluates what expr refers to.
func (s *scope) variables(expr hclsyntax.Expression) (map[string]cty.Value, *syntax.Problem) {
	var wanted usage
	for _, traversal := range expr.Variables() {
		wanted.add(traversal)
	}
	if wanted.parts == nil {
		return nil, nil
	}
	values := map[string]cty.Value{}
	var why *syntax.Problem
	for _, name := range slices.Sorted(maps.Keys(wanted.parts)) {
		variable := s.variable(name, wanted.parts[name])
		values[name], why = variable.value, cmp.Or(why, variable.why)
	}
	return values, why
}

func (s *scope) variable(name string, d *usage) result {
	if bound, isBound := s.bound[name]; isBound {
		return bound
	}
	switch plain := s.unbound(); name {
	case "local":
		return plain.lazyLocals()(d)
	case "include":
		return plain.includeVariable(d)
	case "feature":
		return plain.featureVariable(d)
	case "values":
		return plain.valuesVariable(d)
	case "dependency":
		return unknown(d.pos, "a dependency's outputs are in its state", hintLiteral)
	}
	return unknown(d.pos, "there is no variable named "+syntax.Shorten(name), "")
}

// featureVariable gives each flag its default.
func (s *scope) featureVariable(d *usage) result {
	if name := s.setVariable("FEATURE"); name != "" {
		return unknown(d.pos, name+" overrides feature flags", hintUnset)
	}
	flags := map[string]lazy{}
	for _, layer := range s.layers() {
		s.spend(len(layer.file.blocks["feature"]))
		for _, b := range layer.file.blocks["feature"] {
			if expr := b.attributes["default"]; expr != nil {
				flags[b.label] = layer.lazyAttributes(attributes{"value": expr})
			}
		}
	}
	return objectOf(flags)(d)
}

const valuesFileName = "terragrunt.values.hcl"

// lacksValues reports whether the file refers to values, and none lie beside it.
func (s *scope) lacksValues() bool {
	if !s.file.usesValues {
		return false
	}
	exists, _ := s.exists(path.Join(s.dir, valuesFileName))
	return !exists
}

func (s *scope) valuesVariable(d *usage) result {
	generated := s.copies[s.dir]
	if generated != nil && generated.values != nil {
		return *generated.values
	}
	name, err := s.find(s.dir, valuesFileName)
	if err != nil && generated != nil {
		return result{value: cty.EmptyObjectVal}
	} else if err != nil {
		return unknown(d.pos, "values come from the stack that generates this unit", hintLiteral)
	}
	f, problem := s.parseShared(name)
	if problem != nil {
		return result{cty.DynamicVal, problem}
	}
	return s.newScope(f, s.dir).lazyAttributes(f.attributes)(d)
}

// variableExpr refers to a bound variable, from the place of another expression.
func variableExpr(name string, at hclsyntax.Expression) hclsyntax.Expression {
	return &hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: name, SrcRange: at.Range()}}, SrcRange: at.Range()}
}
