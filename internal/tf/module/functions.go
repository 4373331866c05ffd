package module

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// checkoutDir stands for the absolute path of the repository's top. Since it holds
// UnknownText, a value that uses it as anything but the start of a path is unread.
const checkoutDir = "/" + UnknownText

// contextFor returns a context with every function that tree calls. One that we do not have gives an
// unknown value, since try would hide an error and take its fallback. The reason names the first of those.
func (w *walk) contextFor(tree hclsyntax.Expression) (*hcl.EvalContext, *unknownReason) {
	library := &hcl.EvalContext{Functions: w.loader.functions()}
	ctx := library.NewChild()
	ctx.Variables, ctx.Functions = map[string]cty.Value{}, map[string]function.Function{}
	var reason *unknownReason
	_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		if !isCall {
			return nil
		}
		switch _, known := library.Functions[call.Name]; {
		case known:
		// A wrapper runs the engine in a copy, whose path we do not know.
		case call.Name == "abspath" && w.root.Source == nil && !w.root.Templated:
			ctx.Functions[call.Name] = abspathFrom(w.workDir.dir)
		default:
			ctx.Functions[call.Name] = unknownFunction()
			reason = cmp.Or(reason, &unknownReason{
				cause: "lock-guard does not evaluate the function " + syntax.Shorten(call.Name), hint: "write the value out as plain text",
			})
		}
		return nil
	})
	return ctx, reason
}

func unknownFunction() function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
	})
}

func abspathFrom(workDir string) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "path", Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			name := args[0].AsString()
			if !isAbsolute(name) {
				name = path.Join(checkoutDir, workDir, name)
			}
			return cty.StringVal(path.Clean(name)), nil
		},
	})
}

// withoutCheckout turns an absolute path into the repository into a local source of the instance's module.
func (in *instance) withoutCheckout(text string) string {
	if !isWithin(text, checkoutDir) || in.at.sourceTree != in.walk.loader.repository {
		return text
	}
	relative, err := filepath.Rel(in.at.dir, path.Join(".", strings.TrimPrefix(text, checkoutDir)))
	if err != nil {
		return text
	}
	return "./" + filepath.ToSlash(relative)
}
