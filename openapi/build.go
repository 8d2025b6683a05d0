package openapi

import (
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
)

var types = map[string]Type{
	"object": Object, "array": List, "string": String, "integer": Integer, "number": Number, "boolean": Boolean,
}

func (d *Document) buildSchema(source *spec.Schema) (*Schema, error) {
	if source == nil {
		return nil, nil
	}
	ext, err := extensionsOf(source)
	if err != nil {
		return nil, err
	}
	if name := referencedComponent(source); name != "" {
		shared, err := d.buildComponent(name)
		return withMapType(shared, ext.MapType), err
	}
	schema := &Schema{}
	return schema, d.fillSchema(schema, source, ext)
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

func (d *Document) fillSchema(schema *Schema, source *spec.Schema, ext extensions) error {
	schema.Type = typeOf(source, ext)
	schema.Nullable = source.Nullable
	schema.Rules = ext.Rules
	if source.Default != nil {
		schema.Default = asJSON(source.Default)
	}
	switch schema.Type {
	case Object:
		return d.fillObject(schema, source, ext)
	case List:
		return d.fillList(schema, source, ext)
	default:
		return nil
	}
}

func typeOf(source *spec.Schema, ext extensions) Type {
	switch {
	case source.Format == "int-or-string" || ext.IntOrString:
		return IntOrString
	case len(source.Type) == 1:
		return types[source.Type[0]]
	default:
		return Any
	}
}

func (d *Document) fillObject(schema *Schema, source *spec.Schema, ext extensions) (err error) {
	schema.Open = ext.KeepsUnknown
	schema.Atomic = ext.MapType == "atomic"
	schema.Fields = make(map[string]*Schema, len(source.Properties))
	for name, property := range source.Properties {
		schema.Fields[name], err = d.buildSchema(&property)
		if err != nil {
			return err
		}
	}
	if further := source.AdditionalProperties; further != nil && further.Allows {
		schema.Open = true
		schema.Element, err = d.buildSchema(further.Schema)
	}
	return err
}

func (d *Document) fillList(schema *Schema, source *spec.Schema, ext extensions) (err error) {
	switch ext.ListType {
	case "map":
		schema.Keys = ext.ListKeys
	case "set":
		schema.Set = true
	case "":
		// Older built-in kinds declare only how strategic merge patches treat the list.
		if ext.hasPatchStrategy("merge") {
			schema.Keys = strings.Fields(ext.PatchKey)
			schema.Set = len(schema.Keys) == 0
		}
	}
	schema.Element, err = d.buildSchema(itemsOf(source))
	return err
}
