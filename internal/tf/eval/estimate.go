package eval

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	yaml "go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// comparisonsPerStep prices a regular expression's work on one byte, and the like.
const comparisonsPerStep = 64

// estimator returns a bound, in steps, on a call of the named function. It is
// nil for those whose work and result are in proportion to their arguments.
// Arguments that are strings or numbers are known.
func estimator(name string) func(args []cty.Value) int {
	switch name {
	case "format":
		return estimateFormat
	case "formatlist":
		return func(args []cty.Value) int { return product(estimateFormat(args), longest(args)) }
	case "indent":
		return func(args []cty.Value) int {
			spaces, _ := args[0].AsBigFloat().Int64()
			return product(int(min(spaces, 1<<30)), 1+strings.Count(args[1].AsString(), "\n")) / bytesPerStep
		}
	case "join":
		return func(args []cty.Value) int {
			return product(len(args[0].AsString()), product(longest(args), len(args)-1)) / bytesPerStep
		}
	case "replace":
		return estimateReplace
	case "regex", "regexall":
		return func(args []cty.Value) int { return estimateMatch(args[0].AsString(), args[1].AsString()) }
	case "split":
		return func(args []cty.Value) int { return 4 * strings.Count(args[1].AsString(), args[0].AsString()) }
	case "trim":
		return func(args []cty.Value) int {
			return product(len(args[0].AsString()), len(args[1].AsString())) / comparisonsPerStep
		}
	case "distinct":
		return func(args []cty.Value) int { return product(Cost(args[0]), longest(args)) / 4 }
	case "setproduct":
		return estimateSetProduct
	case "csvdecode":
		return func(args []cty.Value) int { return 2 * len(args[0].AsString()) }
	case "jsondecode":
		return estimateJSON
	case "yamldecode":
		return estimateYAML
	}
	return nil
}

func elementCount(v cty.Value) int {
	if v.IsKnown() && !v.IsNull() && v.CanIterateElements() {
		return v.LengthInt()
	}
	return 1
}

func longest(args []cty.Value) int {
	count := 1
	for _, arg := range args {
		count = max(count, elementCount(arg))
	}
	return count
}

var formatVerb = regexp.MustCompile(`%[-+# 0]*([0-9]*)(?:\.([0-9]*))?(\[[0-9]+\])?([a-zA-Z%])`)

// estimateFormat counts the widths, and the arguments that an index repeats.
func estimateFormat(args []cty.Value) int {
	text := args[0].AsString()
	if strings.Count(text, "%") > MaxSteps/comparisonsPerStep {
		return overBudget
	}
	all := cty.TupleVal(args[1:])
	steps, repeats, numeric := len(text)/bytesPerStep, 0, false
	for _, verb := range formatVerb.FindAllStringSubmatch(text, -1) {
		for _, digits := range verb[1:3] {
			// An empty width reads as 0, and one out of range as the largest.
			width, _ := strconv.ParseInt(digits, 10, 24)
			steps += int(width)
		}
		if verb[3] != "" {
			repeats++
		}
		if numeric = numeric || !strings.ContainsAny(verb[4], "svqt%"); steps > MaxSteps {
			return overBudget
		}
	}
	if numeric && HoldsHugeNumeral(all) {
		return overBudget
	}
	return steps + product(repeats, Cost(all))
}

func estimateReplace(args []cty.Value) int {
	text, search, replacement := args[0].AsString(), args[1].AsString(), args[2].AsString()
	if pattern, ok := slashedPattern(search); ok {
		return estimateMatch(pattern, text) + product(len(text)+1, len(replacement))/bytesPerStep
	}
	return product(strings.Count(text, search), len(replacement)) / bytesPerStep
}

// estimateMatch allows for a counted repeat, which multiplies a pattern's size,
// and for a search that starts again after each match and reads to the end each time.
func estimateMatch(pattern, text string) int {
	size := len(pattern) + 1
	if strings.Contains(pattern, "{") {
		size = product(size, comparisonsPerStep)
	}
	return size + product(size, len(text))/bytesPerStep + product(len(text)/comparisonsPerStep, len(text))/bytesPerStep
}

func estimateSetProduct(args []cty.Value) int {
	combinations, widest := 1, 0
	for _, arg := range args {
		combinations = product(combinations, elementCount(arg))
		widest += Cost(arg)/max(elementCount(arg), 1) + stepsPerSetElement
	}
	return product(combinations, widest)
}

// estimateJSON allows for cty's decoder, which reads a text again at each level.
func estimateJSON(args []cty.Value) int {
	text := args[0].AsString()
	depth, _ := syntax.JSONDepth(text)
	if depth > syntax.MaxDepth || hasLongNumber(text) {
		return overBudget
	}
	return product(depth, len(text)) / bytesPerStep
}

func hasLongNumber(text string) bool {
	run := 0
	for i := range len(text) {
		if run++; text[i] < '0' || text[i] > '9' {
			run = 0
		} else if run > syntax.MaxDigits {
			return true
		}
	}
	return false
}

// estimateYAML counts the nodes that a document has once its aliases are expanded.
func estimateYAML(args []cty.Value) int {
	text := args[0].AsString()
	if len(text) > MaxSteps || hasLongNumber(text) {
		return overBudget
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		// The real decoder will report the error, but must not see a text that may be too costly.
		if strings.Count(text, "*") > 16 || strings.Contains(err.Error(), "depth") {
			return overBudget
		}
		return 0
	}
	steps := 0
	var expand func(node *yaml.Node, depth int)
	expand = func(node *yaml.Node, depth int) {
		if steps += 4 + len(node.Value)/bytesPerStep; depth > syntax.MaxDepth {
			steps += overBudget
		}
		children := node.Content
		if node.Alias != nil {
			children = []*yaml.Node{node.Alias}
		}
		for _, child := range children {
			if steps <= MaxSteps {
				expand(child, depth+1)
			}
		}
	}
	expand(&document, 0)
	return steps
}
