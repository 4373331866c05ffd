// Package terragrunt works out which root module Terragrunt would build for a unit,
// which is a folder with a terragrunt.hcl: its source, generated files and inputs.
// Start at Reader.Unit. It runs nothing, and reads only the files that it is given.
package terragrunt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// The names of a unit's file. Where both are present, Terragrunt reads the JSON one.
const (
	FileName     = "terragrunt.hcl"
	JSONFileName = "terragrunt.hcl.json"
)

// Unit is what a unit's file and its includes say.
type Unit struct {
	// Root lacks only its Engine.
	Root module.Root
	// HasSource says that terraform.source is set, even if to something unknown.
	HasSource bool
	// SourceDir is the folder of the repository that the source names. It is
	// set also where Root has no Source because another commit's files are meant.
	SourceDir string
	// Engine is empty unless the configuration or the environment chooses one.
	Engine provider.Engine
	// Includes are the files that the unit includes.
	Includes []string
	// Reads lists, sorted, the files that were read or looked for.
	Reads []string
}

// evaluation is the reading of one unit.
type evaluation struct {
	*Reader
	unit   Unit
	reads  map[string]bool
	budget eval.Budget
	// depth and work are bounded by maxDepth and maxWork.
	depth, work int
	// configs holds the results of read_terragrunt_config.
	configs map[memoKey]result
	// sawUnset says that get_env met an unset variable that has no default.
	// While assumeEmpty holds, such a variable is the empty string.
	sawUnset, assumeEmpty bool
}

// Unit reads the unit whose file is name.
func (r *Reader) Unit(name string) Unit {
	e := &evaluation{Reader: r, reads: map[string]bool{name: true}, configs: map[memoKey]result{}}
	e.unit.Root.Dir = path.Dir(name)
	if own, problem := r.parse(name); problem != nil {
		e.invalid(*problem)
	} else {
		top := e.newScope(own, path.Dir(name))
		top.loadIncludes()
		layers := top.layers()
		e.readSource(layers)
		e.readGenerated(layers)
		e.unit.Engine = e.engine(layers)
		e.unit.Root.Inputs = inputs(layers)
	}
	e.unit.Reads = slices.Sorted(maps.Keys(e.reads))
	slices.SortFunc(e.unit.Root.Unread, syntax.Problem.Compare)
	e.unit.Root.Unread = slices.Compact(e.unit.Root.Unread)
	return e.unit
}

func (e *evaluation) invalid(problem syntax.Problem) {
	e.unit.Root.Problems = append(e.unit.Root.Problems, problem)
}

// unread reports that something could not be determined, on the line of the cause.
func (e *evaluation) unread(what string, why *syntax.Problem) {
	problem := syntax.Problem{Pos: why.Pos, Message: "cannot determine " + what + ": " + why.Message, Hint: why.Hint}
	e.unit.Root.Unread = append(e.unit.Root.Unread, problem)
}

// setting finds the expression that wins among layers.
func setting(layers []*scope, pick func(*file) hclsyntax.Expression) (*scope, hclsyntax.Expression) {
	for _, layer := range slices.Backward(layers) {
		if expr := pick(layer.file); expr != nil {
			return layer, expr
		}
	}
	return nil, nil
}

func (e *evaluation) engine(layers []*scope) provider.Engine {
	for _, variable := range []string{"TG_TF_PATH", "TERRAGRUNT_TFPATH"} {
		if engine := engineOf(e.env[variable]); engine != "" {
			return engine
		}
	}
	layer, expr := setting(layers, func(f *file) hclsyntax.Expression { return f.attributes["terraform_binary"] })
	if expr == nil {
		return ""
	}
	binary, _ := layer.text(expr)
	return engineOf(binary)
}

func engineOf(binary string) provider.Engine {
	switch name := strings.ToLower(path.Base(strings.ReplaceAll(binary, `\`, "/"))); {
	case strings.Contains(name, "tofu"):
		return provider.OpenTofu
	case strings.HasPrefix(name, "terraform"):
		return provider.Terraform
	}
	return ""
}

// inputs merges the layers' inputs. One whose value is unknown stays, so that
// the variable's default is not taken for it.
func inputs(layers []*scope) map[string]cty.Value {
	var merged map[string]cty.Value
	for _, layer := range layers {
		if expr := layer.file.attributes["inputs"]; expr != nil {
			if merged == nil {
				merged = map[string]cty.Value{}
			}
			layer.mergeInto(merged, expr)
		}
	}
	return merged
}

func (s *scope) mergeInto(merged map[string]cty.Value, expr hclsyntax.Expression) {
	// One unknown argument of merge need not hide the others.
	if call, isCall := expr.(*hclsyntax.FunctionCallExpr); isCall && call.Name == "merge" && !call.ExpandFinal {
		for _, arg := range call.Args {
			s.mergeInto(merged, arg)
		}
		return
	}
	maps.Copy(merged, members(s.eval(expr).value))
}

// members are the attributes of a known object or map, and nil for any other value.
func members(value cty.Value) map[string]cty.Value {
	if !value.IsKnown() || value.IsNull() || !value.Type().IsObjectType() && !value.Type().IsMapType() {
		return nil
	}
	return value.AsValueMap()
}
