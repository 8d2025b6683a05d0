package morph

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Merge returns base with the values of over in it. Objects merge by key and lists as their
// schema says; any other value is replaced. The Placeholder changes nothing.
func Merge(base, over any, schema *openapi.Schema) any {
	byItem := func(_ []any, list *openapi.Schema) bool { return list.Merges() }
	return Merger{Unset: Placeholder, ByItem: byItem}.Merge(base, over, schema)
}

// Merger is [Merge] with its two choices left open.
type Merger struct {
	// Unset is the scalar or null that, as a field of over, changes nothing.
	Unset any
	// ByItem says whether those items of over go into the base's list, or replace it.
	// They are matched by the list's keys if it merges, and otherwise by position.
	ByItem func(items []any, list *openapi.Schema) bool
}

// Merge returns base with the values of over in it.
func (m Merger) Merge(base, over any, schema *openapi.Schema) any {
	switch over := over.(type) {
	case map[string]any:
		old := payload.Object(base)
		fields := make(map[string]any, len(old)+len(over))
		maps.Copy(fields, old)
		for key, value := range over {
			if field, _ := schema.Field(key); value != m.Unset {
				fields[key] = m.Merge(old[key], value, field)
			}
		}
		return fields
	case []any:
		if m.ByItem(over, schema) {
			return m.mergeItems(append([]any{}, payload.List(base)...), over, schema)
		}
	}
	return over
}

func (m Merger) mergeItems(items, over []any, schema *openapi.Schema) []any {
	for at, item := range over {
		if schema.Merges() {
			at = schema.Find(items, item)
		}
		if at < 0 || at >= len(items) {
			at, items = len(items), append(items, nil)
		}
		items[at] = m.Merge(items[at], item, schema.Item())
	}
	return items
}
