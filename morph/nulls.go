package morph

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// keptNull is a null that is sent. A plain nil in a body stands for no value at all.
type keptNull struct {
	// asText sends it as "".
	asText bool
}

func (n keptNull) MarshalJSON() ([]byte, error) {
	if n.asText {
		return []byte(`""`), nil
	}
	return []byte("null"), nil
}

// isStoredAs reports whether a live value is the null. A key that is missing counts too, since no plan could show the difference.
func (n keptNull) isStoredAs(live any) bool { return live == nil || (n.asText && live == "") }

// KeepingNulls returns a manifest of which [Body] keeps each null that means more than a field which is not set.
// It is for YAML, where a template renders a blank value as null.
//
// In free-form content, such as a chart's values, and in a nullable field, the null is sent. So it is in a map of quantities,
// where the server makes 0 of it. In a map or list of strings it is sent as "".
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
			if value == nil {
				fields[key] = nullUnder(schema, key)
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = keepingNulls(item, schema.Item())
			if item == nil && schema.Item().Is(openapi.String) && !schema.Item().Nullable {
				items[i] = keptNull{asText: true}
			}
		}
		return items
	}
	return tree
}

// nullUnder returns what to send for a null under an object's key, or nil for nothing.
func nullUnder(object *openapi.Schema, key string) any {
	field, isAllowed := object.Field(key)
	isEntry := isAllowed && (object == nil || object.Fields[key] == nil)
	switch {
	case field != nil && field.Nullable, isEntry && (field.Is(openapi.Any) || field.Is(openapi.Quantity)):
		return keptNull{}
	case isEntry && field.Is(openapi.String):
		return keptNull{asText: true}
	}
	return nil
}
