package payload

import (
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Decode turns a Terraform value into a tree. Objects and maps become
// map[string]any; tuples, lists and sets become []any. It fails only on an
// infinite number.
func Decode(value tftypes.Value) (any, error) {
	if !value.IsKnown() {
		return Unknown{}, nil
	}
	if value.IsNull() {
		return nil, nil
	}
	switch value.Type().(type) {
	case tftypes.Object, tftypes.Map:
		return decodeFields(value)
	case tftypes.Tuple, tftypes.List, tftypes.Set:
		return decodeItems(value)
	}
	return decodeScalar(value)
}

func decodeFields(value tftypes.Value) (any, error) {
	var fields map[string]tftypes.Value
	err := value.As(&fields)
	tree := make(map[string]any, len(fields))
	for key, field := range fields {
		tree[key], err = Decode(field)
		if err != nil {
			break
		}
	}
	return tree, err
}

func decodeItems(value tftypes.Value) (any, error) {
	var items []tftypes.Value
	err := value.As(&items)
	tree := make([]any, len(items))
	for i, item := range items {
		tree[i], err = Decode(item)
		if err != nil {
			break
		}
	}
	return tree, err
}

func decodeScalar(value tftypes.Value) (any, error) {
	switch {
	case value.Type().Is(tftypes.Bool):
		var flag bool
		err := value.As(&flag)
		return flag, err
	case value.Type().Is(tftypes.Number):
		var number big.Float
		if err := value.As(&number); err != nil {
			return nil, err
		}
		return formatNumber(&number)
	}
	var text string
	err := value.As(&text)
	return text, err
}
