package module

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/provider"
)

func (in *instance) variable(name string) outcome {
	in.walk.addKeyVariable(in.module, name)
	declared, ok := in.module.values().variables[name]
	if !ok {
		return in.undeclared("var." + name)
	}
	if in.module.engine != provider.OpenTofu && !in.walk.lenient && !isWord(declared["const"], "true") {
		return unknown(unknownReason{
			cause:   fmt.Sprintf("Terraform takes var.%s there only if it has const = true", name),
			hint:    "add that, or set the engine to opentofu",
			invalid: !in.walk.root.EngineGuessed,
		})
	}
	wanted := declared["type"].asType()
	given, isGiven := in.given(name, wanted.constraint)
	if !isGiven || given.value.IsNull() && isWord(declared["nullable"], "false") {
		if declared["default"] == nil {
			return unknown(unknownReason{
				cause: fmt.Sprintf("var.%s has no value", name),
				hint:  fmt.Sprintf("give it a default, or set it in terraform.tfvars or as TF_VAR_%s", name),
			})
		}
		given = in.evaluateLazily(declared["default"])
	}
	if given.whyUnknown != nil {
		return given
	}
	value, ok := wanted.apply(given.value, &in.walk.budget)
	if !ok {
		return unknown(unknownReason{cause: fmt.Sprintf("the value of var.%s does not match its type, or is too large", name)})
	}
	return outcome{value: value}
}

func isWord(e *expression, word string) bool { return e != nil && e.Text == word }

// given returns the value that a variable gets from outside its module.
func (in *instance) given(name string, wanted cty.Type) (outcome, bool) {
	switch {
	case in.caller == nil:
		return in.rootValue(name, wanted)
	case in.caller.module.stack:
		return unknown(unknownReason{cause: fmt.Sprintf("var.%s is an input of a stack's component", name)}), true
	case in.test:
		return outcome{}, false
	}
	if in.caller.lacksValues() {
		return notStored, true
	}
	if passed := in.caller.module.values().calls[in.call.Name][name]; passed != nil {
		return in.caller.evaluateLazily(passed), true
	}
	return outcome{}, false
}

// rootValue looks at the tfvars files, then the environment, then the wrapper's inputs.
func (in *instance) rootValue(name string, wanted cty.Type) (outcome, bool) {
	w := in.walk
	for _, f := range slices.Backward(w.valueFiles) {
		w.read(f.doc.sourceTree, f.linksAndTarget()...)
		found := f.doc.values()
		if found.problem != nil {
			problem := w.loader.withoutQuote(*found.problem)
			return unknown(unknownReason{cause: fmt.Sprintf("%s: %s", problem.position, problem.message), hint: problem.hint}), true
		}
		if assigned := found.assigned[name]; assigned != nil {
			return in.evaluateLazily(assigned), true
		}
	}
	if w.loader.config.Secret["TF_VAR_"+name] {
		return unknown(unknownReason{
			cause: fmt.Sprintf("the value of TF_VAR_%s is not used, as it could be a secret", name),
			hint:  "if it is not a secret, put it in terraform.tfvars or in a default",
		}), true
	}
	if text, ok := w.loader.config.Env["TF_VAR_"+name]; ok {
		w.readEnvironment = true
		if wanted.IsPrimitiveType() || wanted == cty.NilType {
			return outcome{value: cty.StringVal(text)}, true
		}
		assigned := &expression{}
		assigned.Text = text
		return in.evaluateLazily(assigned), true
	}
	input, ok := w.root.Inputs.Get(name)
	if !ok && w.root.OpenInputs {
		input, ok = cty.DynamicVal, true
	}
	if ok && !input.IsWhollyKnown() {
		return outcome{value: input, whyUnknown: &unknownReason{cause: fmt.Sprintf("the wrapper's input %s is known only once it has run", name)}}, true
	}
	return outcome{value: input}, ok
}
