package morph

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// keptNull is a null that is sent. A plain nil in a body stands for no value at all.
type keptNull struct{}

func (keptNull) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// KeepingNulls returns a manifest of which [Body] keeps each null that the server would store: one in free-form content,
// such as a chart's values, or in a field that is declared nullable. It is for YAML, where null is a value.
func KeepingNulls(manifest map[string]any, schema *openapi.Schema) map[string]any {
	if schema == nil || !payload.HasNull(manifest) {
		return manifest
	}
	kept := maps.Clone(manifest)
	for key, value := range manifest {
		if field, _ := schema.Field(key); key != "metadata" {
			kept[key] = keepingNulls(value, field)
		}
	}
	return kept
}

func keepingNulls(tree any, schema *openapi.Schema) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			field, _ := schema.Field(key)
			fields[key] = keepingNulls(value, field)
			if value == nil && storesNull(schema, key) {
				fields[key] = keptNull{}
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = keepingNulls(item, schema.Item())
		}
		return items
	}
	return tree
}

func storesNull(object *openapi.Schema, key string) bool {
	field, isAllowed := object.Field(key)
	isDeclared := object != nil && object.Fields[key] != nil
	isFreeForm := isAllowed && !isDeclared && field.Is(openapi.Any)
	return isFreeForm || (field != nil && field.Nullable)
}
