// Package ownership reads and rewrites an object's managedFields. It tells which field manager owns a field, which
// configured values to leave to other managers, which of their fields to take over, and when to force a conflict. It
// makes no requests.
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

// Manager is the field manager of one entry of managedFields.
type Manager struct {
	Name string
	// Applies says that the manager uses server-side apply.
	Applies     bool
	Subresource string
}

// Is returns a predicate that matches the server-side apply entry of the named field manager.
func Is(name string) func(Manager) bool {
	return func(m Manager) bool { return m == Manager{Name: name, Applies: true} }
}

// Named returns a predicate that matches the named field manager's applies and updates, but not its writes to
// subresources.
func Named(name string) func(Manager) bool {
	return func(m Manager) bool { return m.Name == name && m.Subresource == "" }
}

// Anyone is the predicate that matches every field manager.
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

// parseFieldSet decodes the entry's FieldsV1. An unreadable value gives an empty set, which is how the server treats it
// too.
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

// Fields is the set of fields that some field managers own at and below one path. The zero value owns nothing.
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

// HasParts reports whether a field below the path is owned individually, and not as part of an atomic value.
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

// matchesItem reports whether a path element of managedFields identifies the list item, by its value or by its merge
// keys.
func matchesItem(element fieldpath.PathElement, item any) bool {
	if element.Value != nil {
		return value.Equals(*element.Value, valueOf(item))
	}
	fields := payload.Object(item)
	if element.Key == nil || fields == nil {
		return false
	}
	// Ignore the merge keys that the item lacks. An item that the server has not seen yet has no defaulted keys.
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

// findOwnedAt follows a path of the body and returns what is owned there. It stops early at a value that is owned
// atomically.
func (f Fields) findOwnedAt(body map[string]any, schema *openapi.Schema, path morph.Path) Fields {
	for i, step := range path {
		key, isKey := step.Key()
		// A manager that applied an empty map owns the map, but not the keys that other managers add to the map. The
		// same is true of a list that merges by key.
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

// isItem reports whether a path ends at a list item. The server records items with a duplicate merge key as one atomic
// value.
func isItem(path morph.Path) bool {
	if len(path) == 0 {
		return false
	}
	_, isIndex := path[len(path)-1].Index()
	return isIndex
}

func isAtomic(schema *openapi.Schema) bool { return schema != nil && schema.Atomic }
