package ownership

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// The functions in this file find the fields of a live object that a write removes, or must remove. They return paths
// of the live object.

var sharedMaps = []morph.Path{morph.PathOf("metadata", "labels"), morph.PathOf("metadata", "annotations")}

func isSharedMap(path morph.Path) bool { return slices.ContainsFunc(sharedMaps, path.Covers) }

// Pruned returns the fields that the server would remove in an apply of sent: the fields that only we own and that sent
// lacks. An atomic object is replaced whole, so each of its differing fields is returned, whoever owns the field.
func Pruned(sent, live map[string]any, schema *openapi.Schema, ours func(Manager) bool) []morph.Path {
	return findPrunedFields(sent, rootField(live, schema), Owned(live, ours), Owned(live, func(m Manager) bool { return !ours(m) }))
}

// findPrunedFields is Pruned for the fields below p.
func findPrunedFields(sent any, p ownableField, ours, others Fields) []morph.Path {
	var paths []morph.Path
	for _, inner := range p.listChildren() {
		has := inner.findIn(sent)
		mine := ours.atElement(inner.element)
		theirs := others.atElement(inner.element)
		switch {
		case has != nil && isAtomic(inner.schema):
			paths = append(paths, findDifferingFields(has, inner)...)
		case has == nil && !mine.Any():
		case has == nil && !theirs.Any() && !isSharedMap(inner.path):
			paths = append(paths, inner.path)
		default:
			paths = append(paths, findPrunedFields(has, inner, mine, theirs)...)
		}
	}
	return paths
}

func findDifferingFields(sent any, p ownableField) []morph.Path {
	var paths []morph.Path
	for _, key := range slices.Sorted(maps.Keys(payload.Object(p.value))) {
		if !payload.Equal(payload.At(p.value, key), payload.At(sent, key)) {
			paths = append(paths, p.path.Field(key))
		}
	}
	return paths
}

// Dropped returns the live fields that the earlier body had and the new body lacks, whoever owns them. For a map that
// anybody may add to, such as the labels, it returns only the earlier body's keys.
func Dropped(before, body, live map[string]any, schema *openapi.Schema) []morph.Path {
	return findDroppedFields(before, body, rootField(live, schema))
}

// findDroppedFields is Dropped for the fields below p.
func findDroppedFields(before, body any, p ownableField) []morph.Path {
	var paths []morph.Path
	for _, inner := range p.listChildren() {
		had, has := inner.findIn(before), inner.findIn(body)
		switch {
		case had == nil:
		case has == nil && !inner.isShared():
			paths = append(paths, inner.path)
		default:
			paths = append(paths, findDroppedFields(had, has, inner)...)
		}
	}
	return paths
}

// isShared reports whether p is a map or a list to which others may add entries of their own.
func (p ownableField) isShared() bool {
	isMap := p.schema.Is(openapi.Object) && len(p.schema.Fields) == 0 && p.schema.Element != nil && !p.schema.Atomic
	return isMap || p.schema.Merges() || slices.ContainsFunc(sharedMaps, func(path morph.Path) bool { return slices.Equal(path, p.path) })
}

// StaleMirrors returns the live copies of a mirrored field that the body has changed or dropped. The server mirrors
// serviceAccountName and serviceAccount, and a copy that is left in place brings the old value back.
func StaleMirrors(body, live map[string]any, ours Fields) []morph.Path {
	name, alias, has := kinds.Of(body).Mirrored()
	if !has {
		return nil
	}
	pair := []morph.Path{morph.KnownPath(name), morph.KnownPath(alias)}
	isOurs := func(path morph.Path) bool { return path.Get(body) != nil || ours.findOwnedAt(live, nil, path).Any() }
	// Nothing is stale if the body sets the field under its current name, because the server prefers that name to the
	// alias.
	if !morph.IsZero(pair[0].Get(body)) || !slices.ContainsFunc(pair, isOurs) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(pair), func(path morph.Path) bool {
		return path.Get(body) != nil || path.Get(live) == nil || path.Get(live) == pair[1].Get(body)
	})
}

// Rivals returns the live fields that may be why the server rejected an apply: the fields that sent lacks, at or beside
// a field that the error names. Examples are another member of a union, a default that no longer fits, and a list item
// with the same name. Metadata and status are never returned.
func Rivals(sent, live map[string]any, schema *openapi.Schema, blamed []morph.Path) []morph.Path {
	// Compare the keys of the paths only. The indexes in the server's error refer to the merged object, which we do not
	// have.
	isNear := func(container morph.Path) bool {
		return slices.ContainsFunc(blamed, func(field morph.Path) bool {
			keys := field.Keys()
			return len(keys) == 0 || slices.Equal(keys, container.Keys()) || slices.Equal(keys[:len(keys)-1], container.Keys())
		})
	}
	return findConflictingSiblings(sent, rootField(payload.Without(payload.Without(live, "metadata"), "status"), schema), isNear)
}

// findConflictingSiblings is Rivals for the fields below p.
func findConflictingSiblings(sent any, p ownableField, isNear func(morph.Path) bool) []morph.Path {
	var paths []morph.Path
	for _, inner := range p.listChildren() {
		if has := inner.findIn(sent); has != nil {
			paths = append(paths, findConflictingSiblings(has, inner, isNear)...)
		} else if isNear(p.path) && !p.isKeyedBy(inner) {
			paths = append(paths, inner.path)
		}
	}
	return paths
}

// isKeyedBy reports whether p is a list's item and inner one of the fields that identify it.
func (p ownableField) isKeyedBy(inner ownableField) bool {
	return p.element.Key != nil && inner.element.FieldName != nil && slices.Contains(p.container.Keys, *inner.element.FieldName)
}
