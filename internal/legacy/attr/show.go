package attr

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Show returns the arguments that describe a live object, in the types that the SDK stores.
// Prior is what the state or the plan has, or nil: it decides only what the object leaves open.
func (fields Fields) Show(live, prior map[string]any) map[string]any {
	shown := make(map[string]any, len(fields))
	for _, f := range fields {
		if f.key != "" {
			shown[f.name] = f.show(live, prior)
		}
	}
	for _, f := range fields {
		if !f.computed && !f.appliesBeside(shown) {
			shown[f.name] = f.unchanged(prior)
		}
	}
	return shown
}

func (f Field) unchanged(prior map[string]any) any {
	if prior[f.name] == nil {
		return f.fallback
	}
	return f.scalar.fromObject(prior[f.name])
}

func (f Field) show(parent, prior map[string]any) any {
	live := parent[f.key]
	switch {
	case f.shape == mapping:
		return f.showMap(parent, prior)
	case f.shape != single:
		items, _ := live.([]any)
		return f.showItems(items, prior[f.name])
	case f.inList:
		items, _ := live.([]any)
		return f.showItems(items[:min(len(items), 1)], prior[f.name])
	case f.scalar != nil:
		return f.scalar.fromObject(live)
	case live == nil, f.implied && isBlank(live) && In(prior, f.name) == nil:
		return []any{}
	}
	return f.showItems([]any{live}, prior[f.name])
}

func (f Field) showItems(items []any, prior any) []any {
	shown := make([]any, len(items))
	for i, item := range items {
		if f.scalar == nil {
			shown[i] = f.fields.Show(payload.Object(item), itemAt(prior, i))
		} else {
			shown[i] = f.scalar.fromObject(item)
		}
	}
	return shown
}

func (f Field) showMap(parent, prior map[string]any) map[string]any {
	shown, known := map[string]any{}, payload.Object(prior[f.name])
	for key, value := range payload.Object(parent[f.key]) {
		shown[key] = f.scalar.fromObject(value)
	}
	// An import shows all keys, and so does a map that is left to the server.
	if f.padding != nil && prior != nil && (len(known) > 0 || !f.computed) {
		maps.DeleteFunc(shown, func(key string, _ any) bool { return known[key] == nil && f.padding(key, parent) })
	}
	return shown
}

// Defaults returns the values of the local fields that have one, which no object can tell an import.
func (fields Fields) Defaults() map[string]any {
	defaults := map[string]any{}
	for _, f := range fields {
		if f.key == "" && f.fallback != nil {
			defaults[f.name] = f.fallback
		}
	}
	return defaults
}
