package terragrunt

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// maxDepth bounds how deeply locals, objects, templates and files may refer to each other.
const maxDepth = 200

// result is a value, of which parts may be unknown. If so, why has the first cause.
type result struct {
	value cty.Value
	why   *syntax.Problem
}

func unknown(pos syntax.Pos, message, hint string) result {
	return result{cty.DynamicVal, &syntax.Problem{Pos: pos, Message: message, Hint: hint}}
}

type memoKey struct {
	name        string
	assumeEmpty bool
}

// scope is one file as a unit sees it. Only what an expression asks for is evaluated.
type scope struct {
	*evaluation
	file *file
	// dir is what get_terragrunt_dir gives: in an included file, the including one's folder.
	dir string
	// fileDir is the folder in which expressions see the file itself.
	fileDir string
	locals  map[memoKey]result
	// includes are the files that this one includes.
	includes []*scope
	// The rest describe the include block that brought this file in, if one did.
	isIncluded, isMerged bool
	label                string
	// bound holds the variables of a template and its loops.
	bound map[string]result
}

func (e *evaluation) newScope(f *file, dir string) *scope {
	return &scope{evaluation: e, file: f, dir: dir, fileDir: e.folderOf(f.name), locals: map[memoKey]result{}}
}

func (s *scope) local(name string) result {
	key, expr := memoKey{name, s.assumeEmpty}, s.file.locals[name]
	if _, isKnown := s.locals[key]; !isKnown {
		s.locals[key] = unknown(syntax.At(expr.Range()), "local."+syntax.Shorten(name)+" depends on itself", "break the cycle")
		s.locals[key] = s.unbound().eval(expr)
	}
	return s.locals[key]
}

func (s *scope) unbound() *scope {
	plain := *s
	plain.bound = nil
	return &plain
}

func tooDeep(expr hclsyntax.Expression) result {
	return unknown(syntax.At(expr.Range()), "expressions refer to each other too deeply", "simplify them")
}

// eval evaluates as much of expr as can be known. It never fails: an error gives an unknown value.
func (s *scope) eval(expr hclsyntax.Expression) result {
	s.depth++
	defer func() { s.depth-- }()
	if s.depth > maxDepth {
		return tooDeep(expr)
	}
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return s.eval(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.eval(e.Wrapped)
	case *hclsyntax.ConditionalExpr:
		holds, why := s.condition(e.Condition)
		if why != nil {
			return result{cty.DynamicVal, why}
		}
		return s.eval(branch(e, holds))
	case *hclsyntax.ObjectConsExpr:
		return s.evalObject(e)
	case *hclsyntax.FunctionCallExpr:
		if merged, ok := s.evalMerge(e); ok {
			return merged
		}
	}
	return s.evalWhole(expr)
}

// evalOutermost is eval for an expression that is part of no other. A local was paid for when it was made, and cannot grow here.
func (s *scope) evalOutermost(expr hclsyntax.Expression) result {
	if reference, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok && len(reference.Traversal) == 2 && reference.Traversal.RootName() == "local" {
		if attribute, ok := reference.Traversal[1].(hcl.TraverseAttr); ok && s.file.locals[attribute.Name] != nil {
			return s.local(attribute.Name)
		}
	}
	return s.eval(expr)
}

func branch(conditional *hclsyntax.ConditionalExpr, holds bool) hclsyntax.Expression {
	if holds {
		return conditional.TrueResult
	}
	return conditional.FalseResult
}

// condition decides a condition. One that depends on a variable that is not set
// is decided as if that were empty, which picks a configuration's ordinary case.
func (s *scope) condition(expr hclsyntax.Expression) (bool, *syntax.Problem) {
	value, why := s.typed(expr, cty.Bool)
	if why != nil && s.sawUnset && !s.assumeEmpty {
		s.assumeEmpty = true
		assumed, stillUnknown := s.typed(expr, cty.Bool)
		s.assumeEmpty = false
		if stillUnknown == nil {
			value, why = assumed, nil
		}
	}
	return why == nil && value.RawEquals(cty.True), why
}

