package patch

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// overlay returns live with the body's values in it.
func overlay(live, body any, schema *openapi.Schema) any {
	switch body := body.(type) {
	case map[string]any:
		old, _ := live.(map[string]any)
		fields := make(map[string]any, len(old)+len(body))
		maps.Copy(fields, old)
		for key, value := range body {
			if field, _ := schema.Field(key); value != morph.Placeholder {
				fields[key] = overlay(old[key], value, field)
			}
		}
		return fields
	case []any:
		if schema.Merges() {
			old, _ := live.([]any)
			return overlayItems(append([]any{}, old...), body, schema)
		}
	}
	return body
}

func overlayItems(items, body []any, schema *openapi.Schema) []any {
	for _, item := range body {
		at := schema.Find(items, item)
		if at < 0 {
			at, items = len(items), append(items, nil)
		}
		items[at] = overlay(items[at], item, schema.Item())
	}
	return items
}

// project returns what overlay would overwrite or merge into.
func project(live, body any, schema *openapi.Schema) any {
	liveFields, liveIsObject := live.(map[string]any)
	liveItems, liveIsList := live.([]any)
	if fields, ok := body.(map[string]any); ok && liveIsObject {
		had := map[string]any{}
		for key, value := range fields {
			if field, _ := schema.Field(key); liveFields[key] != nil {
				had[key] = project(liveFields[key], value, field)
			}
		}
		return had
	}
	if items, ok := body.([]any); ok && liveIsList && schema.Merges() {
		had := []any{}
		for _, item := range items {
			if at := schema.Find(liveItems, item); at >= 0 {
				had = append(had, project(liveItems[at], item, schema.Item()))
			}
		}
		return had
	}
	return live
}
