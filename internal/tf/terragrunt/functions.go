package terragrunt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/org/lock-guard/internal/tf/syntax"
)

const hintLiteral = "keep module sources and required_providers free of it"

// call is one call of a function, whose text arguments are known.
type call struct {
	args []cty.Value
	pos  syntax.Pos
}

// text is an argument that the builtin takes as text; empty if it was left out.
func (c call) text(i int) string {
	if i >= len(c.args) {
		return ""
	}
	return c.args[i].AsString()
}

// builtin is one of Terragrunt's functions. An error is one that Terragrunt would raise too, so that try sees it.
type builtin struct {
	// required counts the arguments that must be given, and texts the leading ones that are strings.
	required, texts int
	run             func(*scope, call) (result, error)
}

func findBuiltin(name string) builtin {
	switch name {
	case "get_env":
		return builtin{1, 2, (*scope).getEnv}
	case "find_in_parent_folders":
		return builtin{0, 2, (*scope).findInParents}
	case "read_terragrunt_config":
		return builtin{1, 1, (*scope).readConfig}
	case "read_tfvars_file":
		return builtin{1, 1, (*scope).readTfvars}
	case "file":
		return builtin{1, 1, (*scope).readText}
	case "fileexists":
		return builtin{1, 1, (*scope).fileExists}
	case "fileset":
		return builtin{2, 2, (*scope).fileSet}
	case "templatefile":
		return builtin{2, 1, (*scope).templateFile}
	case "get_terraform_commands_that_need_vars":
		return commands("apply console destroy import plan push refresh")
	case "get_terraform_commands_that_need_locking":
		return commands("apply destroy import plan refresh taint untaint")
	case "get_terraform_commands_that_need_input":
		return commands("apply import init plan refresh")
	case "get_terraform_commands_that_need_parallelism":
		return commands("apply plan destroy")
	case "mark_as_read":
		return builtin{1, 1, func(_ *scope, c call) (result, error) { return result{value: c.args[0]}, nil }}
	}
	if give := pathFunction(name); give != nil {
		return builtin{0, 1, func(s *scope, c call) (result, error) { return give(s, c), nil }}
	}
	return builtin{run: func(_ *scope, c call) (result, error) { return unknown(c.pos, whyNotRun(name), hintLiteral), nil }}
}

// commands is a function that gives a fixed list of the engine's commands.
func commands(names string) builtin {
	var list []cty.Value
	for name := range strings.FieldsSeq(names) {
		list = append(list, cty.StringVal(name))
	}
	return builtin{run: func(*scope, call) (result, error) { return result{value: cty.ListVal(list)}, nil }}
}

func whyNotRun(name string) string {
	switch {
	case name == "run_cmd":
		return "run_cmd would run a command"
	case name == "sops_decrypt_file" || strings.HasPrefix(name, "get_aws_"):
		return name + " needs credentials"
	}
	return "only a run of Terragrunt can evaluate " + syntax.Shorten(name)
}

func (s *scope) bind(name string, pos syntax.Pos, calls *callLog) function.Function {
	b := findBuiltin(name)
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Name: "argument", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(args) < b.required {
				return cty.NilVal, fmt.Errorf("it takes at least %d arguments", b.required)
			}
			c := call{args: slices.Clone(args), pos: pos}
			for i := range min(b.texts, len(args)) {
				if !args[i].IsKnown() {
					return cty.DynamicVal, nil
				}
				text, problem := result{value: args[i]}.as(cty.String, pos)
				if problem != nil || text.IsNull() {
					return cty.NilVal, errors.New("an argument is not a string")
				}
				c.args[i] = text
			}
			made := calls.next(s, b, c)
			return made.value, made.err
		},
	})
}

func (s *scope) run(b builtin, c call) (result, error) {
	if s.spend(stepsPerCall) {
		return result{cty.DynamicVal, tooMuchWork(c.pos)}, nil
	}
	return b.run(s, c)
}

// Looking at files and blocks, and joining the pieces of templates, is work that eval.Budget does not see.
const (
	maxWork      = 1_000_000
	stepsPerCall = 50
	bytesPerStep = 16
)

// spend accounts for work, and reports whether the unit is now over maxWork or must stop.
func (e *evaluation) spend(steps int) bool {
	e.work += steps
	return e.work > maxWork || e.budget.Stopped()
}

func tooMuchWork(pos syntax.Pos) *syntax.Problem {
	return &syntax.Problem{Pos: pos, Message: "the unit takes too much work to be evaluated", Hint: "simplify it"}
}

func text(value string) result { return result{value: cty.StringVal(value)} }
