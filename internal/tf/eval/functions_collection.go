package eval

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// These are the engines' collection functions that cty lacks, or defines otherwise.

var errNotCollection = errors.New("the argument is not a collection")

func anyValue() *function.Parameter {
	return &function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}
}

func identityFunc() function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{*anyValue()},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return args[0], nil },
	})
}

func lengthFunc() function.Function {
	return simple(cty.Number, func(args []cty.Value) (cty.Value, error) {
		switch value := args[0]; {
		case value.Type() == cty.String:
			return stdlib.Strlen(value)
		case value.CanIterateElements():
			return value.Length(), nil
		}
		return cty.NilVal, errNotCollection
	}, cty.DynamicPseudoType)
}

func lookupFunc() function.Function {
	return function.New(&function.Spec{
		Params:   []function.Parameter{{Name: "map", Type: cty.DynamicPseudoType}, {Name: "key", Type: cty.String}},
		VarParam: anyValue(),
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			from, key := args[0], args[1]
			switch kind := from.Type(); {
			case !kind.IsObjectType() && !kind.IsMapType():
				return cty.NilVal, errors.New("the first argument is not a map")
			case kind.IsObjectType() && kind.HasAttribute(key.AsString()):
				return from.GetAttr(key.AsString()), nil
			case kind.IsMapType() && from.HasIndex(key).True():
				return from.Index(key), nil
			case len(args) == 3:
				return args[2], nil
			}
			return cty.NilVal, fmt.Errorf("the map has no key %q", key.AsString())
		},
	})
}

// coalesceFunc skips empty strings as well as nulls.
func coalesceFunc() function.Function {
	return function.New(&function.Spec{
		VarParam: anyValue(),
		Type: func(args []cty.Value) (cty.Type, error) {
			types := make([]cty.Type, len(args))
			for i, arg := range args {
				types[i] = arg.Type()
			}
			if common, _ := convert.UnifyUnsafe(types); common != cty.NilType {
				return common, nil
			}
			return cty.NilType, errors.New("the arguments are of different types")
		},
		Impl: func(args []cty.Value, common cty.Type) (cty.Value, error) {
			for _, arg := range args {
				if !arg.IsNull() && !arg.RawEquals(cty.StringVal("")) {
					return convert.Convert(arg, common)
				}
			}
			return cty.NilVal, errors.New("every argument is null or empty")
		},
	})
}

// overElements makes a function of a wholly known list, set or tuple.
func overElements(list cty.Type, run func(elements, rest []cty.Value) (cty.Value, error), rest ...cty.Type) function.Function {
	return simple(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		switch kind := args[0].Type(); {
		case !kind.IsListType() && !kind.IsSetType() && !kind.IsTupleType():
			return cty.NilVal, errNotCollection
		case !cty.TupleVal(args).IsWhollyKnown():
			return cty.DynamicVal, nil
		}
		return run(args[0].AsValueSlice(), args[1:])
	}, append([]cty.Type{list}, rest...)...)
}

func quantifierFunc(all bool) function.Function {
	return overElements(cty.List(cty.Bool), func(elements, _ []cty.Value) (cty.Value, error) {
		for _, element := range elements {
			if element.RawEquals(cty.True) != all {
				return cty.BoolVal(!all), nil
			}
		}
		return cty.BoolVal(all), nil
	})
}

func indexFunc() function.Function {
	return overElements(cty.DynamicPseudoType, func(elements, wanted []cty.Value) (cty.Value, error) {
		for i, element := range elements {
			if element.Equals(wanted[0]).True() {
				return cty.NumberIntVal(int64(i)), nil
			}
		}
		return cty.NilVal, errors.New("the list has no such element")
	}, cty.DynamicPseudoType)
}

func oneFunc() function.Function {
	return overElements(cty.DynamicPseudoType, func(elements, _ []cty.Value) (cty.Value, error) {
		switch len(elements) {
		case 0:
			return cty.NullVal(cty.DynamicPseudoType), nil
		case 1:
			return elements[0], nil
		}
		return cty.NilVal, errors.New("the list has more than one element")
	})
}

func sumFunc() function.Function {
	return overElements(cty.List(cty.Number), func(elements, _ []cty.Value) (cty.Value, error) {
		if len(elements) == 0 {
			return cty.NilVal, errors.New("the list is empty")
		}
		sum := cty.Zero
		for _, element := range elements {
			if element.IsNull() {
				return cty.NilVal, errors.New("the list holds a null")
			}
			sum = sum.Add(element)
		}
		return sum, nil
	})
}
