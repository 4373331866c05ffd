package versiontext

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// span is a range of bytes.
type span struct{ start, end int }

func (s span) in(text string) string { return text[s.start:s.end] }

// place is where a file has a version.
type place struct {
	kind    Kind
	version span
	// comment follows the version's source on its line, with the space before it. It may be empty.
	comment span
}

// role is what a block may hold.
type role int

const (
	holdsBlocks role = iota
	holdsRequirements
	configuresProvider
	callsModule
	// namesSource is a block of Terragrunt's, in which only the source has a version.
	namesSource
	generatesFile
)

// dialect names the blocks of a body that hold versions, or other blocks that do.
type dialect map[string]blockKind

type blockKind struct {
	labels int
	role   role
	blocks dialect
}

var (
	moduleDialect = dialect{
		"terraform": {blocks: dialect{"required_providers": {role: holdsRequirements}}},
		"provider":  {labels: 1, role: configuresProvider},
		"module":    {labels: 1, role: callsModule},
	}
	testDialect = dialect{
		"provider": {labels: 1, role: configuresProvider},
		"run":      {labels: 1, blocks: dialect{"module": {role: callsModule}}},
	}
	stackDialect = dialect{
		"required_providers": {role: holdsRequirements},
		"component":          {labels: 1, role: callsModule},
		"stack":              {labels: 1, role: callsModule},
		"removed":            {role: callsModule},
	}
	terragruntDialect = dialect{
		"terraform": {role: namesSource},
		"unit":      {labels: 1, role: namesSource},
		"stack":     {labels: 1, role: namesSource},
		"generate":  {labels: 1, role: generatesFile},
	}
)

// dialectOf returns nil for a file that holds no version.
func dialectOf(name string) dialect {
	base := path.Base(name)
	native := strings.TrimSuffix(base, ".json")
	switch {
	case strings.HasPrefix(base, "."), strings.HasSuffix(native, ".tfvars"):
		return nil
	case module.IsConfigFile(base):
		return moduleDialect
	case module.IsStackFile(base):
		return stackDialect
	case module.IsInputFile(base):
		return testDialect
	case strings.HasSuffix(native, ".hcl"):
		return terragruntDialect
	}
	return nil
}

func (d dialect) schema() syntax.Schema {
	schema := syntax.Schema{}
	for name, kind := range d {
		schema[name] = syntax.BlockSchema{Labels: kind.labels, Blocks: kind.blocks.schema()}
	}
	return schema
}

// placesIn returns the places of a file in order.
func placesIn(name string, src []byte) []place {
	known := dialectOf(name)
	if known == nil {
		return nil
	}
	var body syntax.Body
	var problem *syntax.Problem
	if strings.HasSuffix(name, ".json") {
		body, problem = syntax.OutlineJSON(name, src, known.schema())
	} else {
		body, problem = syntax.Outline(name, src)
	}
	if problem != nil {
		return nil
	}
	f := finder{text: string(src)}
	f.body(body, known)
	slices.SortFunc(f.places, func(a, b place) int { return a.version.start - b.version.start })
	return f.places
}

// finder gathers the places of a text.
type finder struct {
	text   string
	places []place
}

func (f *finder) body(body syntax.Body, known dialect) {
	for _, block := range body.Blocks {
		kind, isKnown := known[block.Type]
		if !isKnown || len(block.Labels) != kind.labels {
			continue
		}
		f.body(block.Body, kind.blocks)
		if kind.role == generatesFile {
			f.generated(block)
		}
		for _, attribute := range block.Attributes {
			f.attribute(attribute, kind.role)
		}
	}
}

func (f *finder) attribute(attribute syntax.Attribute, in role) {
	value := span{attribute.Value.Start, attribute.Value.End()}
	switch {
	case in == holdsRequirements:
		f.requirement(attribute.Value)
	case attribute.Name == "version" && in == configuresProvider:
		f.quoted(ProviderConstraint, value)
	case attribute.Name == "version" && in == callsModule:
		f.quoted(ModuleVersion, value)
	case attribute.Name == "source" && (in == callsModule || in == namesSource):
		f.source(attribute.Value)
	}
}

func (f *finder) requirement(entry syntax.Expr) {
	if entry.IsZero() {
		return
	}
	tree, _ := entry.ParseLiteral()
	object, isObject := tree.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		// The legacy form is a version alone.
		f.quoted(ProviderConstraint, span{entry.Start, entry.End()})
		return
	}
	for _, item := range object.Items {
		if eval.KeyName(item.KeyExpr) == "version" {
			value := item.ValueExpr.Range()
			f.quoted(ProviderConstraint, span{value.Start.Byte, value.End.Byte})
		}
	}
}

// quoted adds what lies between the quotes of a value.
func (f *finder) quoted(kind Kind, value span) {
	if isQuoted(value.in(f.text)) {
		end := value.end - 1
		f.places = append(f.places, place{kind: kind, version: span{value.start + 1, end}, comment: span{end, end}})
	}
}

func isQuoted(text string) bool {
	return len(text) >= 2 && strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`)
}
