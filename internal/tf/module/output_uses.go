package module

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// outputsUsed returns the first line on which the module uses each output of a call, outside try and can.
// It also reports whether the call's whole value is passed on, so that any output may be in use.
func (m *module) outputsUsed(call callSite) (used map[string]syntax.Pos, isPassedOn bool) {
	search := useSearch{call: call, used: map[string]syntax.Pos{}}
	// The overrides come last, and what they set replaces what the earlier files do.
	replaced := map[string]bool{}
	for _, f := range slices.Backward(m.files) {
		body, _ := f.doc.outline()
		search.doc = f.doc
		for _, block := range slices.Backward(body.Blocks) {
			keeps := func(part string) bool {
				key := strings.Join(slices.Concat([]string{block.Type}, block.Labels, []string{part}), " ")
				wasReplaced := replaced[key]
				if isOverride(f.name) {
					replaced[key] = true
				}
				return !wasReplaced && isEvaluated(block.Type, part)
			}
			search.inBody(block.Body, keeps)
		}
	}
	return search.used, search.isPassedOn
}

// isEvaluated is false for a part of a block that holds addresses or plain text, though it may look like a reference.
func isEvaluated(blockType, part string) bool {
	switch blockType {
	case "moved", "removed", "terraform":
		return false
	case "import":
		return part != "to"
	case "variable":
		return part == "validation"
	case "output":
		return part != "description" && part != "depends_on"
	case "locals":
		return true
	}
	return part != "depends_on"
}

// useSearch walks expressions for the uses of one call's outputs.
type useSearch struct {
	call       callSite
	doc        *document
	used       map[string]syntax.Pos
	isPassedOn bool
	// followed is the last expression whose use is known, in the argument that is being searched.
	followed hcl.Range
	// guards counts the calls of try and can, and comments, around the present node.
	guards int
	// loops are the for expressions around it, the innermost last.
	loops []*hclsyntax.ForExpr
}

// inBody searches those arguments and nested blocks that keeps takes. It asks once for each name.
func (s *useSearch) inBody(body syntax.Body, keeps func(part string) bool) {
	for _, attribute := range slices.Backward(body.Attributes) {
		if !keeps(attribute.Name) || attribute.Name == "//" || !strings.Contains(attribute.Value.Text, s.call.name) {
			continue
		}
		tree, problem := attribute.Value.Parse()
		if problem == nil {
			s.followed = hcl.Range{}
			// The walker gives no diagnostics.
			_ = hclsyntax.Walk(tree, s)
		}
	}
	kept := map[string]bool{}
	for _, block := range slices.Backward(body.Blocks) {
		_, isAsked := kept[block.Type]
		if !isAsked {
			kept[block.Type] = keeps(block.Type)
		}
		if kept[block.Type] {
			s.inBody(block.Body, func(string) bool { return true })
		}
	}
}

// isGuard also holds for a conditional that asks can first.
func isGuard(node hclsyntax.Node) bool {
	conditional, isConditional := node.(*hclsyntax.ConditionalExpr)
	if isConditional {
		return isGuard(conditional.Condition)
	}
	call, isCall := node.(*hclsyntax.FunctionCallExpr)
	return isCall && slices.Contains([]string{"try", "can"}, strings.TrimPrefix(call.Name, "core::"))
}

// Enter implements hclsyntax.Walker.
func (s *useSearch) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if isGuard(node) {
		s.guards++
	}
	switch node := node.(type) {
	case *hclsyntax.ForExpr:
		s.loops = append(s.loops, node)
		if s.isOfCall(pathOf(node.CollExpr, s.loops[:len(s.loops)-1])) && s.call.hasInstances() {
			s.followed = node.CollExpr.Range()
		}
	case *hclsyntax.ObjectConsExpr:
		if s.doc.json {
			node.Items = slices.DeleteFunc(node.Items, isComment)
		}
	case hclsyntax.Expression:
		s.noteUse(node)
	}
	return nil
}

