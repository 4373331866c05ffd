package module

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

type requirementBlock struct {
	line    int
	entries []*entry
}

// entry is one argument of a required_providers block.
type entry struct {
	name            string
	position        position
	source, version setting
	// aliases are the configuration_aliases, such as aws.west.
	aliases []string
	// malformed entries declare their name, and no more.
	malformed bool
	// inStack entries may have any identifier as their name.
	inStack bool
}

const entryForm = `write NAME = { source = "NAMESPACE/TYPE", version = "~> 1.2" }`

func (r reader) readRequirements(block syntax.Block) {
	r.reportPlaceholders(block.Body)
	for _, inner := range block.Blocks {
		r.report(invalid(r.doc.at(inner.Line), "required_providers holds a block %q", inner.Type).withHint(entryForm))
	}
	requirements := requirementBlock{line: block.Line}
	for _, attribute := range block.Attributes {
		if attribute.Value.IsZero() || isUnknown(attribute.Name) {
			continue
		}
		e := &entry{name: strings.Clone(attribute.Name), position: r.doc.at(attribute.Line), inStack: r.doc.kind == stackFile}
		if problem := r.readEntry(e, attribute); problem != nil {
			e.malformed = true
			r.report(*problem)
		}
		requirements.entries = append(requirements.entries, e)
	}
	r.requirementBlocks = append(r.requirementBlocks, requirements)
}

func (r reader) readEntry(e *entry, attribute syntax.Attribute) *moduleProblem {
	tree, problem := attribute.Value.Parse()
	if problem != nil {
		return new(r.doc.syntaxProblem(problem))
	}
	object, ok := tree.(*hclsyntax.ObjectConsExpr)
	if !ok {
		// The legacy form is a version alone.
		if e.version = r.settingOf(attribute); e.version.set {
			return nil
		}
		return new(invalid(e.position, "the entry for %q is null", e.name).withHint(entryForm))
	}
	for _, item := range object.Items {
		at := r.doc.at(item.KeyExpr.Range().Start.Line)
		written := item.ValueExpr.Range()
		text := attribute.Value.Text
		if !attribute.Value.JSON {
			text = text[written.Start.Byte-attribute.Value.Start : written.End.Byte-attribute.Value.Start]
		}
		field := &e.source
		switch key := eval.KeyName(item.KeyExpr); {
		case key == "configuration_aliases":
			e.aliases = aliasNames(item.ValueExpr)
			continue
		case key == "version":
			field = &e.version
		case isUnknown(key):
			return new(unknownUntilRun(at, "the key"))
		case key != "source":
			return new(invalid(at, "the entry for %q has the key %q", e.name, key).withHint("use source, version or configuration_aliases"))
		}
		if value, ok := eval.Literal(item.ValueExpr); ok && (value.IsNull() || value.Type() != cty.String) {
			return new(invalid(at, "the %s of %q must be a string", eval.KeyName(item.KeyExpr), e.name).withHint("put it in quotes"))
		}
		*field = settingFrom(item.ValueExpr, text, at)
	}
	return nil
}

func (e *entry) isDynamic() bool { return e.source.expr != nil || e.version.expr != nil }
