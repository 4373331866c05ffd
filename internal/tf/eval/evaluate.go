// Package eval evaluates HCL expressions from untrusted files, with the engines'
// pure functions and within a budget of work. It also decides which environment
// variables such an expression may see.
package eval

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/syntax"
)

const (
	// MaxSteps is a Budget's size. A step is one expression, one element of
	// a result, or bytesPerStep bytes of a string.
	MaxSteps     = 2_000_000
	bytesPerStep = 8
)

// CutShort is the cause of whatever is unknown because a timeout or a signal ended the work.
const CutShort = "the run was cut short"

// ErrOverBudget is our own refusal, and says nothing of what the engines would do.
var ErrOverBudget = errors.New("the expression takes too much work or gives too large a value to be evaluated")

// Budget bounds the work of a series of evaluations, such as all the locals of
// one configuration. Its zero value has MaxSteps to spend. It is not safe for concurrent use.
type Budget struct {
	// Done may be nil. Once it is closed, the Budget is spent.
	Done <-chan struct{}

	spent int
}

// Evaluate evaluates one expression within a Budget of its own.
func Evaluate(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, *syntax.Problem) {
	return new(Budget).Evaluate(expr, ctx)
}

// Evaluate returns the value of expr, which may be unknown if ctx holds unknown
// values. With a problem, the value is cty.DynamicVal. It never panics, and
// leaves expr as it is, so that goroutines can share one.
func (b *Budget) Evaluate(expr hcl.Expression, ctx *hcl.EvalContext) (value cty.Value, problem *syntax.Problem) {
	defer func() {
		// A function such as try may have swallowed the panic that the budget raised.
		switch cause := recover(); {
		case b.Exhausted() && b.Stopped():
			value, problem = cty.DynamicVal, &syntax.Problem{Pos: syntax.At(expr.Range()), Message: CutShort}
		case b.Exhausted():
			value, problem = cty.DynamicVal, &syntax.Problem{Pos: syntax.At(expr.Range()), Message: ErrOverBudget.Error(), Hint: "simplify it"}
		case cause != nil:
			value, problem = cty.DynamicVal, &syntax.Problem{Pos: syntax.At(expr.Range()), Message: syntax.Clause(fmt.Sprint("the expression cannot be evaluated: ", cause))}
		}
	}()
	bounded := expr
	if native, ok := expr.(hclsyntax.Expression); ok {
		bounded = b.meter(native)
	}
	value, diags := bounded.Value(ctx)
	if problem := syntax.FirstProblem(expr.Range().Filename, diags); problem != nil {
		return cty.DynamicVal, problem
	}
	return value, nil
}

// Exhausted reports whether b is spent, so that every further evaluation fails.
func (b *Budget) Exhausted() bool { return b.spent > MaxSteps }

// Spent returns the steps that have been paid.
func (b *Budget) Spent() int { return b.spent }

// Stopped reports whether Done is closed.
func (b *Budget) Stopped() bool {
	select {
	case <-b.Done:
		return true
	default:
		return false
	}
}

// Spend pays for work that is done outside an expression, and reports whether b could afford it.
func (b *Budget) Spend(steps int) bool {
	if b.Stopped() {
		steps = overBudget
	}
	b.spent = min(b.spent+min(steps, overBudget), overBudget)
	return !b.Exhausted()
}

// mustSpend panics when the budget is gone: hclsyntax has no other way to stop a loop.
func (b *Budget) mustSpend(steps int) {
	if !b.Spend(steps) {
		panic(ErrOverBudget)
	}
}
