package module

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// resource is a resource, data, ephemeral or action block.
type resource struct {
	// key is the block's type and its two labels, joined by spaces.
	key string
	// provider is the local name in the provider argument; empty without one.
	provider string
	line     int
}

func resourceKey(blockType, resourceType, name string) string {
	return blockType + " " + resourceType + " " + name
}

func (r resource) blockType() string {
	blockType, _, _ := strings.Cut(r.key, " ")
	return blockType
}

func (r resource) resourceType() string {
	resourceType, _, _ := strings.Cut(r.key[len(r.blockType())+1:], " ")
	return resourceType
}

// localName is the name by which the block refers to its provider.
func (r resource) localName() string {
	if r.provider != "" {
		return r.provider
	}
	prefix, _, _ := strings.Cut(r.resourceType(), "_")
	if open := strings.Index(r.resourceType(), UnknownText); open >= 0 && open < len(prefix) {
		return UnknownText
	}
	return strings.ToLower(prefix)
}

func (r resource) header() string {
	name := r.key[len(r.blockType())+len(r.resourceType())+2:]
	return r.blockType() + " " + strconv.Quote(r.resourceType()) + " " + strconv.Quote(name)
}

// importBlock is an import block, with the resource that it targets.
type importBlock struct {
	resource
	intoChild bool
}

func (r reader) readResource(block syntax.Block) {
	if r.hasLabels(block, 2) {
		key := resourceKey(block.Type, block.Labels[0], block.Labels[1])
		resource{key: key, provider: r.providerArgument(block), line: block.Line}.packInto(r.packedResources)
	}
}

func (r reader) providerArgument(block syntax.Block) string {
	attribute, ok := block.Attribute("provider")
	if !ok {
		return ""
	}
	names := referenceNames(attribute.Value)
	switch {
	case len(names) > 0:
		return strings.Clone(names[0])
	case isUnknown(attribute.Value.Text):
		return UnknownText
	}
	r.report(invalid(r.doc.at(attribute.Line), "provider must be a reference such as aws or aws.west"))
	return ""
}

func (r reader) readImport(block syntax.Block) {
	to, _ := block.Attribute("to")
	if isUnknown(to.Value.Text) {
		r.report(unknownUntilRun(r.doc.at(to.Line), "the import's target"))
		return
	}
	names := referenceNames(to.Value)
	if len(names) < 2 {
		r.report(invalid(r.doc.at(block.Line), "an import block needs a resource's address in to"))
		return
	}
	key := resourceKey("resource", names[len(names)-2], names[len(names)-1])
	r.imports = append(r.imports, importBlock{
		resource:  resource{key: key, provider: r.providerArgument(block), line: block.Line},
		intoChild: len(names) > 2,
	})
}

// referenceNames returns the names in a reference such as a.b[k].c, without
// its keys, or nil if expr is no reference.
func referenceNames(expr syntax.Expr) []string {
	if !expr.JSON && strings.Trim(expr.Text, "abcdefghijklmnopqrstuvwxyz_-.") == "" {
		return strings.Split(expr.Text, ".")
	}
	tree, problem := expr.ParseReference()
	if problem != nil {
		return nil
	}
	return namesIn(tree)
}

// namesIn is referenceNames for a parsed expression.
func namesIn(tree hclsyntax.Expression) []string {
	var backwards []string
	add := func(traversal hcl.Traversal) {
		for _, step := range slices.Backward(traversal) {
			if attribute, ok := step.(hcl.TraverseAttr); ok {
				backwards = append(backwards, attribute.Name)
			}
		}
	}
	for {
		switch node := tree.(type) {
		case *hclsyntax.IndexExpr:
			tree = node.Collection
		case *hclsyntax.ParenthesesExpr:
			tree = node.Expression
		case *hclsyntax.TemplateWrapExpr:
			tree = node.Wrapped
		case *hclsyntax.RelativeTraversalExpr:
			add(node.Traversal)
			tree = node.Source
		default:
			// The keyword null is a traversal too, which names the provider of that name.
			traversal, diags := hcl.AbsTraversalForExpr(node)
			if diags.HasErrors() {
				return nil
			}
			add(traversal)
			backwards = append(backwards, traversal.RootName())
			slices.Reverse(backwards)
			return backwards
		}
	}
}
