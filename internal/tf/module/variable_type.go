package module

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/org/lock-guard/internal/tf/eval"
)

// variableType is a variable's type. The zero value takes every value as it is.
type variableType struct {
	constraint cty.Type
	defaults   *typeexpr.Defaults
	// numeric says that strings may become numbers.
	numeric bool
	// steps bounds what converting costs for each step of the value.
	steps int
}

// asType reads e, which may be nil, as a type. One that is malformed or beyond the limits counts as none.
func (e *expression) asType() variableType {
	if e == nil {
		return variableType{}
	}
	return e.typed.Get(func() variableType {
		tree, problem := e.ParseReference()
		if problem != nil {
			return variableType{}
		}
		t := variableType{numeric: strings.Contains(e.Text, "number")}
		if !t.measure(tree) {
			return variableType{}
		}
		var diags hcl.Diagnostics
		if t.constraint, t.defaults, diags = typeexpr.TypeConstraintWithDefaults(tree); diags.HasErrors() {
			return variableType{}
		}
		return t
	})
}

// measure tries the defaults of optional attributes, which typeexpr evaluates with no bound.
func (t *variableType) measure(tree hclsyntax.Expression) (safe bool) {
	var budget eval.Budget
	safe = true
	_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
		t.steps++
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "optional" && len(call.Args) > 1 {
			value, problem := budget.Evaluate(call.Args[1], nil)
			safe = safe && problem == nil && !t.overflows(value)
			t.steps += eval.Cost(value)
		}
		return nil
	})
	return safe
}

func (t variableType) overflows(value cty.Value) bool {
	return t.numeric && eval.HoldsHugeNumeral(value)
}

func (t variableType) apply(value cty.Value, budget *eval.Budget) (cty.Value, bool) {
	if t.constraint == cty.NilType {
		return value, true
	}
	steps := t.steps
	if t.defaults != nil {
		steps = int(min(int64(steps)*int64(eval.Cost(value)), eval.MaxSteps+1))
	}
	if !budget.Spend(steps) || t.overflows(value) {
		return cty.DynamicVal, false
	}
	if t.defaults != nil && !value.IsNull() {
		value = t.defaults.Apply(value)
	}
	converted, err := convert.Convert(value, t.constraint)
	return converted, err == nil
}
