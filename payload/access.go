package payload

import (
	"encoding/json"
	"maps"
	"strconv"
)

// The readers in this file follow keys down from the top of a tree. They return
// the zero value for what is absent or of another type, since a tree may have any shape.

// At returns the value under the keys.
func At(tree any, keys ...string) any {
	for _, key := range keys {
		fields, _ := tree.(map[string]any)
		tree = fields[key]
	}
	return tree
}

// Object returns the object under the keys.
func Object(tree any, keys ...string) map[string]any {
	fields, _ := At(tree, keys...).(map[string]any)
	return fields
}

// List returns the list under the keys.
func List(tree any, keys ...string) []any {
	items, _ := At(tree, keys...).([]any)
	return items
}

// Text returns the string under the keys, or a number's digits: YAML makes a number of a name like 2024.
func Text(tree any, keys ...string) string {
	switch value := At(tree, keys...).(type) {
	case string:
		return value
	case json.Number:
		return string(value)
	}
	return ""
}

// Meta returns a text field of a Kubernetes object's metadata, such as "uid".
func Meta(object map[string]any, field string) string { return Text(object, "metadata", field) }

// Spell returns a string, number or boolean as text. It reports false for any other value.
func Spell(scalar any) (string, bool) {
	switch scalar := scalar.(type) {
	case string:
		return scalar, true
	case json.Number:
		return string(scalar), true
	case bool:
		return strconv.FormatBool(scalar), true
	}
	return "", false
}

// With returns a copy of tree that has value under one or more keys, making the objects on the way.
func With(tree map[string]any, value any, keys ...string) map[string]any {
	changed := make(map[string]any, len(tree)+1)
	maps.Copy(changed, tree)
	if len(keys) > 1 {
		value = With(Object(tree, keys[0]), value, keys[1:]...)
	}
	changed[keys[0]] = value
	return changed
}

// Without returns tree with nothing under one or more keys. It is a copy, unless there was nothing.
func Without(tree map[string]any, keys ...string) map[string]any {
	last := len(keys) - 1
	parent := Object(tree, keys[:last]...)
	if _, present := parent[keys[last]]; !present {
		return tree
	}
	parent = maps.Clone(parent)
	delete(parent, keys[last])
	if last == 0 {
		return parent
	}
	return With(tree, parent, keys[:last]...)
}
