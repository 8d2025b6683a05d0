package attr

import (
	"encoding/json"

	"github.com/hashicorp/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var unknown = payload.Unknown{}

// Arguments turns a configuration, plan or state into a plain tree. It is nil if the value is null.
func Arguments(value cty.Value) map[string]any {
	arguments, _ := decodeValue(value).(map[string]any)
	return arguments
}

func decodeValue(value cty.Value) any {
	switch {
	case value.IsNull():
		return nil
	case !value.IsKnown():
		return unknown
	case value.Type() == cty.String:
		return value.AsString()
	case value.Type() == cty.Bool:
		return value.True()
	case value.Type() == cty.Number:
		return json.Number(value.AsBigFloat().Text('f', -1))
	case value.Type().IsObjectType() || value.Type().IsMapType():
		fields := make(map[string]any, value.LengthInt())
		for key, inner := range value.AsValueMap() {
			fields[key] = decodeValue(inner)
		}
		return fields
	}
	items := make([]any, value.LengthInt())
	for i, item := range value.AsValueSlice() {
		items[i] = decodeValue(item)
	}
	return items
}

// Encode is the reverse of Arguments. What the tree lacks is null.
func Encode(tree any, of cty.Type) cty.Value {
	switch {
	case tree == unknown:
		return cty.UnknownVal(of)
	case tree == nil:
		return cty.NullVal(of)
	case of == cty.String:
		return cty.StringVal(payload.Text(tree))
	case of == cty.Bool:
		return cty.BoolVal(tree == true)
	case of == cty.Number:
		return cty.MustParseNumberVal(payload.Text(tree))
	case of.IsObjectType():
		fields := map[string]cty.Value{}
		for name, inner := range of.AttributeTypes() {
			fields[name] = Encode(payload.At(tree, name), inner)
		}
		return cty.ObjectVal(fields)
	case of.IsMapType():
		return encodeMap(payload.Object(tree), of.ElementType())
	}
	return encodeItems(payload.List(tree), of)
}

func encodeMap(entries map[string]any, element cty.Type) cty.Value {
	if len(entries) == 0 {
		return cty.MapValEmpty(element)
	}
	values := make(map[string]cty.Value, len(entries))
	for key, entry := range entries {
		values[key] = Encode(entry, element)
	}
	return cty.MapVal(values)
}

func encodeItems(items []any, of cty.Type) cty.Value {
	values := make([]cty.Value, len(items))
	for i, item := range items {
		values[i] = Encode(item, of.ElementType())
	}
	switch {
	case of.IsSetType() && len(values) == 0:
		return cty.SetValEmpty(of.ElementType())
	case of.IsSetType():
		return cty.SetVal(values)
	case len(values) == 0:
		return cty.ListValEmpty(of.ElementType())
	}
	return cty.ListVal(values)
}

// In returns the arguments in the first block of that name, or nil.
func In(arguments map[string]any, block string) map[string]any { return itemAt(arguments[block], 0) }

// Digits returns a number as text, or "" if it is zero, unknown or absent.
func Digits(value any) string {
	if number, ok := value.(json.Number); ok && !isZero(number) {
		return number.String()
	}
	return ""
}

func itemAt(blocks any, i int) map[string]any {
	items, _ := blocks.([]any)
	if i < 0 || i >= len(items) {
		return nil
	}
	return payload.Object(items[i])
}

// isBlank reports whether a tree holds nothing but zero values.
func isBlank(tree any) bool {
	switch tree := tree.(type) {
	case map[string]any:
		for _, value := range tree {
			if !isBlank(value) {
				return false
			}
		}
		return true
	case []any:
		isBlankBlock := len(tree) == 1 && payload.Object(tree[0]) != nil && isBlank(tree[0])
		return len(tree) == 0 || isBlankBlock
	}
	return isZero(tree)
}

// mayDiffer reports whether two values may be different, taking all that are empty for the same.
func mayDiffer(a, b any) bool {
	bothEmpty := isEmpty(a) && isEmpty(b)
	return !bothEmpty && !payload.Equal(a, b)
}

// isEmpty reports whether a value is zero, or a collection with nothing in it.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return isZero(value)
}

func isZero(value any) bool {
	return value == nil || value == "" || value == false || value == json.Number("0")
}
