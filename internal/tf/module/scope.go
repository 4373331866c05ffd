package module

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// maxReferenceDepth bounds a chain of locals and variables that refer to one another.
const maxReferenceDepth = 500

// unknownReason says why a value is not known.
type unknownReason struct {
	cause, hint string
	// invalid says that the engine would not know it either.
	invalid bool
}

// outcome is a value, or the reason why it is not known.
type outcome struct {
	value      cty.Value
	whyUnknown *unknownReason
}

func unknown(reason unknownReason) outcome {
	return outcome{value: cty.DynamicVal, whyUnknown: &reason}
}

// text resolves a setting of the instance's module.
func (in *instance) text(s setting, what string) (string, *moduleProblem) {
	if s.expr == nil {
		return fixedText(s, what)
	}
	result := in.evaluate(s.expr)
	text, isText := asText(result.value)
	text = in.withoutCheckout(text)
	switch {
	case result.whyUnknown != nil:
		problem := invalid(s.position, "%s cannot be determined: %s", what, result.whyUnknown.cause).withHint(result.whyUnknown.hint)
		problem.unread = !result.whyUnknown.invalid
		return "", &problem
	case isUnknown(text):
		return "", new(unknownUntilRun(s.position, what))
	case !isText && !result.value.IsNull():
		return "", new(invalid(s.position, "%s must be a string", what))
	}
	return text, nil
}

func (in *instance) evaluateLazily(e *expression) outcome {
	p := e.parse()
	if p.problem != nil {
		return in.withoutSecret(e, unknown(unknownReason{cause: p.problem.Message, hint: p.problem.Hint}))
	}
	return in.withoutSecret(e, in.evaluate(p.tree))
}

// evaluate works out just the locals and variables that tree refers to. An unknown one
// does no harm if the result does not depend on it.
func (in *instance) evaluate(tree hclsyntax.Expression) outcome {
	w := in.walk
	if w.budget.Exhausted() || w.referenceDepth >= maxReferenceDepth {
		return unknown(unknownReason{cause: "its locals and variables take too much work to evaluate", hint: "simplify them"})
	}
	w.referenceDepth++
	defer func() { w.referenceDepth-- }()

	ctx, firstReason := w.contextFor(tree)
	objects := map[string]map[string]cty.Value{}
	for _, traversal := range tree.Variables() {
		root, name := traversal.RootName(), secondName(traversal)
		found := in.lookUp(root, name)
		if found.whyUnknown != nil && found.whyUnknown.invalid {
			return found
		}
		firstReason = cmp.Or(firstReason, found.whyUnknown)
		switch {
		case name == "":
			ctx.Variables[root] = cty.DynamicVal
		case objects[root] == nil:
			objects[root] = map[string]cty.Value{name: found.value}
		default:
			objects[root][name] = found.value
		}
	}
	for root, attributes := range objects {
		if _, whole := ctx.Variables[root]; !whole {
			ctx.Variables[root] = cty.ObjectVal(attributes)
		}
	}
	value, problem := w.budget.Evaluate(tree, ctx)
	switch {
	case problem != nil && w.readEnvironment:
		return unknown(unknownReason{cause: problem.Message})
	case problem != nil:
		return unknown(unknownReason{cause: problem.Message, hint: problem.Hint})
	case !value.IsWhollyKnown():
		return outcome{value: value, whyUnknown: cmp.Or(firstReason, &unknownReason{cause: "its value is not known before the engine runs"})}
	}
	return outcome{value: value}
}

// secondName returns b of a.b or a["b"].
func secondName(traversal hcl.Traversal) string {
	if len(traversal) < 2 {
		return ""
	}
	switch step := traversal[1].(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}

func (in *instance) lookUp(root, name string) outcome {
	reference := root + "." + name
	if found, ok := in.known[reference]; ok {
		return found
	}
	if in.known == nil {
		in.known = map[string]outcome{}
	}
	in.known[reference] = unknown(unknownReason{cause: reference + " depends on itself", invalid: true})
	found := in.compute(root, name)
	in.known[reference] = found
	return found
}

func (in *instance) compute(root, name string) outcome {
	reference := syntax.Shorten(root + "." + name)
	switch {
	case isUnknown(reference):
		return unknown(unknownReason{cause: "it depends on what the wrapper fills in", hint: "write it out as plain text"})
	case in.lacksValues():
		return notStored
	case root == "var":
		return in.variable(name)
	case root == "local":
		if local := in.module.values().locals[name]; local != nil {
			return in.evaluateLazily(local)
		}
		return in.undeclared(reference)
	case reference == "path.root":
		return outcome{value: cty.StringVal(".")}
	case reference == "path.module" && in.at.sourceTree == in.walk.workDir.sourceTree:
		if relative, err := filepath.Rel(in.walk.workDir.dir, in.at.dir); err == nil {
			return outcome{value: cty.StringVal(filepath.ToSlash(relative))}
		}
	case root != "path" && root != "terraform" && root != "tofu":
		return unknown(unknownReason{cause: fmt.Sprintf("%s has no value while modules are installed", reference), hint: "use locals and variables only", invalid: true})
	}
	return unknown(unknownReason{cause: reference + " is known only when the engine runs"})
}

func (in *instance) undeclared(reference string) outcome {
	return unknown(unknownReason{cause: reference + " is not declared", invalid: !in.module.partial})
}
