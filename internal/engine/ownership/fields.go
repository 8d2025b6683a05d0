// Package ownership reads and rewrites an object's managedFields: who owns what, which of our
// values to leave to others, which of theirs to take, and when to force a conflict. It is pure.
package ownership

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Manager is the writer behind one entry of managedFields.
type Manager struct {
	Name string
	// Applies says that it uses server-side apply.
	Applies     bool
	Subresource string
}

// Is returns the test for the entry that our own applies under that name keep.
func Is(name string) func(Manager) bool {
	return func(m Manager) bool { return m == Manager{Name: name, Applies: true} }
}

// Named returns the test for all that was written under that name, by an apply or otherwise.
func Named(name string) func(Manager) bool {
	return func(m Manager) bool { return m.Name == name && m.Subresource == "" }
}

// Anyone is the test that every manager passes.
func Anyone(Manager) bool { return true }

// managedFieldsEntry is one item of managedFields.
type managedFieldsEntry map[string]any

func listManagedFields(live map[string]any) []managedFieldsEntry {
	var all []managedFieldsEntry
	for _, item := range payload.List(live, "metadata", "managedFields") {
		all = append(all, payload.Object(item))
	}
	return all
}

func (e managedFieldsEntry) parseManager() Manager {
	fields := map[string]any(e)
	return Manager{payload.Text(fields, "manager"), e["operation"] == "Apply", payload.Text(fields, "subresource")}
}

// parseFieldSet decodes the entry's FieldsV1. The server takes one that it cannot read for empty, and so do we.
func (e managedFieldsEntry) parseFieldSet() *fieldpath.Set {
	set := fieldpath.NewSet()
	text, err := json.Marshal(e["fieldsV1"])
	if err != nil || set.FromJSON(bytes.NewReader(text)) != nil {
		return fieldpath.NewSet()
	}
	return set
}

// withFieldSet returns a copy of the entry that has those fields.
func (e managedFieldsEntry) withFieldSet(set *fieldpath.Set) (map[string]any, error) {
	text, err := set.ToJSON()
	if err != nil {
		return nil, err
	}
	changed := maps.Clone(e)
	changed["fieldsV1"], err = payload.Parse(text)
	return changed, err
}

// Fields is what some managers own at and below one path. The zero value is nothing.
type Fields struct {
	ownsPath      bool
	ownedChildren *fieldpath.Set
}

// Owned returns what the chosen managers own of a live object.
func Owned(live map[string]any, chosen func(Manager) bool) Fields {
	var fields Fields
	for _, e := range listManagedFields(live) {
		if chosen(e.parseManager()) {
			fields = fields.unionWith(Fields{ownedChildren: e.parseFieldSet()})
		}
	}
	return fields
}

func (f Fields) unionWith(other Fields) Fields {
	switch {
	case f.ownedChildren == nil:
		f.ownedChildren = other.ownedChildren
	case other.ownedChildren != nil:
		f.ownedChildren = f.ownedChildren.Union(other.ownedChildren)
	}
	return Fields{f.ownsPath || other.ownsPath, f.ownedChildren}
}

// Any reports whether anything is owned.
func (f Fields) Any() bool { return f.ownsPath || f.HasParts() }

// HasParts reports whether something below the path is owned by itself, and not as part of one piece.
func (f Fields) HasParts() bool { return f.ownedChildren != nil && !f.ownedChildren.Empty() }

func (f Fields) atElement(element fieldpath.PathElement) Fields {
	if f.ownedChildren == nil {
		return Fields{}
	}
	below, _ := f.ownedChildren.Children.Get(element)
	return Fields{f.ownedChildren.Members.Has(element), below}
}

// Field descends to a key.
func (f Fields) Field(key string) Fields { return f.atElement(fieldpath.PathElement{FieldName: &key}) }

// Along descends along a path of an object.
func (f Fields) Along(object map[string]any, path morph.Path) Fields {
	for i, step := range path {
		if key, isKey := step.Key(); isKey {
			f = f.Field(key)
		} else {
			f = f.Item(path[:i+1].Get(object))
		}
	}
	return f
}

// Item descends to an item of a list that merges.
func (f Fields) Item(item any) Fields {
	var found Fields
	if f.ownedChildren == nil {
		return found
	}
	collect := func(element fieldpath.PathElement) {
		if matchesItem(element, item) {
			found = found.unionWith(f.atElement(element))
		}
	}
	f.ownedChildren.Members.Iterate(collect)
	f.ownedChildren.Children.Iterate(collect)
	return found
}

func matchesItem(element fieldpath.PathElement, item any) bool {
	if element.Value != nil {
		return value.Equals(*element.Value, valueOf(item))
	}
	fields := payload.Object(item)
	if element.Key == nil || fields == nil {
		return false
	}
	// An item that has not been to the server lacks its defaulted keys.
	return !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
		own, has := fields[key.Name]
		return has && !value.Equals(key.Value, valueOf(own))
	})
}

func valueOf(tree any) value.Value {
	if text, isText := tree.(string); isText {
		return value.NewValueInterface(text)
	}
	// A tree that was read from JSON, or is about to be sent as JSON, converts both ways.
	text, _ := json.Marshal(tree)
	converted, err := value.FromJSONFast(text)
	if err != nil {
		return value.NewValueInterface(nil)
	}
	return converted
}

// Owners returns the managers that own the live value at a path of body.
func Owners(live, body map[string]any, schema *openapi.Schema, path morph.Path) []string {
	var names []string
	for _, e := range listManagedFields(live) {
		name := e.parseManager().Name
		if (Fields{ownedChildren: e.parseFieldSet()}).findOwnedAt(body, schema, path).Any() && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// findOwnedAt descends along a path of body, and stops at a value that is owned as one piece.
func (f Fields) findOwnedAt(body map[string]any, schema *openapi.Schema, path morph.Path) Fields {
	for i, step := range path {
		key, isKey := step.Key()
		// Who applied an empty map owns the map, but not the keys that others add to it. The same goes for a list that merges.
		container := path[:i].Schema(schema)
		onePiece := isAtomic(container) || (!isKey && !container.Merges()) || isItem(path[:i])
		switch {
		case onePiece && f.ownsPath && !f.HasParts():
			return f
		case isKey:
			f = f.Field(key)
		default:
			f = f.Item(path[:i+1].Get(body))
		}
	}
	return f
}

// isItem reports whether a path ends at a list's item. The server records items that share a key as one piece.
func isItem(path morph.Path) bool {
	if len(path) == 0 {
		return false
	}
	_, isIndex := path[len(path)-1].Index()
	return isIndex
}

func isAtomic(schema *openapi.Schema) bool { return schema != nil && schema.Atomic }
