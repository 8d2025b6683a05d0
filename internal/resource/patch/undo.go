package patch

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// undoing is the reverse of a merge. It leaves the drifted values, which are no longer the patch's.
type undoing struct{ drift []morph.Difference }

// spot is one path of the body, with what each side has there.
type spot struct {
	live, body, original any
	// kept is what the patch goes on setting.
	kept   any
	schema *openapi.Schema
	others owners
	path   morph.Path
}

func (u undoing) object(live, body, original, kept map[string]any, schema *openapi.Schema, others owners) map[string]any {
	if original == nil {
		// The metadata is never the patch's own, whatever is remembered.
		original = map[string]any{"metadata": map[string]any{}}
	}
	return u.fields(spot{live, body, original, kept, schema, others, nil}, live, nil)
}

// value returns what shall be at a spot, or nil for nothing. Keys identify the spot, if it is a list item.
func (u undoing) value(s spot, keys []string) any {
	added := s.original == nil && s.kept == nil
	if s.schema != nil && s.schema.Atomic && s.others.appliers.Any() {
		return s.live
	}
	if live, ok := merged[map[string]any](s); ok {
		rest := u.fields(s, live, keys)
		// What remains in a struct that the patch added is the server's defaults, unless somebody else has set it.
		isStruct := s.schema != nil && len(s.schema.Fields) > 0
		onlyDefaults := isStruct && !s.others.any.Any() && !u.drifted(s.path)
		if empty := len(rest) == 0 || onlyDefaults; added && empty {
			return nil
		}
		return rest
	}
	if live, ok := merged[[]any](s); ok && s.schema.Merges() {
		rest := u.items(s, live)
		if added && len(rest) == 0 {
			return nil
		}
		return rest
	}
	if s.kept != nil || u.drifted(s.path) || s.others.declare(s.live) {
		return s.live
	}
	return s.original
}

// merged returns the live container if the patch merged into it, rather than replaced a value of another type.
func merged[T any](s spot) (T, bool) {
	live, isLive := s.live.(T)
	_, isBody := s.body.(T)
	_, isOriginal := s.original.(T)
	return live, isLive && isBody && (isOriginal || s.original == nil)
}

func (u undoing) drifted(path morph.Path) bool {
	return slices.ContainsFunc(u.drift, func(d morph.Difference) bool { return path.Covers(d.Path) })
}

func (u undoing) fields(s spot, live map[string]any, keys []string) map[string]any {
	rest := maps.Clone(live)
	body, _ := s.body.(map[string]any)
	for key, value := range body {
		if slices.Contains(keys, key) {
			continue
		}
		field, _ := s.schema.Field(key)
		below := spot{live[key], value, payload.At(s.original, key), payload.At(s.kept, key), field, s.others.field(key), s.path.Field(key)}
		rest[key] = u.value(below, nil)
		if rest[key] == nil {
			delete(rest, key)
		}
	}
	return rest
}

func (u undoing) items(s spot, live []any) []any {
	rest := slices.Clone(live)
	body, _ := s.body.([]any)
	for i, item := range body {
		at := s.schema.Find(rest, item)
		if at < 0 {
			continue
		}
		below := spot{
			rest[at], item, s.schema.Match(s.original, item), s.schema.Match(s.kept, item),
			s.schema.Item(), s.others.item(rest[at], s.schema), s.path.Item(i),
		}
		rest[at] = u.value(below, s.schema.Keys)
		if rest[at] == nil {
			rest = slices.Delete(rest, at, at+1)
		}
	}
	return rest
}

// owners is what others say of one spot.
type owners struct {
	// any is what they own, and appliers what those own who use server-side apply. They gain a field by declaring the value that it has.
	any, appliers ownership.Fields
	// lastApplied is the value in the manifest that kubectl's client-side apply has left, which gains no such field.
	lastApplied any
}

func ownersOf(live map[string]any, isOthers func(ownership.Manager) bool) owners {
	// An object that kubectl has not applied has no such text.
	lastApplied, _ := payload.Parse([]byte(payload.Text(live, "metadata", "annotations", morph.LastApplied)))
	appliers := ownership.Owned(live, func(m ownership.Manager) bool { return m.Applies && isOthers(m) })
	return owners{any: ownership.Owned(live, isOthers), appliers: appliers, lastApplied: lastApplied}
}

func (o owners) field(key string) owners {
	return owners{o.any.Field(key), o.appliers.Field(key), payload.At(o.lastApplied, key)}
}

func (o owners) item(item any, list *openapi.Schema) owners {
	return owners{o.any.Item(item), o.appliers.Item(item), list.Match(o.lastApplied, item)}
}

// declare reports whether the object's owner now sets the live value too, as when upstream has shipped what the patch carried.
func (o owners) declare(live any) bool {
	return live != nil && (o.appliers.Any() || payload.Equal(o.lastApplied, live))
}
