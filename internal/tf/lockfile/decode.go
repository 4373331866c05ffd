package lockfile

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// decodeBlocks reads a lock in any spelling that HCL allows.
func decodeBlocks(src []byte) ([]block, *Problem) {
	body, problem := syntax.Parse(Name, src)
	if problem != nil {
		return nil, fromSyntax(problem)
	}
	// The engines reserve module blocks, and only warn of them.
	content, diags := body.Content(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "provider", LabelNames: []string{"address"}},
		{Type: "module", LabelNames: []string{"path"}},
	}})
	if problem := syntax.FirstProblem(Name, diags); problem != nil {
		return nil, fromSyntax(problem)
	}
	var blocks []block
	for _, declared := range content.Blocks.OfType("provider") {
		b, problem := decodeBlock(declared)
		if problem != nil {
			return nil, fromSyntax(problem)
		}
		blocks = append(blocks, b)
	}
	return blocks, nil
}

func fromSyntax(found *syntax.Problem) *Problem {
	problem := &Problem{Line: found.Pos.Line, Message: found.Message}
	if found.Hint != "" {
		problem.Message += "; " + found.Hint
	}
	return problem
}

func decodeBlock(declared *hcl.Block) (block, *syntax.Problem) {
	b := block{address: text{declared.Labels[0], declared.DefRange.Start.Line}}
	content, diags := declared.Body.Content(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{
		{Name: "version"}, {Name: "constraints"}, {Name: "hashes"},
	}})
	problem := syntax.FirstProblem(Name, diags)
	if version := content.Attributes["version"]; version != nil && problem == nil {
		b.version, problem = decodeText(version.Expr)
	}
	if constraints := content.Attributes["constraints"]; constraints != nil && problem == nil {
		b.constraints, problem = decodeText(constraints.Expr)
	}
	if hashes := content.Attributes["hashes"]; hashes != nil && problem == nil {
		b.hashesLine = hashes.Range.Start.Line
		b.hashes, problem = decodeTexts(hashes.Expr)
	}
	return b, problem
}

func decodeTexts(list hcl.Expression) ([]text, *syntax.Problem) {
	items, diags := hcl.ExprList(list)
	if diags.HasErrors() {
		return nil, &syntax.Problem{Pos: syntax.At(list.Range()), Message: "hashes must be a list of strings"}
	}
	texts := make([]text, len(items))
	for i, item := range items {
		var problem *syntax.Problem
		if texts[i], problem = decodeText(item); problem != nil {
			return nil, problem
		}
	}
	return texts, nil
}

func decodeText(expr hcl.Expression) (text, *syntax.Problem) {
	value, problem := eval.Evaluate(expr, nil)
	if problem != nil {
		return text{}, problem
	}
	value, err := convert.Convert(value, cty.String)
	if err != nil || value.IsNull() || !value.IsKnown() {
		return text{}, &syntax.Problem{Pos: syntax.At(expr.Range()), Message: "this value must be a string"}
	}
	return text{value.AsString(), expr.Range().Start.Line}, nil
}
