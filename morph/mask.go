package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// Mask says which values of an object are hidden: a Secret's data, the values of containers' environment
// variables in any kind, credentials (see [Credentials]), and the paths and values that the user names.
type Mask struct {
	// configured has the paths as the user gave them. resolved has the same paths with list indexes for one version of
	// the object, plus the paths of the values that are hidden for their content, such as credentials.
	configured, resolved Visibility
	values               fragments
	// isSecret says that the data is hidden key by key, and namedOnly that nothing is hidden by default.
	isSecret, namedOnly bool
}

// Visibility is the user's settings for which values are hidden.
type Visibility struct {
	// Sensitive paths are hidden, beyond the built-in ones.
	Sensitive []Path
	// Visible paths show the environment variables at or below them, and a credential that they name by itself.
	// They never show a Secret's data, a sensitive path or a sensitive value.
	Visible []Path
	// Values hide whatever contains one of them, plain or in base64.
	Values []string
}

// IsDefault reports whether the user hides nothing beyond what is hidden by default.
func (v Visibility) IsDefault() bool { return len(v.Sensitive)+len(v.Values) == 0 }

// AsIn returns the visibility with the paths at which a manifest has a sensitive value added to Sensitive. Another
// version of the object has an older or newer secret at such a path, and Values does not list that secret.
func (v Visibility) AsIn(manifest any) Visibility {
	if len(v.Values) == 0 {
		return v
	}
	drifted := findText(manifest, func(text string) bool { return text == Placeholder })
	v.Sensitive = slices.Concat(v.Sensitive, findValues(manifest, fragmentsOf(v.Values)), drifted)
	return v
}

// NewMask returns the mask for an object or manifest that has no visible paths.
func NewMask(object map[string]any, sensitive []Path) Mask {
	return Visibility{Sensitive: sensitive}.Mask(object)
}

// Mask returns the mask for an object or manifest. It also serves for other versions of that object, if it is given them whole.
func (v Visibility) Mask(object map[string]any) Mask {
	return Mask{configured: v, values: fragmentsOf(v.Values), isSecret: kinds.Of(object) == kinds.Secret}.resolvedFor(object)
}

// NamedMask returns the mask that hides only the paths and values which the user names.
func (v Visibility) NamedMask(object map[string]any) Mask {
	return Mask{configured: v, values: fragmentsOf(v.Values), isSecret: kinds.Of(object) == kinds.Secret, namedOnly: true}.resolvedFor(object)
}

// Values returns the sensitive values that the user has listed.
func (m Mask) Values() []string { return m.configured.Values }

// resolvedFor returns the mask for a version of the object, whose lists may have their items in other places.
func (m Mask) resolvedFor(object any) Mask {
	m.resolved.Visible = Resolve(m.configured.Visible, object)
	m.resolved.Sensitive = slices.Concat(Resolve(m.configured.Sensitive, object), findValues(object, m.values))
	if m.namedOnly {
		return m
	}
	if m.isSecret {
		m.resolved.Sensitive = append(m.resolved.Sensitive, secretData...)
	}
	for _, path := range findCredentials(object) {
		if !slices.ContainsFunc(m.resolved.Visible, path.isNamedExactlyBy) {
			m.resolved.Sensitive = append(m.resolved.Sensitive, path)
		}
	}
	return m
}

var secretData = []Path{PathOf("data"), PathOf("stringData")}

// isNamedExactlyBy reports whether a visible path names this one value, and does not just cover all the keys of a map
// or all the variables of a container.
func (p Path) isNamedExactlyBy(visible Path) bool {
	if len(visible) != len(p) || !visible.Covers(p) {
		return false
	}
	naming := len(p) - 1
	if naming > 0 && p[naming].key == "value" {
		naming--
	}
	return visible[naming].index != every
}

// Hides reports whether the value at path is hidden, or is part of a hidden one.
func (m Mask) Hides(path Path) bool {
	if AnyCovers(m.resolved.Sensitive, path) || AnyCovers(m.configured.Sensitive, path) {
		return true
	}
	return !m.namedOnly && inEnvValue(path) && !AnyCovers(m.resolved.Visible, path)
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
// A Secret's keys are no secret, so its data is replaced key by key.
func (m Mask) Replace(tree any, path Path, with func(path Path, hidden any) any) any {
	if len(path) == 0 {
		m = m.resolvedFor(tree)
	}
	return m.replaceHidden(tree, newWalkPath(path), with)
}

func (m Mask) replaceHidden(tree any, at walkPath, with func(Path, any) any) any {
	_, isMap := tree.(map[string]any)
	keepsKeys := m.isSecret && isMap && len(at) == 1 && AnyCovers(secretData, Path(at))
	if !keepsKeys && m.Hides(Path(at)) {
		return with(at.copyPath(), tree)
	}
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			fields[key] = m.replaceHidden(value, at.atField(key), with)
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = m.replaceHidden(item, at.atItem(i), with)
		}
		return items
	}
	return tree
}

// concealHidden puts HiddenValue in place of each hidden value of a view's object. What the live object does not set is null.
// The mask must have been made for that object.
func (m Mask) concealHidden(object, live any) any {
	return m.replaceHidden(object, newWalkPath(nil), func(path Path, hidden any) any {
		if hidden == nil || path.Get(live) == nil {
			return nil
		}
		return HiddenValue
	})
}

// Pick returns the hidden values of an object at their own paths, or nil if it has none.
// The list items on the way keep their places and their names.
func (m Mask) Pick(object any) any { return m.resolvedFor(object).pickResolved(object) }

// pickResolved is Pick for the version of the object that the mask was made for.
func (m Mask) pickResolved(object any) any {
	picked, found := m.pickHidden(object, newWalkPath(nil))
	if !found {
		return nil
	}
	return picked
}

// pickHidden returns nil for a branch with no hidden path, and found only if a hidden path has a value.
func (m Mask) pickHidden(tree any, at walkPath) (picked any, found bool) {
	if m.Hides(Path(at)) {
		return tree, tree != nil
	}
	switch tree := tree.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, value := range tree {
			if value, has := m.pickHidden(value, at.atField(key)); value != nil || m.Hides(Path(at.atField(key))) {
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

func (m Mask) pickItems(tree []any, at walkPath) (picked any, found bool) {
	items := make([]any, len(tree))
	for i, item := range tree {
		value, has := m.pickHidden(item, at.atItem(i))
		name := Path{}.Field("name").Get(item)
		if fields, ok := value.(map[string]any); ok && name != nil && !m.Hides(Path(at.atItem(i))) {
			fields["name"] = name
		}
		items[i], found = value, found || has
	}
	if !slices.ContainsFunc(items, func(item any) bool { return item != nil }) {
		return nil, false
	}
	return items, found
}
