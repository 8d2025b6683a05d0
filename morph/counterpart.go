package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// mergeKeys are the fields by which Kubernetes' own lists, and most custom ones, merge.
// They stand in for the schema, on which a plan must not depend.
var mergeKeys = []string{
	"name", "containerPort", "port", "protocol", "mountPath", "devicePath", "ip",
	"topologyKey", "whenUnsatisfiable", "uid", "key", "id",
}

// sameItem reports whether two versions of a list item are surely the same item, changed inside.
func sameItem(before, after any) bool {
	if _, ok := before.([]any); ok {
		_, ok = after.([]any)
		return ok
	}
	old, wasObject := before.(map[string]any)
	now, isObject := after.(map[string]any)
	return wasObject && isObject && !slices.ContainsFunc(mergeKeys, func(key string) bool {
		return mayDiffer(old, now, Path{}.Field(key)) && (!isContainer(old[key]) || !isContainer(now[key]))
	})
}

// findMatchingItem returns the index of the item in others that corresponds to items[i], or -1. It prefers the same
// index if the lists are equally long, and otherwise needs exactly one item with matching merge keys.
func findMatchingItem(others, items []any, i int) int {
	if len(others) == len(items) && keysAgree(items[i], others[i]) {
		return i
	}
	found := -1
	for at, other := range others {
		if keysAgree(items[i], other) {
			if found >= 0 {
				return -1
			}
			found = at
		}
	}
	if len(keysOf(items[i])) == 0 {
		return -1
	}
	return found
}

// keysAgree reports whether two items have the same merge keys. It ignores a key that either item lacks or hides.
func keysAgree(item, other any) bool {
	theirs := keysOf(other)
	for key, text := range keysOf(item) {
		if their, has := theirs[key]; has && their != text {
			return false
		}
	}
	return true
}

func keysOf(item any) map[string]string {
	fields, _ := item.(map[string]any)
	keys := map[string]string{}
	for _, key := range mergeKeys {
		if text, ok := payload.Spell(fields[key]); ok && text != HiddenValue {
			keys[key] = text
		}
	}
	return keys
}

func isContainer(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}
