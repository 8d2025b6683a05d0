package openapi

import (
	"slices"
	"strings"
)

var types = map[string]Type{
	"object": Object, "array": List, "string": String, "integer": Integer, "number": Number, "boolean": Boolean,
}

func (d *Document) build(source *definition) (*Schema, error) {
	if source == nil {
		return nil, nil
	}
	if name := source.reference(); name != "" {
		shared, err := d.component(name)
		return withMapType(shared, source.MapType), err
	}
	schema := &Schema{}
	return schema, d.fill(schema, source)
}

// withMapType lets a field overrule its shared type, as a volume's claimRef does.
func withMapType(shared *Schema, mapType string) *Schema {
	if shared == nil || mapType == "" {
		return shared
	}
	own := *shared
	own.Atomic = mapType == "atomic"
	return &own
}

func (d *Document) fill(schema *Schema, source *definition) error {
	schema.Type, schema.Nullable, schema.Rules = typeOf(source), source.Nullable, source.Rules
	if source.Default != nil {
		schema.Default = asJSON(source.Default)
	}
	switch schema.Type {
	case Object:
		return d.fillObject(schema, source)
	case List:
		return d.fillList(schema, source)
	default:
		return nil
	}
}

func typeOf(source *definition) Type {
	if source.Format == "int-or-string" || source.IntOrString {
		return IntOrString
	}
	return types[source.Type.only]
}

func (d *Document) fillObject(schema *Schema, source *definition) (err error) {
	schema.Open = source.KeepsUnknown || source.Further.allowed
	schema.Atomic = source.MapType == "atomic"
	schema.Fields = make(map[string]*Schema, len(source.Properties))
	for name, property := range source.Properties {
		if schema.Fields[name], err = d.build(property); err != nil {
			return err
		}
	}
	schema.Element, err = d.build(source.Further.values)
	return err
}

func (d *Document) fillList(schema *Schema, source *definition) (err error) {
	switch source.ListType {
	case "map":
		schema.Keys = source.ListKeys
	case "set":
		schema.Set = true
	case "":
		// Older built-in kinds declare only how strategic merge patches treat the list.
		if slices.Contains(strings.Split(source.PatchStrategy, ","), "merge") {
			schema.Keys = strings.Fields(source.PatchKey)
			schema.Set = len(schema.Keys) == 0
		}
	}
	schema.Element, err = d.build(source.Items.only)
	return err
}