func (s *useSearch) noteUse(expr hclsyntax.Expression) {
	path := pathOf(expr, s.loops)
	output := s.outputOf(path)
	switch {
	case s.guards > 0 || !s.isOfCall(path):
	case output != "":
		s.used[output], s.followed = s.doc.at(expr.Range().Start.Line).pos, expr.Range()
	case !s.followed.ContainsOffset(expr.Range().Start.Byte):
		s.isPassedOn = true
	}
}

func (s *useSearch) isOfCall(path []string) bool {
	return len(path) >= 2 && path[0] == "module" && path[1] == s.call.name
}

// Exit implements hclsyntax.Walker.
func (s *useSearch) Exit(node hclsyntax.Node) hcl.Diagnostics {
	if isGuard(node) {
		s.guards--
	}
	_, isLoop := node.(*hclsyntax.ForExpr)
	if isLoop {
		s.loops = s.loops[:len(s.loops)-1]
	}
	return nil
}

func isComment(item hclsyntax.ObjectConsItem) bool {
	key, _ := eval.Evaluate(item.KeyExpr, nil)
	return key.RawEquals(cty.StringVal("//"))
}

// The steps of a path that are no names.
const (
	anyKey   = "[?]"
	splat    = "[*]"
	allValue = "[values]"
)

// outputOf returns the output of the call that a path leads to, or "".
func (s *useSearch) outputOf(path []string) string {
	if len(path) < 3 || !s.isOfCall(path) {
		return ""
	}
	_, isCounted := s.call.arguments["count"]
	_, isKeyed := s.call.arguments["for_each"]
	steps, at := path[2:], 0
	switch {
	case isCounted, isKeyed && steps[0] != splat && steps[0] != allValue, !isKeyed && steps[0] == splat:
		at = 1
	case isKeyed:
		at = 2
	}
	if at >= len(steps) || !hclsyntax.ValidIdentifier(steps[at]) || isUnknown(steps[at]) {
		return ""
	}
	return steps[at]
}

// pathOf returns the names and steps by which an expression leads from a variable to its value, or nil if it is no such expression.
func pathOf(expr hclsyntax.Expression, loops []*hclsyntax.ForExpr) []string {
	then := func(source hclsyntax.Expression, steps ...string) []string {
		path := pathOf(source, loops)
		if path == nil {
			return nil
		}
		return append(path, steps...)
	}
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return append(pathOfVariable(e.Traversal.RootName(), loops), stepsOf(e.Traversal[1:])...)
	case *hclsyntax.RelativeTraversalExpr:
		return then(e.Source, stepsOf(e.Traversal)...)
	case *hclsyntax.IndexExpr:
		return then(e.Collection, anyKey)
	case *hclsyntax.SplatExpr:
		return then(e.Source, pathOf(e.Each, loops)...)
	case *hclsyntax.AnonSymbolExpr:
		return []string{splat}
	case *hclsyntax.ParenthesesExpr:
		return then(e.Expression)
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "values" && len(e.Args) == 1 {
			return then(e.Args[0], allValue)
		}
	}
	return nil
}

// pathOfVariable takes the variable of a for expression to stand for any element of its collection.
func pathOfVariable(name string, loops []*hclsyntax.ForExpr) []string {
	for i, loop := range slices.Backward(loops) {
		switch name {
		case loop.ValVar:
			return append(pathOf(loop.CollExpr, loops[:i]), anyKey)
		case loop.KeyVar:
			return []string{anyKey}
		}
	}
	return []string{name}
}

func stepsOf(traversal hcl.Traversal) (steps []string) {
	for _, step := range traversal {
		name := anyKey
		switch step := step.(type) {
		case hcl.TraverseAttr:
			name = step.Name
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String && !step.Key.IsNull() {
				name = step.Key.AsString()
			}
		}
		steps = append(steps, name)
	}
	return steps
}
