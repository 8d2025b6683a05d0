package template

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// This file has the functions on collections that no library has, or that Terraform 0.12 had otherwise.

var (
	anyType   = cty.DynamicPseudoType
	anyValues = &function.Parameter{Name: "values", Type: anyType, AllowNull: true, AllowDynamicType: true}

	toList = stdlib.MakeToFunc(cty.List(anyType))
	toMap  = stdlib.MakeToFunc(cty.Map(anyType))
)

func isMap(value cty.Value) bool { return value.Type().IsMapType() || value.Type().IsObjectType() }

// length also counts the characters of a string and the attributes of an object.
var length = define([]cty.Type{anyType}, nil, func(args []cty.Value) (cty.Value, error) {
	switch {
	case args[0].Type() == cty.String:
		return stdlib.Strlen(args[0])
	case args[0].CanIterateElements():
		return cty.NumberIntVal(int64(args[0].LengthInt())), nil
	}
	return cty.NilVal, function.NewArgErrorf(0, "a string or a collection is required")
})

var indexOf = define([]cty.Type{anyType, anyType}, nil, func(args []cty.Value) (cty.Value, error) {
	if !args[0].Type().IsListType() && !args[0].Type().IsTupleType() {
		return cty.NilVal, function.NewArgErrorf(0, "a list is required")
	}
	at := slices.IndexFunc(args[0].AsValueSlice(), func(item cty.Value) bool { return item.Equals(args[1]).True() })
	if at < 0 {
		return cty.NilVal, errors.New("the list lacks the item")
	}
	return cty.NumberIntVal(int64(at)), nil
})

var list = define(nil, anyValues, func(args []cty.Value) (cty.Value, error) {
	return toList.Call([]cty.Value{cty.TupleVal(args)})
})

// mapOfPairs takes keys and values in turn.
var mapOfPairs = define(nil, anyValues, func(args []cty.Value) (cty.Value, error) {
	if len(args)%2 != 0 {
		return cty.NilVal, errors.New("a key has no value")
	}
	entries := map[string]cty.Value{}
	for i := 0; i < len(args); i += 2 {
		key, err := convert.Convert(args[i], cty.String)
		if err != nil || key.IsNull() {
			return cty.NilVal, function.NewArgErrorf(i, "a string is required")
		}
		if _, isRepeated := entries[key.AsString()]; isRepeated {
			return cty.NilVal, function.NewArgErrorf(i, "the key is repeated")
		}
		entries[key.AsString()] = args[i+1]
	}
	return toMap.Call([]cty.Value{cty.ObjectVal(entries)})
})

// lookUp may go without a default, which makes a missing key an error.
var lookUp = define([]cty.Type{anyType, cty.String}, anyValues, func(args []cty.Value) (cty.Value, error) {
	if !isMap(args[0]) || len(args) > 3 {
		return cty.NilVal, errors.New("a map, a key and at most one default are required")
	}
	if value, found := args[0].AsValueMap()[args[1].AsString()]; found {
		return value, nil
	}
	if len(args) == 2 {
		return cty.NilVal, fmt.Errorf("the map lacks the key %q", args[1].AsString())
	}
	if args[0].Type().IsMapType() {
		return convert.Convert(args[2], args[0].Type().ElementType())
	}
	return args[2], nil
})

// matchKeys returns the values whose keys, at the same positions, are among the wanted ones.
var matchKeys = define([]cty.Type{cty.List(anyType), cty.List(cty.String), cty.List(cty.String)}, nil, func(args []cty.Value) (cty.Value, error) {
	values, keys, wanted := args[0].AsValueSlice(), args[1].AsValueSlice(), args[2].AsValueSlice()
	if len(values) != len(keys) {
		return cty.NilVal, errors.New("there must be as many keys as values")
	}
	var matches []cty.Value
	for i, key := range keys {
		if slices.ContainsFunc(wanted, key.RawEquals) {
			matches = append(matches, values[i])
		}
	}
	if len(matches) == 0 {
		return cty.ListValEmpty(args[0].Type().ElementType()), nil
	}
	return cty.ListVal(matches), nil
})

// transpose swaps the keys of a map of lists with the lists' items.
var transpose = define([]cty.Type{cty.Map(cty.List(cty.String))}, nil, func(args []cty.Value) (cty.Value, error) {
	lists, keysByItem := args[0].AsValueMap(), map[string][]cty.Value{}
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		for _, item := range lists[key].AsValueSlice() {
			keysByItem[item.AsString()] = append(keysByItem[item.AsString()], cty.StringVal(key))
		}
	}
	if len(keysByItem) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	swapped := map[string]cty.Value{}
	for item, keys := range keysByItem {
		swapped[item] = cty.ListVal(keys)
	}
	return cty.MapVal(swapped), nil
})
