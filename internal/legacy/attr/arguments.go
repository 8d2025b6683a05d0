package attr

import (
	"encoding/json"

	"github.com/hashicorp/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Arguments turns a configuration, plan or state into a plain tree. It is nil if the value is null.
func Arguments(value cty.Value) map[string]any {
	arguments, _ := tree(value).(map[string]any)
	return arguments
}

func tree(value cty.Value) any {
	switch {
	case value.IsNull():
		return nil
	case !value.IsKnown():
		return payload.Unknown{}
	case value.Type() == cty.String:
		return value.AsString()
	case value.Type() == cty.Bool:
		return value.True()
	case value.Type() == cty.Number:
		return json.Number(value.AsBigFloat().Text('f', -1))
	case value.Type().IsObjectType() || value.Type().IsMapType():
		fields := make(map[string]any, value.LengthInt())
		for key, inner := range value.AsValueMap() {
			fields[key] = tree(inner)
		}
		return fields
	}
	items := make([]any, value.LengthInt())
	for i, item := range value.AsValueSlice() {
		items[i] = tree(item)
	}
	return items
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
	if i >= len(items) {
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
		return len(tree) == 0 || len(tree) == 1 && payload.Object(tree[0]) != nil && isBlank(tree[0])
	}
	return isZero(tree)
}

func isZero(value any) bool {
	return value == nil || value == "" || value == false || value == json.Number("0")
}
