package terragrunt

import (
	"cmp"
	"reflect"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// minRecorded is the cost, in steps, below which an expression is evaluated faster than it is recorded.
const minRecorded = 32

// record is one evaluation of an expression. The value depends only on the
// variables and on what the calls gave, so it holds for each unit that sees the same.
type record struct {
	variables map[string]cty.Value
	calls     []madeCall
	value     cty.Value
	// steps is what the evaluation cost apart from its calls. A unit that reuses the value pays the same.
	steps int
}

// records holds the last record of each costly expression of a file.
// One is enough, since units are read in order of their paths, and neighbours see the same parents.
type records struct {
	mutex sync.RWMutex
	last  map[hclsyntax.Expression]*record
}

func (r *records) get(expr hclsyntax.Expression) *record {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	return r.last[expr]
}

func (r *records) keep(expr hclsyntax.Expression, made record) {
	if made.steps < minRecorded {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.last == nil {
		r.last = map[hclsyntax.Expression]*record{}
	}
	r.last[expr] = &made
}

// madeCall is a call of one of Terragrunt's functions, with what it gave.
type madeCall struct {
	builtin builtin
	call    call
	value   cty.Value
	err     error
}

// callLog lists the calls that the evaluation of one expression makes.
type callLog struct {
	made []madeCall
	// used counts the calls that the evaluation has reached. Any others were made ahead, to compare with a record.
	used int
	// steps is what the calls took from the unit's budget.
	steps int
	// why is the first cause of an unknown value.
	why *syntax.Problem
}

// next makes the evaluation's next call, unless that was made ahead.
func (l *callLog) next(s *scope, b builtin, c call) madeCall {
	if l.used == len(l.made) {
		l.add(s, b, c)
	}
	l.used++
	return l.made[l.used-1]
}

func (l *callLog) add(s *scope, b builtin, c call) madeCall {
	spent := s.budget.Spent()
	given, err := s.run(b, c)
	made := madeCall{b, c, given.value, err}
	l.made, l.why = append(l.made, made), cmp.Or(l.why, given.why)
	l.steps += s.budget.Spent() - spent
	return made
}

// repeats makes the calls of a record, and reports whether each gives what it gave before.
// It stops at the first that does not, so it makes only calls that an evaluation would make too.
func (l *callLog) repeats(s *scope, calls []madeCall) bool {
	for _, before := range calls {
		// Unlike RawEquals, DeepEqual does not look into the parts that both values share.
		if now := l.add(s, before.builtin, before.call); (now.err == nil) != (before.err == nil) || !reflect.DeepEqual(now.value, before.value) {
			return false
		}
	}
	return true
}

// evalOrReuse takes the value that expr had for the last unit, if this unit gives it the same variables and answers.
func (s *scope) evalOrReuse(expr hclsyntax.Expression, ctx *hcl.EvalContext, calls *callLog) (cty.Value, *syntax.Problem) {
	last := s.file.records.get(expr)
	if last != nil && !s.budget.Exhausted() && reflect.DeepEqual(last.variables, ctx.Variables) && calls.repeats(s, last.calls) && s.budget.Spend(last.steps) {
		return last.value, nil
	}
	spent := s.budget.Spent() - calls.steps
	value, problem := s.budget.Evaluate(expr, ctx)
	if problem == nil {
		s.file.records.keep(expr, record{ctx.Variables, calls.made, value, s.budget.Spent() - spent - calls.steps})
	}
	return value, problem
}

// pureFunctions are the engines' functions, but each text is decoded once, whichever file asks.
func pureFunctions() map[string]function.Function {
	functions := eval.Functions()
	for _, name := range []string{"jsondecode", "yamldecode"} {
		decode := functions[name]
		var decoded memo.Results[cty.Value, error]
		functions[name] = function.New(&function.Spec{
			Params: decode.Params(),
			Type:   function.StaticReturnType(cty.DynamicPseudoType),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				return decoded.Get(args[0].AsString(), func() (cty.Value, error) { return decode.Call(args) })
			},
		})
	}
	return functions
}
