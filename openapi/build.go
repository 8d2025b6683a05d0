package openapi

import (
	"path"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
)

var types = map[string]Type{
	"object": Object, "array": List, "string": String, "integer": Integer, "number": Number, "boolean": Boolean,
}

func (d *Document) build(source *spec.Schema) (*Schema, error) {
	if source == nil {
		return nil, nil
	}
	if name := reference(source); name != "" {
		shared, err := d.component(name)
		return withMapType(shared, word(source, "x-kubernetes-map-type")), err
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

// reference returns the component that source stands for: bare, or wrapped so that it can carry a description.
func reference(source *spec.Schema) string {
	ref := source.Ref.String()
	if ref == "" && len(source.AllOf) == 1 {
		ref = source.AllOf[0].Ref.String()
	}
	if ref == "" {
		return ""
	}
	return path.Base(ref)
}

func (d *Document) fill(schema *Schema, source *spec.Schema) error {
	schema.Type = typeOf(source)
	schema.Nullable = source.Nullable
	if source.Default != nil {
		schema.Default = asJSON(source.Default)
	}
	if err := source.Extensions.GetObject("x-kubernetes-validations", &schema.Rules); err != nil {
		return err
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

func typeOf(source *spec.Schema) Type {
	switch {
	case source.Format == "int-or-string" || flag(source, "x-kubernetes-int-or-string"):
		return IntOrString
	case len(source.Type) == 1:
		return types[source.Type[0]]
	default:
		return Any
	}
}

func (d *Document) fillObject(schema *Schema, source *spec.Schema) (err error) {
	schema.Open = flag(source, "x-kubernetes-preserve-unknown-fields")
	schema.Atomic = word(source, "x-kubernetes-map-type") == "atomic"
	schema.Fields = make(map[string]*Schema, len(source.Properties))
	for name, property := range source.Properties {
		if schema.Fields[name], err = d.build(&property); err != nil {
			return err
		}
	}
	if more := source.AdditionalProperties; more != nil && (more.Allows || more.Schema != nil) {
		schema.Open = true
		schema.Element, err = d.build(more.Schema)
	}
	return err
}

func (d *Document) fillList(schema *Schema, source *spec.Schema) (err error) {
	switch word(source, "x-kubernetes-list-type") {
	case "map":
		schema.Keys, _ = source.Extensions.GetStringSlice("x-kubernetes-list-map-keys")
	case "set":
		schema.Set = true
	case "":
		// Older built-in kinds declare only how strategic merge patches treat the list.
		if slices.Contains(strings.Split(word(source, "x-kubernetes-patch-strategy"), ","), "merge") {
			schema.Keys = strings.Fields(word(source, "x-kubernetes-patch-merge-key"))
			schema.Set = len(schema.Keys) == 0
		}
	}
	if source.Items != nil {
		schema.Element, err = d.build(source.Items.Schema)
	}
	return err
}

func flag(source *spec.Schema, extension string) bool {
	set, _ := source.Extensions.GetBool(extension)
	return set
}

func word(source *spec.Schema, extension string) string {
	text, _ := source.Extensions.GetString(extension)
	return text
}
