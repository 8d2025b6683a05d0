package ownership

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// The functions in this file find the parts of a live object that a write removes, or has to. They return paths of the live object.

var sharedMaps = []morph.Path{morph.PathOf("metadata", "labels"), morph.PathOf("metadata", "annotations")}

func isSharedMap(path morph.Path) bool { return slices.ContainsFunc(sharedMaps, path.Covers) }

// Pruned returns the parts that the server would remove for an apply of sent: those that are ours alone, and that it lacks.
// An atomic object that is sent is replaced whole, so of that all goes that differs, whoever owns it.
func Pruned(sent, live map[string]any, schema *openapi.Schema, ours func(Manager) bool) []morph.Path {
	return findPrunedFields(sent, rootField(live, schema), Owned(live, ours), Owned(live, func(m Manager) bool { return !ours(m) }))
}

func findPrunedFields(sent any, p ownableField, ours, others Fields) []morph.Path {
	var paths []morph.Path
	for _, inner := range p.listChildren() {
		has, mine, theirs := inner.findIn(sent), ours.atElement(inner.element), others.atElement(inner.element)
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

// Dropped returns the parts that an earlier body had and the present one lacks, whoever owns them.
// Of a map whose keys anybody may choose, such as the labels, those are the earlier body's keys alone.
func Dropped(before, body, live map[string]any, schema *openapi.Schema) []morph.Path {
	return findDroppedFields(before, body, rootField(live, schema))
}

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

// StaleMirrors returns the copies that the server keeps of a field which body has changed or dropped.
// Left in place, a copy brings the old value back.
func StaleMirrors(body, live map[string]any, ours Fields) []morph.Path {
	name, alias, has := kinds.Of(body).Mirrored()
	if !has {
		return nil
	}
	pair := []morph.Path{morph.KnownPath(name), morph.KnownPath(alias)}
	isOurs := func(path morph.Path) bool { return path.Get(body) != nil || ours.findOwnedAt(live, nil, path).Any() }
	// The server prefers the name to its alias, so a name that is set needs no help.
	if !morph.IsZero(pair[0].Get(body)) || !slices.ContainsFunc(pair, isOurs) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(pair), func(path morph.Path) bool {
		return path.Get(body) != nil || path.Get(live) == nil || path.Get(live) == pair[1].Get(body)
	})
}

// Rivals returns the parts that sent lacks and that lie at or beside a field which the server blames: another member
// of a union, a default that no longer fits, an item with the same name. Metadata and status never count.
func Rivals(sent, live map[string]any, schema *openapi.Schema, blamed []morph.Path) []morph.Path {
	// The server's indexes count in the merged object, so only the keys are compared.
	isNear := func(container morph.Path) bool {
		return slices.ContainsFunc(blamed, func(field morph.Path) bool {
			keys := field.Keys()
			return len(keys) == 0 || slices.Equal(keys, container.Keys()) || slices.Equal(keys[:len(keys)-1], container.Keys())
		})
	}
	return findConflictingSiblings(sent, rootField(payload.Without(payload.Without(live, "metadata"), "status"), schema), isNear)
}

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