// typed evaluates expr to a known value of a primitive type, which may be null.
func (s *scope) typed(expr hclsyntax.Expression, want cty.Type) (cty.Value, *syntax.Problem) {
	return s.eval(expr).as(want, syntax.At(expr.Range()))
}

func (r result) as(want cty.Type, pos syntax.Pos) (cty.Value, *syntax.Problem) {
	if !r.value.IsKnown() {
		return cty.DynamicVal, cmp.Or(r.why, &syntax.Problem{Pos: pos, Message: "the value is known only to a run of Terragrunt"})
	}
	value, err := convert.Convert(r.value, want)
	if err != nil {
		return cty.DynamicVal, &syntax.Problem{Pos: pos, Message: "the value is not a " + want.FriendlyName()}
	}
	return value, nil
}

// evalObject keeps an error in one attribute from hiding the others.
func (s *scope) evalObject(object *hclsyntax.ObjectConsExpr) result {
	if last := s.file.records.get(object); last != nil && s.budget.Spend(last.steps) {
		return result{value: last.value}
	}
	spent, lookups := s.budget.Spent(), s.lookups
	values := make(map[string]cty.Value, len(object.Items))
	var why *syntax.Problem
	for _, item := range object.Items {
		key, problem := s.typed(item.KeyExpr, cty.String)
		if problem != nil {
			return result{cty.DynamicVal, problem}
		}
		if key.IsNull() {
			return unknown(syntax.At(item.KeyExpr.Range()), "a key is null", "")
		}
		attribute := s.eval(item.ValueExpr)
		values[key.AsString()], why = attribute.value, cmp.Or(why, attribute.why)
	}
	value := cty.ObjectVal(values)
	if why == nil && s.lookups == lookups {
		s.file.records.keep(object, record{value: value, steps: s.budget.Spent() - spent})
	}
	return result{value, why}
}

// evalMerge joins objects without looking into their attributes, so that a large one which many units share
// costs each only its keys. It reports false for any other call.
func (s *scope) evalMerge(call *hclsyntax.FunctionCallExpr) (merged result, ok bool) {
	if !isMerge(call) {
		return result{}, false
	}
	values := map[string]cty.Value{}
	for _, arg := range call.Args {
		part := s.eval(arg)
		if !part.value.IsKnown() || part.value.IsNull() || !part.value.Type().IsObjectType() {
			return result{}, false
		}
		for name := range part.value.Type().AttributeTypes() {
			values[name] = part.value.GetAttr(name)
		}
		merged.why = cmp.Or(merged.why, part.why)
	}
	merged.value = cty.ObjectVal(values)
	if merged.why != nil && merged.value.IsWhollyKnown() {
		merged.why = nil
	}
	return merged, true
}

func isMerge(call *hclsyntax.FunctionCallExpr) bool { return call.Name == "merge" && !call.ExpandFinal }

func (s *scope) evalWhole(expr hclsyntax.Expression) result {
	if s.spend(0) {
		return result{cty.DynamicVal, tooMuchWork(syntax.At(expr.Range()))}
	}
	ctx := s.pure().NewChild()
	var calls callLog
	if !s.budget.Exhausted() {
		ctx.Variables, calls.why = s.variables(expr)
		ctx.Functions = s.functions(expr, &calls)
	}
	if len(ctx.Variables)+len(ctx.Functions) > 0 {
		s.lookups++
	}
	value, problem := s.evalOrReuse(expr, ctx, &calls)
	switch {
	case problem != nil:
		return result{cty.DynamicVal, cmp.Or(calls.why, problem)}
	case calls.why == nil || value.IsWhollyKnown():
		return result{value: value}
	}
	return result{value, calls.why}
}

// functions binds those of Terragrunt's functions that expr calls.
func (s *scope) functions(expr hclsyntax.Expression, calls *callLog) map[string]function.Function {
	var functions map[string]function.Function
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		if !isCall {
			return nil
		}
		_, isPure := s.pure().Functions[call.Name]
		if _, isBound := functions[call.Name]; isPure || isBound {
			return nil
		}
		if functions == nil {
			functions = map[string]function.Function{}
		}
		functions[call.Name] = s.bind(call.Name, syntax.At(call.NameRange), calls)
		return nil
	})
	return functions
}
