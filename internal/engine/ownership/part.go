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

// part is a value that can have owners of its own: an object's key, or an item of a list that merges.
type part struct {
	value  any
	schema *openapi.Schema
	path   morph.Path
	// element leads to it from its container, as managedFields say it.
	element   fieldpath.PathElement
	container *openapi.Schema
}

func whole(object map[string]any, schema *openapi.Schema) part {
	return part{value: object, schema: schema}
}

// parts returns the parts directly inside, in order.
func (p part) parts() []part {
	var found []part
	if fields := payload.Object(p.value); !isAtomic(p.schema) {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			schema, _ := p.schema.Field(key)
			found = append(found, part{fields[key], schema, p.path.Field(key), fieldpath.PathElement{FieldName: &key}, p.schema})
		}
	}
	if p.schema.Merges() {
		for i, item := range payload.List(p.value) {
			found = append(found, part{item, p.schema.Item(), p.path.Item(i), itemElement(item, p.schema), p.schema})
		}
	}
	return found
}

func itemElement(item any, list *openapi.Schema) fieldpath.PathElement {
	if len(list.Keys) == 0 {
		return fieldpath.PathElement{Value: new(valueOf(item))}
	}
	var keys value.FieldList
	for _, name := range list.Keys {
		key := payload.At(item, name)
		if field, _ := list.Item().Field(name); key == nil && field != nil {
			// A key with no default stays nil.
			key, _ = payload.Parse([]byte(field.Default))
		}
		if key != nil {
			keys = append(keys, value.Field{Name: name, Value: valueOf(key)})
		}
	}
	keys.Sort()
	return fieldpath.PathElement{Key: &keys}
}

// in returns the same part of another version of its container, or nil.
func (p part) in(container any) any {
	if p.element.FieldName != nil {
		return payload.At(container, *p.element.FieldName)
	}
	return p.container.Match(container, p.value)
}

// setOf returns the parts of live that the paths cover.
func setOf(live map[string]any, schema *openapi.Schema, paths []morph.Path) *fieldpath.Set {
	set := fieldpath.NewSet()
	var visit func(part, fieldpath.Path)
	visit = func(p part, at fieldpath.Path) {
		covered := morph.AnyCovers(paths, p.path)
		if covered {
			set.Insert(at)
		}
		if covered || slices.ContainsFunc(paths, p.path.Covers) {
			for _, inner := range p.parts() {
				visit(inner, append(slices.Clip(at), inner.element))
			}
		}
	}
	visit(whole(live, schema), nil)
	return set
}

// Locate returns the path in object of a field that the server names in structured-merge-diff's
// notation, such as .spec.containers[name="app"].image. It is nil if object has no such field.
func Locate(field string, object map[string]any, schema *openapi.Schema) morph.Path {
	return locate(field, whole(object, schema))
}

// locate tries every part, since a key may itself hold dots.
func locate(field string, p part) morph.Path {
	if field == "" {
		return p.path
	}
	for _, inner := range p.parts() {
		if rest, found := strings.CutPrefix(field, inner.element.String()); found {
			if path := locate(rest, inner); path != nil {
				return path
			}
		}
	}
	return nil
}
