package attr

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Schema returns the fields as the SDK declares them.
func (fields Fields) Schema() map[string]*schema.Schema {
	declared := make(map[string]*schema.Schema, len(fields))
	for _, f := range fields {
		declared[f.name] = f.schema()
	}
	return declared
}

func (f Field) schema() *schema.Schema {
	s := &schema.Schema{Description: f.doc, Sensitive: f.sensitive, Computed: true}
	s.Type, s.Elem = f.sdkType()
	if f.readOnly {
		return s
	}
	s.Required, s.Optional, s.Computed = f.required, !f.required, f.computed
	s.ForceNew, s.WriteOnly, s.Default, s.DiffSuppressFunc = f.replaces, f.writeOnly, f.fallback, f.noChange()
	if f.scalar == nil && f.shape == single {
		s.MaxItems = 1
	}
	if f.conflict != "" {
		s.ConflictsWith = []string{f.conflict}
	}
	return s
}

func (f Field) sdkType() (_ schema.ValueType, element any) {
	switch {
	case f.scalar == nil:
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

// noChange returns the test for differences between state and configuration that mean nothing, if there can be any.
func (f Field) noChange() schema.SchemaDiffSuppressFunc {
	switch {
	case f.implied:
		return func(key, before, after string, d *schema.ResourceData) bool {
			block, isCount := strings.CutSuffix(key, ".#")
			return isCount && block == f.name && before == "1" && after == "0" && isBlank(Arguments(d.GetRawState())[block])
		}
	case f.scalar != nil && f.scalar.same != nil:
		return func(_, before, after string, _ *schema.ResourceData) bool { return f.scalar.same(before, after) }
	}
	return nil
}
