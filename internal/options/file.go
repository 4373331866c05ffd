package options

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// FileName is the name of the configuration file at a repository's top.
const FileName = ".lock-guard.hcl"

// WithFile returns o with the settings of a configuration file beneath its
// flags or inputs. An error is a *syntax.Problem.
func (o Options) WithFile(name string, src []byte) (Options, error) {
	body, problem := syntax.Parse(name, src)
	if problem = cmp.Or(syntax.CheckLineEndings(name, src), problem); problem == nil {
		problem = readAttributes(body, o.fileKeys())
	}
	if problem == nil {
		problem = o.readBlocks(body.Blocks)
	}
	if problem != nil {
		return Options{}, problem
	}
	_, o.platformsInFile = body.Attributes["platforms"]
	o.yieldToGiven()
	clash, found := o.contradiction()
	if found {
		at := syntax.At(cmp.Or(body.Attributes[clash.first], body.Attributes[clash.second]).NameRange)
		return Options{}, &syntax.Problem{Pos: at, Message: clash.first + " and " + clash.second + " contradict each other", Hint: clash.hint}
	}
	return o, nil
}

// keys holds the reader of each key that a body may have.
type keys map[string]func(hcl.Expression) *syntax.Problem

func (o *Options) fileKeys() keys {
	readers := keys{"rules": o.readRules}
	for _, option := range Table() {
		readers[option.Name] = textKey(option.Shape, func(text string) error {
			switch {
			case !option.In(File):
				return fmt.Errorf("%s cannot be set here, since a pull request can change this file; pass it as a flag or an input", option.Name)
			case o.Given(option.Name):
				return option.set(&Options{}, text)
			}
			return option.set(o, text)
		})
	}
	return readers
}

func readAttributes(body *hclsyntax.Body, readers keys) *syntax.Problem {
	byLine := func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte }
	for _, attribute := range slices.SortedFunc(maps.Values(body.Attributes), byLine) {
		read, known := readers[attribute.Name]
		if !known {
			return unknownWord(attribute.NameRange, "key", attribute.Name, slices.Sorted(maps.Keys(readers)), "see docs/options.md")
		}
		if problem := read(attribute.Expr); problem != nil {
			return problem
		}
	}
	return nil
}

func unknownWord(at hcl.Range, kind, word string, known []string, otherwise string) *syntax.Problem {
	hint := strings.TrimPrefix(Suggestion(strings.ToLower(word), known), "; ")
	if hint == "" {
		hint = otherwise
	}
	return &syntax.Problem{Pos: syntax.At(at), Message: fmt.Sprintf("unknown %s %q", kind, word), Hint: hint}
}

// textKey reads a value as the text that a flag would carry: a list has an item on each line.
func textKey(shape Shape, set func(text string) error) func(hcl.Expression) *syntax.Problem {
	return func(expr hcl.Expression) *syntax.Problem {
		items := []hcl.Expression{expr}
		if list, diags := hcl.ExprList(expr); shape == List && !diags.HasErrors() {
			items = list
		}
		texts := make([]string, len(items))
		for i, item := range items {
			var problem *syntax.Problem
			if texts[i], problem = readText(item); problem != nil {
				return problem
			}
			if item != expr {
				texts[i] = `"` + texts[i] + `"`
			}
		}
		if err := set(strings.Join(texts, "\n")); err != nil {
			return &syntax.Problem{Pos: syntax.At(expr.Range()), Message: err.Error()}
		}
		return nil
	}
}

func readText(expr hcl.Expression) (string, *syntax.Problem) {
	notText := &syntax.Problem{Pos: syntax.At(expr.Range()), Message: "this value must be plain text, true or false", Hint: "put text in double quotes"}
	value, problem := eval.Evaluate(expr, nil)
	if problem != nil {
		return "", notText
	}
	value, err := convert.Convert(value, cty.String)
	if err != nil || value.IsNull() || !value.IsKnown() {
		return "", notText
	}
	return value.AsString(), nil
}
