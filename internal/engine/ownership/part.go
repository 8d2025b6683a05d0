package ownership

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// ownableField is a value that can have its own owners: a key of an object, or an item of a list that merges.
type ownableField struct {
	value  any
	schema *openapi.Schema
	path   morph.Path
	// element leads from the container to the value, in the notation of managedFields.
	element   fieldpath.PathElement
	container *openapi.Schema
}

func rootField(object map[string]any, schema *openapi.Schema) ownableField {
	return ownableField{value: object, schema: schema}
}

// listChildren returns the ownable fields directly inside this field, in order. An atomic value has none.
func (p ownableField) listChildren() []ownableField {
	var found []ownableField
	if fields := payload.Object(p.value); !isAtomic(p.schema) {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			schema, _ := p.schema.Field(key)
			found = append(found, ownableField{fields[key], schema, p.path.Field(key), fieldpath.PathElement{FieldName: &key}, p.schema})
		}
	}
	if p.schema.Merges() {
		for i, item := range payload.List(p.value) {
			found = append(found, ownableField{item, p.schema.Item(), p.path.Item(i), itemElement(item, p.schema), p.schema})
		}
	}
	return found
}

// itemElement returns the managedFields path element of a list item. A merge key that the item lacks gets its default.
func itemElement(item any, list *openapi.Schema) fieldpath.PathElement {
	if len(list.Keys) == 0 {
		return fieldpath.PathElement{Value: new(valueOf(item))}
	}
	var keys value.FieldList
	for _, name := range list.Keys {
		key := payload.At(item, name)
		if field, _ := list.Item().Field(name); key == nil && field != nil {
			// Ignore the error. A merge key without a default remains nil.
			key, _ = payload.Parse([]byte(field.Default))
		}
		if key != nil {
			keys = append(keys, value.Field{Name: name, Value: valueOf(key)})
		}
	}
	keys.Sort()
	return fieldpath.PathElement{Key: &keys}
}

// findIn returns this field's value in another version of its container, or nil.
func (p ownableField) findIn(container any) any {
	if p.element.FieldName != nil {
		return payload.At(container, *p.element.FieldName)
	}
	return p.container.Match(container, p.value)
}

// buildFieldSet returns the fields of the live object at or below the paths, as a managedFields set.
func buildFieldSet(live map[string]any, schema *openapi.Schema, paths []morph.Path) *fieldpath.Set {
	set := fieldpath.NewSet()
	var visit func(ownableField, fieldpath.Path)
	visit = func(p ownableField, at fieldpath.Path) {
		covered := morph.AnyCovers(paths, p.path)
		if covered {
			set.Insert(at)
		}
		if covered || slices.ContainsFunc(paths, p.path.Covers) {
			for _, inner := range p.listChildren() {
				visit(inner, append(slices.Clip(at), inner.element))
			}
		}
	}
	visit(rootField(live, schema), nil)
	return set
}

// Locate returns the path in object of a field that the server names in structured-merge-diff's
// notation, such as .spec.containers[name="app"].image. It is nil if object has no such field.
func Locate(field string, object map[string]any, schema *openapi.Schema) morph.Path {
	return findFieldPath(field, rootField(object, schema))
}

// findFieldPath tries each child as a prefix of the field's name. Splitting the name at dots would not work, because a
// key may contain dots.
func findFieldPath(field string, p ownableField) morph.Path {
	if field == "" {
		return p.path
	}
	for _, inner := range p.listChildren() {
		if rest, found := strings.CutPrefix(field, inner.element.String()); found {
			if path := findFieldPath(rest, inner); path != nil {
				return path
			}
		}
	}
	return nil
}
