// Package writeonly merges values that must never be stored into a body, and
// finds them again in the live object by their outline.
//
// An outline has the shape of the write-only values with null for each of them.
// Only the merge keys of list items keep their values, since they say where a value goes.
package writeonly

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Merge lays values over body. Lists merge by key where the schema says so,
// other lists of objects by position, and any other value replaces the body's.
func Merge(body, values any, schema *openapi.Schema) any {
	if values == nil {
		return body
	}
	return morph.Merger{Unset: nil, ByItem: mergesByItem}.Merge(body, values, schema)
}

// mergesByItem reports whether values are merged into a list's items. A set is replaced whole, because its items can be
// identified only by their secret values.
func mergesByItem(items []any, schema *openapi.Schema) bool {
	return len(items) > 0 && (schema == nil || !schema.Set) && !slices.ContainsFunc(items, func(item any) bool {
		_, ok := item.(map[string]any)
		return !ok
	})
}

// Outline returns the outline of values.
func Outline(values any, schema *openapi.Schema) any { return buildOutline(values, schema, nil) }

func buildOutline(values any, schema *openapi.Schema, keys []string) any {
	if fields, ok := values.(map[string]any); ok {
		shape := make(map[string]any, len(fields))
		for key, value := range fields {
			if field, _ := schema.Field(key); !slices.Contains(keys, key) {
				value = buildOutline(value, field, nil)
			}
			shape[key] = value
		}
		return shape
	}
	items, _ := values.([]any)
	if !mergesByItem(items, schema) {
		return nil
	}
	keys = nil
	if schema != nil {
		keys = schema.Keys
	}
	shape := make([]any, len(items))
	for i, item := range items {
		shape[i] = buildOutline(item, schema.Item(), keys)
	}
	return shape
}

// Pick returns the values that tree has at the outline's places, and whether it has them all.
func Pick(tree, outline any) (values any, complete bool) {
	complete = true
	switch outline := outline.(type) {
	case nil:
		return tree, tree != nil
	case map[string]any:
		fields, _ := tree.(map[string]any)
		picked := make(map[string]any, len(outline))
		for key, shape := range outline {
			value, has := Pick(fields[key], shape)
			picked[key], complete = value, complete && has
		}
		return picked, complete
	case []any:
		items, _ := tree.([]any)
		picked := make([]any, len(outline))
		for i, shape := range outline {
			var item any
			if at := findItem(items, shape, i); at >= 0 {
				item = items[at]
			}
			value, has := Pick(item, shape)
			picked[i], complete = value, complete && has
		}
		return picked, complete
	}
	return outline, true
}

// Omit returns tree without the values at the outline's places.
func Omit(tree, outline any) any {
	fields, isObject := tree.(map[string]any)
	items, isList := tree.([]any)
	switch outline := outline.(type) {
	case map[string]any:
		if !isObject {
			return tree
		}
		fields = maps.Clone(fields)
		for key, shape := range outline {
			if shape == nil {
				delete(fields, key)
			} else if value, has := fields[key]; has {
				fields[key] = Omit(value, shape)
			}
		}
		return fields
	case []any:
		if !isList {
			return tree
		}
		items = slices.Clone(items)
		for _, shape := range outline {
			// Omit the value from every item that matches. An outline item without merge keys matches them all, which
			// is safe if items have moved.
			for at, item := range items {
				if hasKeysOf(item, shape) {
					items[at] = Omit(item, shape)
				}
			}
		}
		return items
	}
	return tree
}

// findItem returns the index of the last item that has the shape's merge keys, as Merge does. For a shape without merge
// keys it returns the shape's position. It returns -1 if there is no such item.
func findItem(items []any, shape any, position int) int {
	hasNoKeys := hasKeysOf(nil, shape)
	for at, item := range slices.Backward(items) {
		if hasKeysOf(item, shape) && (!hasNoKeys || at == position) {
			return at
		}
	}
	return -1
}

func hasKeysOf(item, shape any) bool {
	own, _ := item.(map[string]any)
	fields, _ := shape.(map[string]any)
	for key, value := range fields {
		switch value.(type) {
		case nil, map[string]any, []any:
		default:
			if !payload.Equal(own[key], value) {
				return false
			}
		}
	}
	return true
}
