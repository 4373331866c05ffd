package terragrunt

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/syntax"
)

type attributes map[string]hclsyntax.Expression

// file is a Terragrunt configuration, whichever syntax it has. Units share it, so only its records change.
type file struct {
	name       string
	attributes attributes
	blocks     map[string][]block
	locals     attributes
	// sourceComment follows terraform.source on its line.
	sourceComment string
	usesValues    bool
	// fileCalls are the calls that need a file, and must succeed.
	fileCalls []*hclsyntax.FunctionCallExpr
	records   records
}

type block struct {
	label      string
	attributes attributes
	blocks     map[string][]block
	pos        syntax.Pos
}

func parseFile(name string, src []byte) (*file, *syntax.Problem) {
	f := &file{name: name, attributes: attributes{}, blocks: map[string][]block{}, locals: attributes{}}
	read := f.readNative
	if strings.HasSuffix(name, ".json") {
		read = f.readJSON
	}
	if problem := read(src); problem != nil {
		return nil, problem
	}
	for _, locals := range f.blocks["locals"] {
		for name, expr := range locals.attributes {
			f.locals[name], f.fileCalls = expr, append(f.fileCalls, fileCallsOf(expr)...)
		}
	}
	for _, include := range f.blocks["include"] {
		f.fileCalls = append(f.fileCalls, fileCallsOf(include.attributes["path"])...)
	}
	for _, generate := range f.blocks["generate"] {
		f.fileCalls = append(f.fileCalls, fileCallsOf(generate.attributes["contents"])...)
	}
	f.fileCalls = append(f.fileCalls, fileCallsOf(f.within("terraform", "source"), f.attributes["inputs"])...)
	f.usesValues = bytes.Contains(src, []byte("values")) && block{attributes: f.attributes, blocks: f.blocks}.refersTo("values")
	return f, nil
}

func (f *file) readNative(src []byte) *syntax.Problem {
	body, problem := syntax.Parse(f.name, src)
	if problem != nil {
		return problem
	}
	f.attributes, f.blocks = attributesOf(body), blocksOf(body)
	if source := f.within("terraform", "source"); source != nil {
		f.sourceComment = syntax.CommentAfter(src, source.Range().End.Byte)
	}
	return nil
}

func blocksOf(body *hclsyntax.Body) map[string][]block {
	found := map[string][]block{}
	for _, b := range body.Blocks {
		found[b.Type] = append(found[b.Type], block{
			label: strings.Join(b.Labels, "."), attributes: attributesOf(b.Body), blocks: blocksOf(b.Body), pos: syntax.At(b.TypeRange),
		})
	}
	return found
}

// refersTo reports whether any expression in the block uses a variable.
func (b block) refersTo(variable string) bool {
	for _, expr := range b.attributes {
		if slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() == variable }) {
			return true
		}
	}
	for _, blocks := range b.blocks {
		if slices.ContainsFunc(blocks, func(inner block) bool { return inner.refersTo(variable) }) {
			return true
		}
	}
	return false
}

func attributesOf(body *hclsyntax.Body) attributes {
	found := make(attributes, len(body.Attributes))
	for name, attribute := range body.Attributes {
		found[name] = attribute.Expr
	}
	return found
}

// within returns an attribute of the first block of a kind that sets it, or nil.
func (f *file) within(kind, name string) hclsyntax.Expression {
	for _, b := range f.blocks[kind] {
		if expr := b.attributes[name]; expr != nil {
			return expr
		}
	}
	return nil
}

// parseTemplate parses a template file.
func parseTemplate(name string, src []byte) (hclsyntax.Expression, *syntax.Problem) {
	if bytes.Contains(src, []byte("${")) || bytes.Contains(src, []byte("%{")) || len(src) > 4096 {
		// As a heredoc, the text passes through the limits that guard every parse.
		const marker = "LOCK_GUARD_TEMPLATE"
		guarded := bytes.ReplaceAll(src, []byte(marker), []byte(strings.ToLower(marker)))
		if _, problem := syntax.Parse(name, []byte("t = <<"+marker+"\n"+string(guarded)+"\n"+marker+"\n")); problem != nil {
			problem.Pos.Line = 1 + min(max(problem.Pos.Line-2, 0), bytes.Count(src, []byte("\n")))
			return nil, problem
		}
	}
	expr, diags := hclsyntax.ParseTemplate(src, name, hcl.InitialPos)
	if problem := syntax.FirstProblem(name, diags); problem != nil {
		return nil, problem
	}
	return expr, nil
}
