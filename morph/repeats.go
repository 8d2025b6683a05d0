package morph

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Server-side apply refuses a list in which two items share a key, as two variables of one name do.

// WithoutRepeats returns a body that has only the last of the items which share a key.
func WithoutRepeats(body map[string]any, schema *openapi.Schema) map[string]any {
	return payload.Object(withoutRepeats(body, schema))
}

func withoutRepeats(tree any, schema *openapi.Schema) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			field, _ := schema.Field(key)
			fields[key] = withoutRepeats(value, field)
		}
		return fields
	case []any:
		items := make([]any, 0, len(tree))
		for i, item := range tree {
			if !schema.Merges() || schema.Find(tree, item) == i {
				items = append(items, withoutRepeats(item, schema.Item()))
			}
		}
		return items
	}
	return tree
}

// WithoutReplacedRepeats returns a live object without the items that share a key, where the body has an item of that key to take their place.
func WithoutReplacedRepeats(live, body map[string]any, schema *openapi.Schema) map[string]any {
	return Remove(live, repeatedPaths(live, body, schema, nil))
}

func repeatedPaths(live, written any, schema *openapi.Schema, at Path) []Path {
	var paths []Path
	for key, value := range payload.Object(written) {
		field, _ := schema.Field(key)
		paths = append(paths, repeatedPaths(payload.At(live, key), value, field, at.Field(key))...)
	}
	if !schema.Merges() {
		return paths
	}
	items := payload.List(live)
	count := schema.CountByIdentity(items)
	for i, item := range items {
		match := schema.Match(written, item)
		if match != nil && count[schema.Identify(item)] > 1 {
			paths = append(paths, at.Item(i))
		} else {
			paths = append(paths, repeatedPaths(item, match, schema.Item(), at.Item(i))...)
		}
	}
	return paths
}

// WithRepeats returns an object that a body has been merged into, with the body's lists as they were written wherever they repeat a key.
// An item that the body lacks keeps its place after the item that precedes it in the live object.
func WithRepeats(object, body, live map[string]any, schema *openapi.Schema) map[string]any {
	return payload.Object(withRepeats(object, body, live, schema))
}

func withRepeats(merged, written, live any, schema *openapi.Schema) any {
	switch merged := merged.(type) {
	case map[string]any:
		fields := maps.Clone(merged)
		for key, value := range merged {
			if part := payload.At(written, key); part != nil {
				field, _ := schema.Field(key)
				fields[key] = withRepeats(value, part, payload.At(live, key), field)
			}
		}
		return fields
	case []any:
		if schema.Merges() {
			return itemsWithRepeats(merged, payload.List(written), payload.List(live), schema)
		}
	}
	return merged
}

// itemsWithRepeats also gives the items the written order, as server-side apply does.
func itemsWithRepeats(merged, written, live []any, schema *openapi.Schema) []any {
	count := schema.CountByIdentity(written)
	following, last := map[int][]any{}, -1
	inMerged := schema.Counterparts(live, merged)
	for i, at := range schema.Pair(live, written) {
		if at >= 0 {
			last = at
		} else if count[schema.Identify(live[i])] == 0 && inMerged[i] != nil {
			following[last] = append(following[last], inMerged[i])
		}
	}

	items := append([]any{}, following[-1]...)
	for i, item := range written {
		if count[schema.Identify(item)] == 1 {
			item = withRepeats(schema.Match(merged, item), item, schema.Match(live, item), schema.Item())
		}
		items = append(append(items, item), following[i]...)
	}
	return items
}
