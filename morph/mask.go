package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// Placeholder stands in a manifest for a hidden value that has drifted.
const Placeholder = "(changed in the cluster)"

// Mask says which values of an object are hidden: a Secret's data, the values
// of containers' environment variables in any kind, and the paths that the user names.
type Mask struct {
	// written has the paths as given, and resolved has them for the items of one version of the object.
	written, resolved Visibility
	showsEnv          bool
}

// Visibility is the user's say in what is hidden.
type Visibility struct {
	// Sensitive paths are hidden, beyond the built-in ones.
	Sensitive []Path
	// Visible paths show the environment variables at or below them. They never show a Secret's data or a sensitive path.
	Visible []Path
}

// NewMask returns the mask for an object or manifest that has no visible paths.
func NewMask(object map[string]any, sensitive []Path) Mask {
	return Visibility{Sensitive: sensitive}.Mask(object)
}

// Mask returns the mask for an object or manifest. It also serves for other versions of that object, if it is given them whole.
func (v Visibility) Mask(object map[string]any) Mask {
	if kinds.Of(object) == kinds.Secret {
		v.Sensitive = append([]Path{PathOf("data"), PathOf("stringData")}, v.Sensitive...)
	}
	return Mask{written: v}.in(object)
}

// in returns the mask for a version of the object, whose lists may have their items in other places.
func (m Mask) in(object any) Mask {
	m.resolved = Visibility{Resolve(m.written.Sensitive, object), Resolve(m.written.Visible, object)}
	return m
}

// Hides reports whether the value at path is hidden, or is part of a hidden one.
func (m Mask) Hides(path Path) bool {
	if AnyCovers(m.resolved.Sensitive, path) || AnyCovers(m.written.Sensitive, path) {
		return true
	}
	return !m.showsEnv && inEnvValue(path) && !AnyCovers(m.resolved.Visible, path)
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
	if len(path) == 0 {
		m = m.in(tree)
	}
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
	picked, found := m.in(object).pick(object, trailFrom(nil))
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
