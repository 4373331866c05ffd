// Package terragrunt works out which root module Terragrunt would build for a unit,
// which is a folder with a terragrunt.hcl: its source, generated files and inputs.
// Start at Reader.Unit, or at Reader.Stack for the units that a stack generates.
// It runs nothing, and reads only the files that it is given.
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

// AllBelow follows a folder in Unit.Reads if any file below it may matter.
const AllBelow = "/**"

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
	// NeedsStack says that the unit refers to values or files that it has only where a stack generates it.
	NeedsStack bool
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
	// copies holds the components of the unit's stack by folder, and fetched the unit's own template, if that is remote.
	copies   map[string]*Component
	fetched  map[*Component]*module.Package
	packages map[string]packageFile
	// mayBeTemplate says that no stack has put the file here, and inTemplate that the stack which has is itself a template.
	mayBeTemplate, inTemplate bool
	// places holds where each stored file was found.
	places map[string]string
	// depth and work are bounded by maxDepth and maxWork.
	depth, work int
	// lookups counts the evaluations that used a variable or one of Terragrunt's functions.
	lookups int
	// configs holds the results of read_terragrunt_config.
	configs map[memoKey]result
	// sawUnset says that get_env met an unset variable that has no default.
	// While assumeEmpty holds, such a variable is the empty string.
	sawUnset, assumeEmpty bool
}

// Unit reads the unit whose file is name.
func (r *Reader) Unit(name string) Unit {
	e := r.newEvaluation(path.Dir(name), nil)
	e.mayBeTemplate, e.unit.Root.Pos = true, syntax.Pos{File: name, Line: 1}
	e.readUnit(e.parse(name))
	e.reportStop(whatFiles, e.unit.Root.Pos)
	return e.finish()
}

func (r *Reader) newEvaluation(dir string, copies map[string]*Component) *evaluation {
	e := &evaluation{Reader: r, reads: map[string]bool{}, configs: map[memoKey]result{}, copies: copies, places: map[string]string{}}
	e.budget.Done = r.Done
	e.packages = map[string]packageFile{}
	e.unit.Root.Dir = dir
	return e
}

func (e *evaluation) readUnit(own *file, problem *syntax.Problem) {
	if problem != nil {
		e.invalid(*problem)
		return
	}
	top := e.newScope(own, e.unit.Root.Dir)
	top.loadIncludes()
	layers := top.layers()
	top.readSource(layers)
	e.readGenerated(layers)
	top.readSettings(layers)
	e.unit.Engine, e.unit.Root.EngineConstraint = e.engine(layers), engineConstraint(layers)
	e.unit.Root.DownloadDir = e.downloadDir(layers)
	for _, layer := range layers {
		if expr := layer.file.attributes["inputs"]; expr != nil {
			layer.addInputs(expr)
		}
	}
	// A template finds its parents only where a stack puts it.
	if e.unit.NeedsStack = e.inTemplate || e.copies == nil && top.lacksValues(); !e.unit.NeedsStack {
		top.checkNeededFiles()
	}
}

// reportStop replaces the problems of an evaluation that may have been cut short, since the stop may have caused them.
func (e *evaluation) reportStop(what string, pos syntax.Pos) {
	if e.budget.Stopped() {
		stopped := undetermined(module.UnreadSource, what, &syntax.Problem{Pos: pos, Message: eval.CutShort})
		stopped.Outage = true
		e.unit.Root.Problems, e.unit.Root.Unread = nil, []module.Unread{stopped}
	}
}

func (e *evaluation) finish() Unit {
	e.unit.Reads = slices.Sorted(maps.Keys(e.reads))
	e.unit.Root.Unread = module.SortedUnread(e.unit.Root.Unread)
	return e.unit
}

func (e *evaluation) invalid(problem syntax.Problem) {
	e.unit.Root.Problems = append(e.unit.Root.Problems, problem)
}

// unread reports that something could not be determined, on the line of the cause.
func (e *evaluation) unread(what string, why *syntax.Problem) {
	e.unreadAs(module.UnreadText, what, why)
}

func (e *evaluation) unreadAs(kind module.UnreadKind, what string, why *syntax.Problem) {
	e.unit.Root.Unread = append(e.unit.Root.Unread, undetermined(kind, what, why))
}

func undetermined(kind module.UnreadKind, what string, why *syntax.Problem) module.Unread {
	problem := syntax.Problem{Pos: why.Pos, Message: "cannot determine " + what + ": " + why.Message, Hint: why.Hint}
	return module.Unread{Problem: problem, Kind: kind}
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

// engineConstraint is zero if none is set. An empty one stands for Terragrunt's default.
func engineConstraint(layers []*scope) module.Written {
	layer, expr := setting(layers, func(f *file) hclsyntax.Expression { return f.attributes["terraform_version_constraint"] })
	if expr == nil {
		return module.Written{}
	}
	text, why := layer.text(expr)
	switch {
	case why != nil:
		text = module.UnknownText
	case text == "":
		return module.Written{}
	}
	return module.Written{Text: text, Pos: syntax.At(expr.Range())}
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

// addInputs adds a layer's inputs. One whose value is unknown stays, so that
// the variable's default is not taken for it.
func (s *scope) addInputs(expr hclsyntax.Expression) {
	// One unknown argument of merge need not hide the others.
	if call, isCall := expr.(*hclsyntax.FunctionCallExpr); isCall && isMerge(call) {
		for _, arg := range call.Args {
			s.addInputs(arg)
		}
		return
	}
	value := s.evalOutermost(expr).value
	s.unit.Root.OpenInputs = s.unit.Root.OpenInputs || !value.IsKnown()
	s.unit.Root.Inputs = append(s.unit.Root.Inputs, value)
}

// members are the attributes of a known object or map, and nil for any other value.
func members(value cty.Value) map[string]cty.Value {
	if !value.IsKnown() || value.IsNull() || !value.Type().IsObjectType() && !value.Type().IsMapType() {
		return nil
	}
	return value.AsValueMap()
}
