package terragrunt

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/module"
)

// renderJSON writes a jsonencode that is the whole of a JSON file, if its unknown parts cannot affect init.
func (r *rendering) renderJSON(s *scope, call *hclsyntax.FunctionCallExpr) bool {
	if !r.isJSON || len(r.text) > 0 || call.Name != "jsonencode" || len(call.Args) != 1 || call.ExpandFinal {
		return false
	}
	value := s.eval(call.Args[0]).value
	if value.IsWhollyKnown() {
		return false
	}
	filled, harmless := fillUnknown(value, nil)
	if !harmless {
		return false
	}
	encoded, err := s.pure().Functions[call.Name].Call([]cty.Value{filled})
	if err != nil || s.spend(len(encoded.AsString())/bytesPerStep) {
		return false
	}
	r.write(encoded.AsString())
	return true
}

// fillUnknown puts module.UnknownText for each unknown part of the value that keys lead to.
func fillUnknown(value cty.Value, keys []string) (filled cty.Value, harmless bool) {
	switch {
	case value.IsWhollyKnown():
		return value, true
	case !value.IsKnown():
		return cty.StringVal(module.UnknownText), isHarmless(keys)
	}
	if parts := members(value); parts != nil {
		for key, part := range parts {
			if parts[key], harmless = fillUnknown(part, append(slices.Clip(keys), key)); !harmless {
				return value, false
			}
		}
		return cty.ObjectVal(parts), true
	}
	items := value.AsValueSlice()
	for i, item := range items {
		if items[i], harmless = fillUnknown(item, keys); !harmless {
			return value, false
		}
	}
	return cty.TupleVal(items), true
}

// isHarmless reports whether keys lead to an argument, or into one, that says nothing about providers or modules.
func isHarmless(keys []string) bool {
	if len(keys) < 3 {
		return false
	}
	switch keys[0] {
	case "terraform":
		return keys[1] == "cloud" || keys[1] == "backend" && len(keys) > 3
	case "provider":
		return keys[2] != "version" && keys[2] != "alias"
	case "resource", "data":
		return len(keys) > 3 && keys[3] != "provider"
	}
	return keys[0] == "output"
}
