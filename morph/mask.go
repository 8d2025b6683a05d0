package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
)

// Placeholder stands in a manifest for a hidden value that has drifted.
const Placeholder = "(changed in the cluster)"

// Mask says which values of an object are hidden: a Secret's data, the values
// of containers' environment variables in any kind, and the paths that the user names.
type Mask struct {
	paths    []Path
	showsEnv bool
}

// NewMask returns the mask for an object or manifest, of which only apiVersion and kind count.
func NewMask(object map[string]any, sensitive []Path) Mask {
	var paths []Path
	if kinds.Of(object) == kinds.Secret {
		paths = []Path{Path{}.Field("data"), Path{}.Field("stringData")}
	}
	return Mask{paths: append(paths, sensitive...)}
}

// Hides reports whether the value at path is hidden, or is part of a hidden one.
func (m Mask) Hides(path Path) bool {
	return AnyCovers(m.paths, path) || !m.showsEnv && inEnvValue(path)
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
	return m.replace(tree, trailFrom(path), with)
}

func (m Mask) replace(tree any, at trail, with func(Path, any) any) any {
	if m.Hides(Path(at)) {
		return with(at.path(), tree)
	}
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			fields[key] = m.replace(value, at.field(key), with)
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = m.replace(item, at.item(i), with)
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
	picked, found := m.pick(object, trailFrom(nil))
	if !found {
		return nil
	}
	return picked
}

// pick returns nil for a branch with no hidden path, and found only if a hidden path has a value.
func (m Mask) pick(tree any, at trail) (picked any, found bool) {
	if m.Hides(Path(at)) {
		return tree, tree != nil
	}
	switch tree := tree.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, value := range tree {
			if value, has := m.pick(value, at.field(key)); value != nil || m.Hides(Path(at.field(key))) {
				fields[key], found = value, found || has
			}
		}
		if len(fields) > 0 {
			return fields, found
		}
	case []any:
		return m.pickItems(tree, at)
	}
	return nil, false
}

func (m Mask) pickItems(tree []any, at trail) (picked any, found bool) {
	items := make([]any, len(tree))
	for i, item := range tree {
		value, has := m.pick(item, at.item(i))
		name := Path{}.Field("name").Get(item)
		if fields, ok := value.(map[string]any); ok && name != nil && !m.Hides(Path(at.item(i))) {
			fields["name"] = name
		}
		items[i], found = value, found || has
	}
	if !slices.ContainsFunc(items, func(item any) bool { return item != nil }) {
		return nil, false
	}
	return items, found
}
