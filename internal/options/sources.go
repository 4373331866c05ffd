package options

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func (o *Options) readSources(block *hclsyntax.Block) *syntax.Problem {
	policy := &o.Policy.Sources
	if len(block.Labels) > 0 || policy.Allowed != nil {
		return blockProblem(block, "there can be one sources block, and it takes no label", `write sources { providers = ["hashicorp/*"] }`)
	}
	policy.Allowed, policy.Pos = map[change.Kind][]rules.SourcePattern{}, syntax.At(block.TypeRange)
	patterns := func(kind change.Kind) func(hcl.Expression) *syntax.Problem {
		return func(expr hcl.Expression) *syntax.Problem {
			items, diags := hcl.ExprList(expr)
			if diags.HasErrors() {
				items = []hcl.Expression{expr}
			}
			policy.Allowed[kind] = nil
			read := textKey(Single, func(text string) error {
				pattern, err := rules.ParseSourcePattern(text, kind)
				policy.Allowed[kind] = append(policy.Allowed[kind], pattern)
				return err
			})
			for _, item := range items {
				if problem := read(item); problem != nil {
					return problem
				}
			}
			return nil
		}
	}
	return readAttributes(block.Body, keys{"providers": patterns(change.ProviderKind), "modules": patterns(change.ModuleKind)})
}

func (o *Options) readDeny(block *hclsyntax.Block) *syntax.Problem {
	if len(block.Labels) != 1 {
		return blockProblem(block, "a deny block takes one address or pattern", `write deny "hashicorp/template" { reason = "archived" }`)
	}
	pattern, err := rules.ParseSourcePattern(block.Labels[0], "")
	if err != nil {
		return blockProblem(block, err.Error(), "")
	}
	deny := rules.Deny{Pattern: pattern, Pos: syntax.At(block.TypeRange)}
	problem := readAttributes(block.Body, keys{
		"versions": constraintKey(&deny.Versions),
		"reason": textKey(Single, func(text string) error {
			deny.Reason = text
			return nil
		}),
	})
	o.Policy.Sources.Denied = append(o.Policy.Sources.Denied, deny)
	return problem
}

func constraintKey(into *provider.Constraints) func(hcl.Expression) *syntax.Problem {
	return textKey(Single, func(text string) (err error) {
		*into, err = provider.ParseConstraints(text)
		return err
	})
}
