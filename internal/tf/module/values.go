package module

import (
	"maps"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// values are the expressions from which a source or version may be computed.
type values struct {
	locals arguments
	// variables and calls hold the arguments of those blocks, by label.
	variables, calls map[string]arguments
	// assigned are the arguments of a tfvars file.
	assigned arguments
	problem  *moduleProblem
}

type arguments map[string]*expression

// expression is parsed when it is first evaluated.
type expression struct {
	syntax.Expr
	// file is the one that holds it.
	file position
	// plain says that a string in JSON is no template.
	plain  bool
	parsed memo.Lazy[parsed]
	typed  memo.Lazy[variableType]
}

type parsed struct {
	tree    hclsyntax.Expression
	problem *syntax.Problem
}

func (e *expression) parse() parsed {
	return e.parsed.Get(func() (p parsed) {
		if e.plain {
			p.tree, p.problem = e.ParseLiteral()
		} else {
			p.tree, p.problem = e.Parse()
		}
		return p
	})
}

func newValues() *values {
	return &values{locals: arguments{}, variables: map[string]arguments{}, calls: map[string]arguments{}}
}

func (d *document) argumentsOf(body syntax.Body, plain bool) arguments {
	all := arguments{}
	for _, attribute := range body.Attributes {
		value := attribute.Value
		if all[attribute.Name] != nil || value.IsZero() {
			// A template would choose among its branches.
			value = syntax.Expr{Text: UnknownText}
		}
		all[attribute.Name] = &expression{Expr: value, file: d.at(0), plain: plain}
	}
	return all
}

// overlay adds arguments to those of a block, as an override does.
func overlay(blocks map[string]arguments, label string, more arguments) {
	if blocks[label] == nil {
		blocks[label] = arguments{}
	}
	maps.Copy(blocks[label], more)
}

func (d *document) values() *values {
	return d.valued.Get(func() *values {
		body, problem := d.outline()
		found := newValues()
		found.problem, found.assigned = problem, d.argumentsOf(body.Body, true)
		for _, block := range body.Blocks {
			switch {
			case block.Type == "locals":
				maps.Copy(found.locals, d.argumentsOf(block.Body, false))
			case block.Type == "variable" && len(block.Labels) == 1:
				overlay(found.variables, block.Labels[0], d.argumentsOf(block.Body, true))
			case block.Type == "module" && len(block.Labels) == 1:
				overlay(found.calls, block.Labels[0], d.argumentsOf(block.Body, false))
			}
		}
		return found
	})
}

func (m *module) values() *values {
	return m.valued.Get(func() *values {
		merged := newValues()
		for _, f := range m.files {
			found := f.doc.values()
			maps.Copy(merged.locals, found.locals)
			for name, declared := range found.variables {
				overlay(merged.variables, name, declared)
			}
			for name, passed := range found.calls {
				overlay(merged.calls, name, passed)
			}
		}
		return merged
	})
}
