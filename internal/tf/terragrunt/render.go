package terragrunt

import (
	"bytes"
	"cmp"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// placeholder is a place in a rendered text where module.UnknownText stands.
type placeholder struct {
	offset int
	why    *syntax.Problem
}

// fork is an if or a for whose condition or collection is unknown.
type fork struct {
	expr hclsyntax.Expression
	why  *syntax.Problem
}

// rendering is a template's text as far as it can be known.
type rendering struct {
	// taken holds the forks whose body is rendered. The others give their else, or nothing.
	taken        map[hclsyntax.Expression]bool
	text         []byte
	placeholders []placeholder
	forks        []fork
	// origin is where the text's first line is written.
	origin syntax.Pos
	// aligned says that the lines still follow those from origin on. Blank lines are added to keep it so.
	aligned  bool
	newlines int
	// isJSON says that the text is that of a JSON file.
	isJSON bool
}

// text evaluates a string. If it also returns a problem, parts of the text are unknown.
func (s *scope) text(expr hclsyntax.Expression) (string, *syntax.Problem) {
	var r rendering
	r.render(s, expr)
	switch {
	case len(r.forks) > 0:
		return module.UnknownText, r.forks[0].why
	case len(r.placeholders) > 0:
		return string(r.text), r.placeholders[0].why
	}
	return string(r.text), nil
}

// causes returns the first placeholder's cause for each line, counted from 0.
func (r *rendering) causes() map[int]syntax.Problem {
	var causes map[int]syntax.Problem
	line, counted := 0, 0
	for _, p := range r.placeholders {
		end := min(p.offset, len(r.text))
		line, counted = line+bytes.Count(r.text[min(counted, end):end], []byte("\n")), end
		if causes == nil {
			causes = map[int]syntax.Problem{}
		}
		causes[line] = cmp.Or(causes[line], *p.why)
	}
	return causes
}

func (r *rendering) write(text string) {
	r.text = append(r.text, text...)
	r.newlines += strings.Count(text, "\n")
}

func (r *rendering) writePlaceholder(why *syntax.Problem) {
	r.placeholders = append(r.placeholders, placeholder{len(r.text), why})
	r.write(module.UnknownText)
}

func (r *rendering) render(s *scope, expr hclsyntax.Expression) {
	s.depth++
	defer func() { s.depth-- }()
	switch {
	case s.depth > maxDepth:
		r.writePlaceholder(tooDeep(expr).why)
	case s.spend(1):
		r.writePlaceholder(tooMuchWork(syntax.At(expr.Range())))
	case !r.renderParts(s, expr):
		r.renderValue(s, expr)
	}
}

// renderParts descends into an expression that is made of texts, and reports whether expr is one.
func (r *rendering) renderParts(s *scope, expr hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		r.render(s, e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		r.render(s, e.Wrapped)
	case *hclsyntax.TemplateExpr:
		r.renderTemplate(s, e)
	case *hclsyntax.ConditionalExpr:
		holds, why := s.condition(e.Condition)
		if why != nil {
			r.forks, holds = append(r.forks, fork{e, why}), r.taken[e]
		}
		r.render(s, branch(e, holds))
	case *hclsyntax.TemplateJoinExpr:
		loop, isLoop := e.Tuple.(*hclsyntax.ForExpr)
		if isLoop {
			r.renderLoop(s, loop)
		}
		return isLoop
	case *hclsyntax.ScopeTraversalExpr:
		name, isLocal := s.localName(e.Traversal)
		if isLocal {
			r.render(s.unbound(), s.file.locals[name])
		}
		return isLocal
	case *hclsyntax.FunctionCallExpr:
		return r.renderFile(s, e) || r.renderJSON(s, e)
	default:
		return false
	}
	return true
}

func (s *scope) localName(traversal hcl.Traversal) (string, bool) {
	if _, isBound := s.bound["local"]; isBound || len(traversal) != 2 || traversal.RootName() != "local" {
		return "", false
	}
	attribute, isAttribute := traversal[1].(hcl.TraverseAttr)
	return attribute.Name, isAttribute && s.file.locals[attribute.Name] != nil
}

func (r *rendering) renderValue(s *scope, expr hclsyntax.Expression) {
	value, why := s.typed(expr, cty.String)
	switch {
	case why != nil:
		r.writePlaceholder(why)
	case value.IsNull():
	case s.spend(len(value.AsString()) / bytesPerStep):
		r.writePlaceholder(tooMuchWork(syntax.At(expr.Range())))
	default:
		r.write(value.AsString())
	}
}

func (r *rendering) renderTemplate(s *scope, template *hclsyntax.TemplateExpr) {
	for _, part := range template.Parts {
		if literal, isLiteral := part.(*hclsyntax.LiteralValueExpr); isLiteral && literal.Val.Type() == cty.String {
			r.align(literal)
		}
		if r.render(s, part); s.spend(0) {
			r.writePlaceholder(tooMuchWork(syntax.At(part.Range())))
			return
		}
	}
}

// align is called before a literal is written, to keep it on its own line of the wrapper's file.
func (r *rendering) align(literal *hclsyntax.LiteralValueExpr) {
	text, at := literal.Val.AsString(), literal.SrcRange
	if !r.aligned || strings.TrimSpace(text) == "" {
		return
	}
	// A ~ may have trimmed the literal's first line break, so its end is more reliable.
	line := at.End.Line - strings.Count(text, "\n")
	if r.origin.IsZero() {
		r.origin = syntax.Pos{File: at.Filename, Line: max(line-r.newlines, 1)}
		if line < at.Start.Line || line <= r.newlines {
			r.origin.Line, r.aligned = at.Start.Line, false
		}
		return
	}
	switch missing := line - r.origin.Line - r.newlines; {
	case at.Filename != r.origin.File || missing < 0 || missing > maxPadding:
		// What does not start a line of its own, such as the "aws" of a local, moves no line.
		r.aligned = !strings.Contains(text, "\n")
	case bytes.HasSuffix(r.text, []byte("\n")) && strings.Contains(text, "\n"):
		r.write(strings.Repeat("\n", missing))
	}
}

// maxPadding bounds the blank lines that stand for a skipped branch.
const maxPadding = 1000

func (r *rendering) renderLoop(s *scope, loop *hclsyntax.ForExpr) {
	inner := *s
	inner.bound = map[string]result{}
	maps.Copy(inner.bound, s.bound)
	collection := s.eval(loop.CollExpr)
	if value := collection.value; value.IsKnown() && !value.IsNull() && value.CanIterateElements() {
		for elements := value.ElementIterator(); elements.Next() && !s.spend(0); {
			key, element := elements.Element()
			inner.bound[loop.KeyVar], inner.bound[loop.ValVar] = result{value: key}, result{element, collection.why}
			r.render(&inner, loop.ValExpr)
		}
		if s.spend(0) {
			r.writePlaceholder(tooMuchWork(syntax.At(loop.Range())))
		}
		return
	}
	_, why := result{cty.DynamicVal, collection.why}.as(cty.String, syntax.At(loop.CollExpr.Range()))
	r.forks = append(r.forks, fork{loop, why})
	if r.taken[loop] {
		inner.bound[loop.KeyVar], inner.bound[loop.ValVar] = result{cty.DynamicVal, why}, result{cty.DynamicVal, why}
		r.render(&inner, loop.ValExpr)
	}
}

// renderFile follows a call of file or templatefile into its file.
func (r *rendering) renderFile(s *scope, call *hclsyntax.FunctionCallExpr) bool {
	isPlain, isTemplate := call.Name == "file" && len(call.Args) == 1, call.Name == "templatefile" && len(call.Args) == 2
	if !isPlain && !isTemplate || call.ExpandFinal || s.spend(stepsPerCall) {
		return false
	}
	target, why := s.text(call.Args[0])
	switch pos := syntax.At(call.NameRange); {
	case why != nil:
		r.writePlaceholder(why)
	case isTemplate:
		if inner, template, why, _ := s.openTemplate(target, s.eval(call.Args[1]), pos); why != nil {
			r.writePlaceholder(why)
		} else {
			r.render(inner, template)
		}
	default:
		name, src, err := s.load(target)
		if err != nil {
			r.writePlaceholder(cannotRead(pos, target, err))
			break
		}
		if len(r.text) == 0 && r.origin.IsZero() {
			r.origin = syntax.Pos{File: name, Line: 1}
		}
		r.write(string(src))
	}
	return true
}
