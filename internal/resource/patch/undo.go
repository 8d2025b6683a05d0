package patch

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// reverter undoes the merge of a patch. It keeps the drifted values, because somebody else has written them since.
type reverter struct{ drift []morph.Difference }

// fieldVersions holds the values at one path in the live object, the patch's body and the original object.
type fieldVersions struct {
	live, body, original any
	// kept is the value that the new version of the patch still sets.
	kept   any
	schema *openapi.Schema
	others otherManagers
	path   morph.Path
}

func (u reverter) revertObject(live, body, original, kept map[string]any, schema *openapi.Schema, others otherManagers) map[string]any {
	if original == nil {
		// Never remove metadata as something that the patch added, even if no original values are remembered.
		original = map[string]any{"metadata": map[string]any{}}
	}
	return u.revertFields(fieldVersions{live, body, original, kept, schema, others, nil}, live, nil)
}

// revertValue returns the value at a path once the patch is reverted, or nil to remove the value. If the value is a
// list item, keys are the list's merge keys, which are kept.
func (u reverter) revertValue(s fieldVersions, keys []string) any {
	added := s.original == nil && s.kept == nil
	if s.schema != nil && s.schema.Atomic && s.others.appliers.Any() {
		return s.live
	}
	if live, ok := asMergedContainer[map[string]any](s); ok {
		rest := u.revertFields(s, live, keys)
		// Remove a struct that the patch added, even if fields remain in it. Those are the server's defaults, unless
		// another manager owns them or they have drifted.
		isStruct := s.schema != nil && len(s.schema.Fields) > 0
		onlyDefaults := isStruct && !s.others.owned.Any() && !u.hasDriftAt(s.path)
		if empty := len(rest) == 0 || onlyDefaults; added && empty {
			return nil
		}
		return rest
	}
	if live, ok := asMergedContainer[[]any](s); ok && s.schema.Merges() {
		rest := u.revertItems(s, live)
		if added && len(rest) == 0 {
			return nil
		}
		return rest
	}
	if s.kept != nil || u.hasDriftAt(s.path) || s.others.declaresValue(s.live) {
		return s.live
	}
	return s.original
}

// asMergedContainer returns the live container if the patch merged into it, rather than replaced a value of another type.
func asMergedContainer[T any](s fieldVersions) (T, bool) {
	live, isLive := s.live.(T)
	_, isBody := s.body.(T)
	_, isOriginal := s.original.(T)
	return live, isLive && isBody && (isOriginal || s.original == nil)
}

func (u reverter) hasDriftAt(path morph.Path) bool {
	return slices.ContainsFunc(u.drift, func(d morph.Difference) bool { return path.Covers(d.Path) })
}

func (u reverter) revertFields(s fieldVersions, live map[string]any, keys []string) map[string]any {
	rest := maps.Clone(live)
	body, _ := s.body.(map[string]any)
	for key, value := range body {
		if slices.Contains(keys, key) {
			continue
		}
		field, _ := s.schema.Field(key)
		below := fieldVersions{
			live:     live[key],
			body:     value,
			original: payload.At(s.original, key),
			kept:     payload.At(s.kept, key),
			schema:   field,
			others:   s.others.atField(key),
			path:     s.path.Field(key),
		}
		rest[key] = u.revertValue(below, nil)
		if rest[key] == nil {
			delete(rest, key)
		}
	}
	return rest
}

func (u reverter) revertItems(s fieldVersions, live []any) []any {
	rest := slices.Clone(live)
	body, _ := s.body.([]any)
	for i, item := range body {
		at := s.schema.Find(rest, item)
		if at < 0 {
			continue
		}
		below := fieldVersions{
			live:     rest[at],
			body:     item,
			original: s.schema.Match(s.original, item),
			kept:     s.schema.Match(s.kept, item),
			schema:   s.schema.Item(),
			others:   s.others.atItem(rest[at], s.schema),
			path:     s.path.Item(i),
		}
		rest[at] = u.revertValue(below, s.schema.Keys)
		if rest[at] == nil {
			rest = slices.Delete(rest, at, at+1)
		}
	}
	return rest
}

// otherManagers is what the other field managers own or declare at one path.
type otherManagers struct {
	// owned is what any of them owns. appliers is what the managers that use server-side apply own. Such a manager
	// becomes an owner even by applying the value that a field already has.
	owned, appliers ownership.Fields
	// lastApplied is the value in kubectl's last-applied-configuration annotation. A client-side apply does not become
	// an owner of a field whose value it leaves unchanged.
	lastApplied any
}

func findOtherManagers(live map[string]any, isOthers func(ownership.Manager) bool) otherManagers {
	// An object that kubectl has not applied has no such text.
	lastApplied, _ := payload.Parse([]byte(payload.Text(live, "metadata", "annotations", morph.LastApplied)))
	appliers := ownership.Owned(live, func(m ownership.Manager) bool { return m.Applies && isOthers(m) })
	return otherManagers{owned: ownership.Owned(live, isOthers), appliers: appliers, lastApplied: lastApplied}
}

func (o otherManagers) atField(key string) otherManagers {
	return otherManagers{o.owned.Field(key), o.appliers.Field(key), payload.At(o.lastApplied, key)}
}

func (o otherManagers) atItem(item any, list *openapi.Schema) otherManagers {
	return otherManagers{o.owned.Item(item), o.appliers.Item(item), list.Match(o.lastApplied, item)}
}

// declaresValue reports whether the object's owner now sets the live value too, as when an upstream release includes
// the patch's change.
func (o otherManagers) declaresValue(live any) bool {
	return live != nil && (o.appliers.Any() || payload.Equal(o.lastApplied, live))
}
