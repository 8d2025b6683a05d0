package lifecycle

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// mergePatch returns the JSON merge patch that turns one object into another.
func mergePatch(from, to map[string]any) map[string]any {
	patch := map[string]any{}
	for key := range from {
		if _, kept := to[key]; !kept {
			patch[key] = nil
		}
	}
	for key, value := range to {
		old, wasObject := from[key].(map[string]any)
		fields, isObject := value.(map[string]any)
		switch {
		case payload.Equal(from[key], value):
		case wasObject && isObject:
			patch[key] = mergePatch(old, fields)
		default:
			patch[key] = value
		}
	}
	return patch
}

// Replaced returns a copy of tree with value at a path of keys.
func Replaced(tree any, path morph.Path, value any) any {
	fields, ok := tree.(map[string]any)
	if len(path) == 0 || !ok {
		return value
	}
	key, _ := path[0].Key()
	fields = maps.Clone(fields)
	fields[key] = Replaced(fields[key], path[1:], value)
	return fields
}
