package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Literal returns the value of a number, a keyword such as null, or a string with nothing computed in it.
func Literal(expr hclsyntax.Expression) (cty.Value, bool) {
	parts := []hclsyntax.Expression{expr}
	switch node := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return Literal(node.Expression)
	case *hclsyntax.TemplateExpr:
		parts = node.Parts
	}
	for _, part := range parts {
		if _, ok := part.(*hclsyntax.LiteralValueExpr); !ok {
			return cty.DynamicVal, false
		}
	}
	value, problem := Evaluate(expr, nil)
	return value, problem == nil
}

// KeyName returns an object's key, whether bare or quoted, or "" if it is computed.
func KeyName(key hclsyntax.Expression) string {
	if keyword := hcl.ExprAsKeyword(key); keyword != "" {
		return keyword
	}
	if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		key = wrapper.Wrapped
	}
	if value, ok := Literal(key); ok && value.Type() == cty.String {
		return value.AsString()
	}
	return ""
}
