package attr

import (
	"encoding/json"

	"github.com/hashicorp/go-cty/cty"
)

// Conforms reports whether a stored value has exactly the attributes of a type, each of the right type.
// A list or set of blocks must not be null, since Terraform stores an empty one.
func Conforms(value any, valueType cty.Type) bool {
	switch value := value.(type) {
	case nil:
		return !valueType.IsCollectionType() || !valueType.ElementType().IsObjectType()
	case string:
		return valueType == cty.String
	case bool:
		return valueType == cty.Bool
	case json.Number:
		return valueType == cty.Number
	case []any:
		return itemsConform(value, valueType)
	case map[string]any:
		if valueType.IsMapType() {
			return entriesConform(value, valueType.ElementType())
		}
		return attributesConform(value, valueType)
	}
	return false
}

func itemsConform(items []any, valueType cty.Type) bool {
	if !valueType.IsListType() && !valueType.IsSetType() {
		return false
	}
	for _, item := range items {
		if !Conforms(item, valueType.ElementType()) {
			return false
		}
	}
	return true
}

func entriesConform(entries map[string]any, entryType cty.Type) bool {
	for _, entry := range entries {
		if !Conforms(entry, entryType) {
			return false
		}
	}
	return true
}

func attributesConform(attributes map[string]any, valueType cty.Type) bool {
	if !valueType.IsObjectType() || len(attributes) != len(valueType.AttributeTypes()) {
		return false
	}
	for name, attributeType := range valueType.AttributeTypes() {
		value, isPresent := attributes[name]
		if !isPresent || !Conforms(value, attributeType) {
			return false
		}
	}
	return true
}
