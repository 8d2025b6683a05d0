package attr

import (
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Schema returns the fields as the SDK declares them.
func (fields Fields) Schema() map[string]*schema.Schema {
	declared := make(map[string]*schema.Schema, len(fields))
	for _, f := range fields {
		declared[f.name] = f.sdkSchema()
	}
	return declared
}

func (f Field) sdkSchema() *schema.Schema {
	s := &schema.Schema{Description: f.fullDescription(), Sensitive: f.sensitive, Computed: true}
	s.Type, s.Elem = f.sdkType()
	if f.readOnly {
		return s
	}
	s.Required = f.required
	s.Optional = !f.required
	s.Computed = f.computed
	s.WriteOnly = f.writeOnly
	if !f.computed {
		s.Default = sdkValue(f.defaultValue)
	}
	if f.isBlock() && f.shape == single && !f.repeatable {
		s.MaxItems = 1
	}
	if f.conflict != "" {
		s.ConflictsWith = []string{f.conflict}
	}
	return s
}

func sdkValue(value any) any {
	if number, ok := value.(json.Number); ok {
		// Field.Default made it from an int.
		whole, _ := number.Int64()
		return int(whole)
	}
	return value
}

// fullDescription adds to the field's own words what the schema does not show: its default, and whether it replaces.
func (f Field) fullDescription() string {
	text := f.doc
	if spelt, _ := payload.Spell(f.defaultValue); spelt != "" && !f.readOnly {
		text += fmt.Sprintf(" Defaults to `%s`.", spelt)
	}
	if f.replaces {
		text += " Changing it forces replacement."
	}
	return text
}

func (f Field) sdkType() (_ schema.ValueType, element any) {
	switch {
	case f.isBlock():
		element = &schema.Resource{Schema: f.fields.Schema()}
	case f.shape == single:
		return f.scalar.sdk, nil
	case f.writeOnly && f.shape == mapping:
		// The SDK allows a write-only map only without an element type, and then takes it for strings.
	default:
		element = &schema.Schema{Type: f.scalar.sdk}
	}
	switch f.shape {
	case set:
		return schema.TypeSet, element
	case mapping:
		return schema.TypeMap, element
	}
	return schema.TypeList, element
}
