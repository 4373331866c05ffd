package eval

import (
	"math/big"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/syntax"
)

const (
	// overBudget is more than any Budget holds.
	overBudget = MaxSteps + 1
	// pairsPerStep prices the comparison of each element's type with every
	// other's, which converting a collection may bring.
	pairsPerStep = 256
	// stepsPerSetElement prices the hashing and sorting that each look into a set takes.
	stepsPerSetElement = 16
)

// Cost returns the steps that handling v costs, or any number above MaxSteps.
func Cost(v cty.Value) int { return costWithin(v, MaxSteps) }

// costWithin stops counting once the steps exceed allowance,
// so that a value that shares its parts many times over takes little time.
func costWithin(v cty.Value, allowance int) int { return costAt(v, allowance, 0) }

func costAt(v cty.Value, allowance, depth int) int {
	if depth > syntax.MaxDepth {
		return overBudget
	}
	v, _ = v.Unmark()
	switch {
	case v.Type() == cty.NilType:
		return 1
	case !v.IsKnown() || v.IsNull():
		return typeCost(v.Type(), allowance)
	case v.Type() == cty.String:
		if text := v.AsString(); !startsWithLongNumber(text) {
			return 1 + len(text)/bytesPerStep
		}
		return overBudget
	case v.Type() == cty.Number:
		if isHuge(v.AsBigFloat()) {
			return overBudget
		}
		return 1
	case !v.CanIterateElements():
		return 1
	}
	count := v.LengthInt()
	steps := 1 + product(count, count/pairsPerStep)
	if v.Type().IsSetType() {
		steps += count * stepsPerSetElement
	}
	if count == 0 {
		return typeCost(v.Type(), allowance)
	}
	for elements := v.ElementIterator(); steps <= allowance && elements.Next(); {
		key, element := elements.Element()
		if key.Type() == cty.String && key.IsKnown() && !key.IsNull() {
			steps += len(key.AsString()) / bytesPerStep
		}
		steps += costAt(element, allowance-steps, depth+1)
	}
	return steps
}

// typeCost returns the cost of a null, unknown or empty value, whose type may still be large.
func typeCost(t cty.Type, allowance int) int {
	steps := 1
	switch {
	case t.IsCollectionType():
		steps += typeCost(t.ElementType(), allowance-steps)
	case t.IsTupleType():
		for _, element := range t.TupleElementTypes() {
			if steps <= allowance {
				steps += typeCost(element, allowance-steps)
			}
		}
	case t.IsObjectType():
		for _, attribute := range t.AttributeTypes() {
			if steps <= allowance {
				steps += typeCost(attribute, allowance-steps)
			}
		}
	}
	return steps
}

// product multiplies sizes without overflow.
func product(a, b int) int {
	const ceiling = 1 << 30
	if a > 0 && b > ceiling/a {
		return ceiling
	}
	return a * b
}

func isHuge(n *big.Float) bool {
	const maxBits = syntax.MaxDigits * 10 / 3
	exponent := n.MantExp(nil)
	return exponent > maxBits || exponent < -maxBits
}

func startsWithLongNumber(text string) bool {
	return len(text) > syntax.MaxDigits && strings.Trim(text[:syntax.MaxDigits], "0123456789+-._") == ""
}

// HoldsHugeNumeral reports whether v holds a string that is too large to convert to a number.
func HoldsHugeNumeral(v cty.Value) bool {
	if v.IsKnown() && !v.IsNull() && v.CanIterateElements() {
		return slices.ContainsFunc(v.AsValueSlice(), HoldsHugeNumeral)
	}
	return isHugeNumeral(v)
}

// isHugeNumeral reports whether v is a string such as "1e999999999".
func isHugeNumeral(v cty.Value) bool {
	v, _ = v.Unmark()
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() {
		return false
	}
	n, err := cty.ParseNumberVal(v.AsString())
	return err == nil && isHuge(n.AsBigFloat())
}
