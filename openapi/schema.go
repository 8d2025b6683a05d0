// Package openapi is a small model of Kubernetes schemas, read on demand from
// the OpenAPI v3 document of one API group and version. Each component is
// decoded with kube-openapi's types when a kind first needs it, and only the model is kept.
//
// A nil *Schema is the schema that says nothing: every method accepts it, and
// every value fits it.
package openapi

import (
	"encoding/json"
	"slices"
	"strings"
)

// Type is the sort of value that a schema asks for.
type Type int

// The types. Any accepts every value.
const (
	Any Type = iota
	Object
	List
	String
	Integer
	Number
	Boolean
	IntOrString
	Quantity
)

// Schema describes one value. Schemas may refer to themselves, and must not be changed.
type Schema struct {
	Type     Type
	Nullable bool
	// Fields are an object's declared fields.
	Fields map[string]*Schema
	// Open says that an object also takes keys beyond Fields.
	Open bool
	// Element describes a list's items, or the values under an open object's further keys.
	Element *Schema
	// Keys are the fields that identify the items of a list that merges by key.
	Keys []string
	// Set says that a list merges by the items' values.
	Set bool
	// Atomic says that an object is owned and replaced as a whole.
	Atomic bool
	// Default is the JSON text of the value that the server fills in, if any.
	Default string
	// Rules are the CEL validation rules of a custom resource's field.
	Rules []Rule
}

// Rule is a CEL validation rule, and what the server says when it fails.
type Rule struct {
	Expression string `json:"rule"`
	Message    string `json:"message"`
}

// Is reports whether the schema asks for that type.
func (s *Schema) Is(t Type) bool {
	if s == nil {
		return t == Any
	}
	return s.Type == t
}

// Field returns the schema of the value under key, and whether the key is allowed.
func (s *Schema) Field(key string) (*Schema, bool) {
	if !s.Is(Object) {
		return nil, true
	}
	if field, ok := s.Fields[key]; ok {
		return field, true
	}
	return s.Element, s.Open
}

// Item returns the schema of a list's items.
func (s *Schema) Item() *Schema {
	if !s.Is(List) {
		return nil
	}
	return s.Element
}

// IsDefault reports whether a value is the one that the server fills in.
func (s *Schema) IsDefault(value any) bool {
	return s != nil && s.Default != "" && s.Default == asJSON(value)
}

// Merges reports whether the items of a list have owners of their own.
// Any other list is owned and replaced as a whole.
func (s *Schema) Merges() bool {
	return s.Is(List) && (s.Set || len(s.Keys) > 0)
}

// Identify returns text that is equal for two items exactly when a list that
// merges takes them for the same item. Keys that an item lacks count as their defaults.
func (s *Schema) Identify(item any) string {
	fields, isObject := item.(map[string]any)
	if s == nil || len(s.Keys) == 0 || !isObject {
		return asJSON(item)
	}
	parts := make([]string, len(s.Keys))
	for i, key := range s.Keys {
		parts[i] = key + "=" + asJSON(fields[key])
		if field, _ := s.Element.Field(key); fields[key] == nil && field != nil && field.Default != "" {
			parts[i] = key + "=" + field.Default
		}
	}
	return strings.Join(parts, ", ")
}

// Find returns the position in items of the one that Identify takes for item, or -1.
// Of several it returns the last, which is the one that counts where a container repeats a variable.
func (s *Schema) Find(items []any, item any) int {
	wanted := s.Identify(item)
	for i, candidate := range slices.Backward(items) {
		if s.Identify(candidate) == wanted {
			return i
		}
	}
	return -1
}

// CountByIdentity returns how many of the items have each identity; see [Schema.Identify].
func (s *Schema) CountByIdentity(items []any) map[string]int {
	count := map[string]int{}
	for _, item := range items {
		count[s.Identify(item)]++
	}
	return count
}

// Pair returns for each item its position in others, or -1. Items that share a key are paired from the last one back.
func (s *Schema) Pair(items, others []any) []int {
	free := map[string][]int{}
	for i, other := range others {
		identity := s.Identify(other)
		free[identity] = append(free[identity], i)
	}
	positions := make([]int, len(items))
	for i, item := range slices.Backward(items) {
		identity := s.Identify(item)
		positions[i] = -1
		if last := len(free[identity]) - 1; last >= 0 {
			positions[i], free[identity] = free[identity][last], free[identity][:last]
		}
	}
	return positions
}

// Counterparts returns for each item the one of others that stands for it, or nil: by Pair in a list that merges, and else by position.
func (s *Schema) Counterparts(items, others []any) []any {
	counterparts := make([]any, len(items))
	if !s.Merges() {
		copy(counterparts, others)
		return counterparts
	}
	for i, at := range s.Pair(items, others) {
		if at >= 0 {
			counterparts[i] = others[at]
		}
	}
	return counterparts
}

func asJSON(tree any) string {
	text, err := json.Marshal(tree)
	if err != nil {
		return ""
	}
	return string(text)
}

// Match returns the item of list that Identify takes for item, or nil.
func (s *Schema) Match(list, item any) any {
	items, _ := list.([]any)
	if at := s.Find(items, item); at >= 0 {
		return items[at]
	}
	return nil
}
