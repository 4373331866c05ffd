package module

import (
	"strings"
	"unique"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// setting is a source or a version. The zero value is one that is not set.
type setting struct {
	position position
	set      bool
	// text is the value; or, if expr is set, the expression as it is written.
	text string
	// expr is set where the value depends on the module's locals or variables.
	expr hclsyntax.Expression
}

// withoutValue rewords a problem that quotes a computed value, which may have come from the environment.
func (s setting) withoutValue(problem *moduleProblem) *moduleProblem {
	if problem != nil && s.expr != nil {
		return new(invalid(s.position, "the value of %s is malformed", strings.Join(strings.Fields(s.text), " ")).withHint(entryForm))
	}
	return problem
}

// setting reads an argument that takes a string.
func (r reader) setting(block syntax.Block, name string) setting {
	var found setting
	for _, attribute := range block.Attributes {
		if attribute.Name != name {
			continue
		}
		if found.set {
			// Only the branches of a template can repeat an argument.
			found.text, found.expr = UnknownText, nil
		} else {
			found = r.settingOf(attribute)
		}
	}
	return found
}

func (r reader) settingOf(attribute syntax.Attribute) setting {
	at := r.doc.at(attribute.Line)
	if text, ok := attribute.Value.PlainString(); ok {
		return setting{position: at, set: true, text: shared(text)}
	}
	if isUnknown(attribute.Value.Text) {
		return setting{position: at, set: true, text: UnknownText}
	}
	tree, problem := attribute.Value.Parse()
	if problem != nil {
		r.report(r.doc.syntaxProblem(problem))
		return setting{}
	}
	return settingFrom(tree, attribute.Value.Text, at)
}

// settingFrom takes a literal's value at once, and keeps any other expression for later.
func settingFrom(tree hclsyntax.Expression, written string, at position) setting {
	if value, ok := eval.Literal(tree); ok && value.IsNull() {
		return setting{}
	} else if text, isText := asText(value); ok && isText {
		return setting{position: at, set: true, text: text}
	}
	return setting{position: at, set: true, text: strings.Clone(written), expr: tree}
}

func asText(value cty.Value) (string, bool) {
	if !value.IsKnown() || value.IsNull() {
		return "", false
	}
	text, err := convert.Convert(value, cty.String)
	if err != nil {
		return "", false
	}
	return text.AsString(), true
}

// shared returns a copy of a text that many roots are likely to have, in memory that they share.
func shared(text string) string { return unique.Make(text).Value() }
