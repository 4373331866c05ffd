package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// stepsPerDiagnostic is the price of a failure, which costs far more than a value.
const stepsPerDiagnostic = 20

// metered is an expression that pays for each value it gives.
type metered struct {
	hclsyntax.Expression
	budget *Budget
	// numeric says that a string result may be converted to a number.
	numeric bool
}

func (m *metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, diags := m.Expression.Value(ctx)
	m.budget.mustSpend(costWithin(value, MaxSteps-m.budget.spent) + stepsPerDiagnostic*len(diags))
	if m.numeric && isHugeNumeral(value) {
		m.budget.mustSpend(overBudget)
	}
	return value, diags
}

// UnwrapExpression lets hcl's static analysis see the expression inside.
func (m *metered) UnwrapExpression() hcl.Expression { return m.Expression }

// meter returns a copy of expr in which every node is metered.
func (b *Budget) meter(expr hclsyntax.Expression) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	b.mustSpend(1)
	return &metered{Expression: b.meterChildren(expr), budget: b}
}

func (b *Budget) meterOperand(expr hclsyntax.Expression, op *hclsyntax.Operation) hclsyntax.Expression {
	if op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual {
		return b.meter(expr)
	}
	return b.meterNumeral(expr)
}

func (b *Budget) meterNumeral(expr hclsyntax.Expression) hclsyntax.Expression {
	b.mustSpend(1)
	return &metered{Expression: b.meterChildren(expr), budget: b, numeric: true}
}

func (b *Budget) meterAll(exprs []hclsyntax.Expression) []hclsyntax.Expression {
	copies := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		copies[i] = b.meter(expr)
	}
	return copies
}

func (b *Budget) meterChildren(expr hclsyntax.Expression) hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.BinaryOpExpr:
		c := *e
		c.LHS, c.RHS = b.meterOperand(e.LHS, e.Op), b.meterOperand(e.RHS, e.Op)
		return &c
	case *hclsyntax.UnaryOpExpr:
		c := *e
		c.Val = b.meterOperand(e.Val, e.Op)
		return &c
	case *hclsyntax.ConditionalExpr:
		c := *e
		c.Condition, c.TrueResult, c.FalseResult = b.meter(e.Condition), b.meter(e.TrueResult), b.meter(e.FalseResult)
		return &c
	case *hclsyntax.ForExpr:
		c := *e
		c.CollExpr, c.CondExpr = b.meter(e.CollExpr), b.meter(e.CondExpr)
		c.KeyExpr, c.ValExpr = b.meter(e.KeyExpr), b.meter(e.ValExpr)
		return &c
	case *hclsyntax.FunctionCallExpr:
		c := *e
		c.Args = b.meterAll(e.Args)
		return &c
	case *hclsyntax.IndexExpr:
		c := *e
		c.Collection, c.Key = b.meter(e.Collection), b.meterNumeral(e.Key)
		return &c
	case *hclsyntax.RelativeTraversalExpr:
		b.meterTraversal(e.Traversal)
		c := *e
		c.Source = b.meter(e.Source)
		return &c
	case *hclsyntax.ScopeTraversalExpr:
		b.meterTraversal(e.Traversal)
		return e
	case *hclsyntax.SplatExpr:
		c := *e
		c.Source, c.Each = b.meter(e.Source), b.meter(e.Each)
		return &c
	case *hclsyntax.ParenthesesExpr:
		return b.meterChildren(e.Expression)
	}
	return b.meterConstructor(expr)
}

func (b *Budget) meterConstructor(expr hclsyntax.Expression) hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		c := *e
		c.Exprs = b.meterAll(e.Exprs)
		return &c
	case *hclsyntax.ObjectConsExpr:
		c := *e
		c.Items = make([]hclsyntax.ObjectConsItem, len(e.Items))
		for i, item := range e.Items {
			c.Items[i] = hclsyntax.ObjectConsItem{KeyExpr: b.meter(item.KeyExpr), ValueExpr: b.meter(item.ValueExpr)}
		}
		return &c
	case *hclsyntax.ObjectConsKeyExpr:
		if _, bare := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); bare {
			return e
		}
		c := *e
		c.Wrapped = b.meter(e.Wrapped)
		return &c
	case *hclsyntax.TemplateExpr:
		c := *e
		c.Parts = b.meterAll(e.Parts)
		return &c
	case *hclsyntax.TemplateJoinExpr:
		return &hclsyntax.TemplateJoinExpr{Tuple: b.meter(e.Tuple)}
	case *hclsyntax.TemplateWrapExpr:
		c := *e
		c.Wrapped = b.meter(e.Wrapped)
		return &c
	}
	return expr
}

// meterTraversal checks literal keys, which are not nodes of their own.
func (b *Budget) meterTraversal(traversal hcl.Traversal) {
	for _, step := range traversal {
		if index, ok := step.(hcl.TraverseIndex); ok && (Cost(index.Key) > MaxSteps || isHugeNumeral(index.Key)) {
			b.mustSpend(overBudget)
		}
	}
}
