package payload

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Encode turns a tree into a Terraform value made of objects and tuples, with
// untyped nulls and unknowns. It fails on a Go value that is not part of a tree.
func Encode(tree any) (tftypes.Value, error) {
	return EncodeLike(tree, nil)
}

// EncodeLike is Encode, but keeps the lists, sets, maps and typed nulls of like
// wherever the tree still fits them. A nil like gives no guidance.
func EncodeLike(tree any, like tftypes.Type) (tftypes.Value, error) {
	if like == nil {
		like = tftypes.DynamicPseudoType
	}
	switch tree := tree.(type) {
	case nil:
		return tftypes.NewValue(like, nil), nil
	case Unknown:
		return tftypes.NewValue(like, tftypes.UnknownValue), nil
	case string:
		return tftypes.NewValue(tftypes.String, tree), nil
	case bool:
		return tftypes.NewValue(tftypes.Bool, tree), nil
	case json.Number:
		number, err := parseNumber(tree)
		if err != nil {
			return tftypes.Value{}, fmt.Errorf("%q is not a number: %w", tree, err)
		}
		return tftypes.NewValue(tftypes.Number, number), nil
	case map[string]any:
		return encodeFields(tree, like)
	case []any:
		return encodeItems(tree, like)
	}
	return tftypes.Value{}, fmt.Errorf("a %T is not part of a JSON tree", tree)
}

func encodeFields(tree map[string]any, like tftypes.Type) (tftypes.Value, error) {
	values := make(map[string]tftypes.Value, len(tree))
	types := make(map[string]tftypes.Type, len(tree))
	for key, field := range tree {
		value, err := EncodeLike(field, fieldType(like, key))
		if err != nil {
			return value, err
		}
		values[key], types[key] = value, value.Type()
	}
	if like, ok := like.(tftypes.Map); ok && allEqual(slices.Collect(maps.Values(types)), like.ElementType) {
		return tftypes.NewValue(like, values), nil
	}
	return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, values), nil
}

func encodeItems(tree []any, like tftypes.Type) (tftypes.Value, error) {
	values := make([]tftypes.Value, len(tree))
	types := make([]tftypes.Type, len(tree))
	for i, item := range tree {
		value, err := EncodeLike(item, itemType(like, i))
		if err != nil {
			return value, err
		}
		values[i], types[i] = value, value.Type()
	}
	if collectionFits(like, tree, types) {
		return tftypes.NewValue(like, values), nil
	}
	return tftypes.NewValue(tftypes.Tuple{ElementTypes: types}, values), nil
}

func collectionFits(like tftypes.Type, items []any, types []tftypes.Type) bool {
	switch like := like.(type) {
	case tftypes.List:
		return allEqual(types, like.ElementType)
	case tftypes.Set:
		return allEqual(types, like.ElementType) && allDistinct(items)
	}
	return false
}

func fieldType(container tftypes.Type, key string) tftypes.Type {
	switch container := container.(type) {
	case tftypes.Object:
		return container.AttributeTypes[key]
	case tftypes.Map:
		return container.ElementType
	}
	return nil
}

func itemType(container tftypes.Type, i int) tftypes.Type {
	switch container := container.(type) {
	case tftypes.List:
		return container.ElementType
	case tftypes.Set:
		return container.ElementType
	case tftypes.Tuple:
		if i < len(container.ElementTypes) {
			return container.ElementTypes[i]
		}
	}
	return nil
}

func allEqual(types []tftypes.Type, want tftypes.Type) bool {
	return !slices.ContainsFunc(types, func(t tftypes.Type) bool { return !t.Equal(want) })
}

func allDistinct(items []any) bool {
	for i, item := range items {
		if Contains(items[:i], item) {
			return false
		}
	}
	return true
}
