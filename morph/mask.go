package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
)

// Placeholder stands in a manifest for a hidden value that has drifted.
const Placeholder = "(changed in the cluster)"

// Mask says which values of an object are hidden: a Secret's data, the values
// of containers' environment variables in any kind, and the paths that the user names.
type Mask struct{ paths []Path }

// NewMask returns the mask for an object or manifest, of which only apiVersion and kind count.
func NewMask(object map[string]any, sensitive []Path) Mask {
	var paths []Path
	if kinds.Of(object) == kinds.Secret {
		paths = []Path{Path{}.Field("data"), Path{}.Field("stringData")}
	}
	return Mask{append(paths, sensitive...)}
}

// Hides reports whether the value at path is hidden, or is part of a hidden one.
func (m Mask) Hides(path Path) bool {
	return anyCovers(m.paths, path) || inEnvValue(path)
}

func inEnvValue(path Path) bool {
	for i := 0; i+4 < len(path); i++ {
		if path[i+4].key == "value" && path[i+2].key == "env" &&
			slices.Contains([]string{"containers", "initContainers", "ephemeralContainers"}, path[i].key) {
			return true
		}
	}
	return false
}

// Replace returns tree, which lies at path, with each outermost hidden value replaced.
func (m Mask) Replace(tree any, path Path, with func(path Path, hidden any) any) any {
	if m.Hides(path) {
		return with(path, tree)
	}
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			fields[key] = m.Replace(value, path.Field(key), with)
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = m.Replace(item, path.Item(i), with)
		}
		return items
	}
	return tree
}

func (m Mask) blank(tree any) any {
	return m.Replace(tree, nil, func(Path, any) any { return nil })
}

// Pick returns the hidden values of an object at their own paths, or nil if it has none.
// The list items on the way keep their places and their names.
func (m Mask) Pick(object any) any {
	picked, found := m.pick(object, nil)
	if !found {
		return nil
	}
	return picked
}

// pick returns nil for a branch with no hidden path, and found only if a hidden path has a value.
func (m Mask) pick(tree any, path Path) (picked any, found bool) {
	if m.Hides(path) {
		return tree, tree != nil
	}
	switch tree := tree.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, value := range tree {
			if value, has := m.pick(value, path.Field(key)); value != nil || m.Hides(path.Field(key)) {
				fields[key], found = value, found || has
			}
		}
		if len(fields) > 0 {
			return fields, found
		}
	case []any:
		return m.pickItems(tree, path)
	}
	return nil, false
}

func (m Mask) pickItems(tree []any, path Path) (picked any, found bool) {
	items := make([]any, len(tree))
	for i, item := range tree {
		value, has := m.pick(item, path.Item(i))
		name := Path{}.Field("name").Get(item)
		if fields, ok := value.(map[string]any); ok && name != nil && !m.Hides(path.Item(i)) {
			fields["name"] = name
		}
		items[i], found = value, found || has
	}
	if !slices.ContainsFunc(items, func(item any) bool { return item != nil }) {
		return nil, false
	}
	return items, found
}
