// Package ownership reads and rewrites an object's managedFields: who owns
// what, which of our fields to leave to others, and how to take over from an earlier tool.
package ownership

import (
	"slices"
	"strings"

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

func entries(live map[string]any) []map[string]any {
	list, _ := morph.Path{}.Field("metadata").Field("managedFields").Get(live).([]any)
	var all []map[string]any
	for _, item := range list {
		if entry, ok := item.(map[string]any); ok {
			all = append(all, entry)
		}
	}
	return all
}

func managerOf(entry map[string]any) Manager {
	name, _ := entry["manager"].(string)
	subresource, _ := entry["subresource"].(string)
	return Manager{name, entry["operation"] == "Apply", subresource}
}

// Fields is what some managers own at and below one path, as their FieldsV1 trees. It is empty if they own nothing there.
type Fields []map[string]any

// Owned returns what the chosen managers own of a live object.
func Owned(live map[string]any, chosen func(Manager) bool) Fields {
	var fields Fields
	for _, entry := range entries(live) {
		if tree, ok := entry["fieldsV1"].(map[string]any); ok && chosen(managerOf(entry)) {
			fields = append(fields, tree)
		}
	}
	return fields
}

// Field descends to a key.
func (f Fields) Field(key string) Fields {
	var below Fields
	for _, tree := range f {
		if child, ok := tree["f:"+key].(map[string]any); ok {
			below = append(below, child)
		}
	}
	return below
}

// Item descends to an item of a list that merges.
func (f Fields) Item(item any) Fields {
	var below Fields
	for _, tree := range f {
		for selector, child := range tree {
			if child, ok := child.(map[string]any); ok && selects(selector, item) {
				below = append(below, child)
			}
		}
	}
	return below
}

// Whole reports whether the value here is owned as one piece.
func (f Fields) Whole() bool {
	return slices.ContainsFunc(f, func(tree map[string]any) bool { return len(tree) == 0 })
}

func selects(selector string, item any) bool {
	sort, text, _ := strings.Cut(selector, ":")
	if sort != "k" && sort != "v" {
		return false
	}
	wanted, err := payload.Parse([]byte(text))
	keys, keyed := wanted.(map[string]any)
	fields, isObject := item.(map[string]any)
	if sort == "v" || !keyed || !isObject {
		return err == nil && payload.Equal(wanted, item)
	}
	for key, value := range keys {
		// An item that has not been to the server lacks its defaulted keys.
		if own, has := fields[key]; has && !payload.Equal(own, value) {
			return false
		}
	}
	return true
}

// Owners returns the managers that own the live value at a path of body.
func Owners(live, body map[string]any, schema *openapi.Schema, path morph.Path) []string {
	var names []string
	for _, entry := range entries(live) {
		manager := managerOf(entry)
		fields := Owned(live, func(m Manager) bool { return m == manager })
		for i, step := range path {
			key, isKey := step.Key()
			// Who applied an empty map owns the map, but not the keys that others add to it.
			if container := path[:i].Schema(schema); fields.Whole() && (!isKey || container != nil && container.Atomic) {
				break
			}
			if isKey {
				fields = fields.Field(key)
			} else {
				fields = fields.Item(path[:i+1].Get(body))
			}
		}
		if len(fields) > 0 && !slices.Contains(names, manager.Name) {
			names = append(names, manager.Name)
		}
	}
	return names
}
