package ownership

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Omission decides which values of a body to leave out of an apply, so that another field manager keeps them.
//
// A value whose configuration changed is always sent. An unchanged value is left to its new owner in three cases:
// computed_fields lists it, a refresh wrote it, or it is an atomic value that a controller only added to.
type Omission struct {
	// Before is the body that was last applied. It is nil for an object that we are taking over.
	Before map[string]any
	Live   map[string]any
	Schema *openapi.Schema
	Ours   Fields
	// Computed are the user's computed_fields.
	Computed []morph.Path
	// Held are the paths whose value came from a refresh, as under ignore_changes. Such a value may be stale by now.
	Held []morph.Path
	// Drifted are the paths of Before that have drifted.
	Drifted []morph.Path
}

// fieldVersions holds the values at one path in the sent body, the last applied body and the live object. It also has
// the path's schema, and what our field manager owns there.
type fieldVersions struct {
	sent, before, live any
	schema             *openapi.Schema
	ours               Fields
	path               morph.Path
}

func (p fieldVersions) atField(key string) fieldVersions {
	schema, _ := p.schema.Field(key)
	return fieldVersions{
		sent:   payload.At(p.sent, key),
		before: payload.At(p.before, key),
		live:   payload.At(p.live, key),
		schema: schema,
		ours:   p.ours.Field(key),
		path:   p.path.Field(key),
	}
}

func (p fieldVersions) atItem(i int) fieldVersions {
	step := morph.Path{}.Item(i)
	sent := step.Get(p.sent)
	if !p.schema.Merges() {
		return fieldVersions{
			sent:   sent,
			before: step.Get(p.before),
			live:   step.Get(p.live),
			schema: p.schema.Item(),
			ours:   p.ours,
			path:   p.path.Item(i),
		}
	}
	live := p.schema.Match(p.live, sent)
	return fieldVersions{
		sent:   sent,
		before: p.schema.Match(p.before, sent),
		live:   live,
		schema: p.schema.Item(),
		ours:   p.ours.Item(live),
		path:   p.path.Item(i),
	}
}

// From returns the body to send, which lacks the values that are left to other managers.
func (o Omission) From(body map[string]any) map[string]any {
	if o.Live == nil {
		return body
	}
	root := fieldVersions{sent: body, before: o.Before, live: o.Live, schema: o.Schema, ours: o.Ours}
	sent := payload.Object(o.filterFields(root, nil))
	for _, path := range sharedMaps {
		if path.Get(sent) == nil && o.losesUnownedKeys(path) {
			sent = payload.With(sent, map[string]any{}, path.Keys()...)
		}
	}
	return sent
}

// losesUnownedKeys reports whether pruning our last key of a map would also remove keys that have no owner, such as the
// keys that an admission webhook added.
func (o Omission) losesUnownedKeys(path morph.Path) bool {
	if !o.Ours.findOwnedAt(o.Live, nil, path).Any() {
		return false
	}
	owned := Owned(o.Live, Anyone).findOwnedAt(o.Live, nil, path)
	for key := range payload.Object(path.Get(o.Live)) {
		if !owned.Field(key).Any() {
			return true
		}
	}
	return false
}

// filterValue returns the value to send at a path, or nil to send nothing. If the value is a list item, keys are the
// list's merge keys, which are always sent.
func (o Omission) filterValue(p fieldVersions, keys []string) any {
	switch sent := p.sent.(type) {
	case map[string]any:
		if p.live == nil && o.isLeftToOthers(p) {
			return nil
		}
		if len(sent) > 0 && !isAtomic(p.schema) {
			return o.filterFields(p, keys)
		}
	case []any:
		if len(sent) > 0 && p.schema.Merges() {
			return o.filterItems(p, sent)
		}
	}
	return o.filterAtomic(p)
}

// filterFields is filterValue for an object whose fields are owned individually.
func (o Omission) filterFields(p fieldVersions, keys []string) any {
	written, _ := p.sent.(map[string]any)
	sent := make(map[string]any, len(written))
	for key, value := range written {
		if !slices.Contains(keys, key) {
			value = o.filterValue(p.atField(key), nil)
		}
		if value != nil {
			sent[key] = value
		}
	}
	// Send an empty object if we own fields in the live one. Otherwise the server would prune the object, including the
	// fields that other managers own in it.
	if prunable := p.live != nil && p.ours.Any(); len(sent) == 0 && !prunable {
		return nil
	}
	return sent
}

// filterItems is filterValue for a list whose items are owned individually.
func (o Omission) filterItems(p fieldVersions, items []any) any {
	count := p.schema.CountByIdentity(items)
	before := p.schema.Counterparts(items, payload.List(p.before))
	live := p.schema.Counterparts(items, payload.List(p.live))
	var sent []any
	for i, item := range items {
		at := fieldVersions{
			sent:   item,
			before: before[i],
			live:   live[i],
			schema: p.schema.Item(),
			ours:   p.ours.Item(live[i]),
			path:   p.path.Item(i),
		}
		if count[p.schema.Identify(item)] > 1 {
			// Items with a duplicate merge key are sent whole, like an atomic value.
			sent = append(sent, o.withLiveValues(at))
		} else if value := o.filterValue(at, p.schema.Keys); value != nil {
			sent = append(sent, value)
		}
	}
	if len(sent) == 0 {
		return nil
	}
	return sent
}

// filterAtomic returns what to send for a value that is owned as a whole, or nil to send nothing.
func (o Omission) filterAtomic(p fieldVersions) any {
	switch ours := p.ours.Any(); {
	case !ours && (o.isLeftToOthers(p) || o.isExtendedByController(p)):
		return nil
	case ours && morph.AnyCovers(o.Computed, p.path) && !o.isFromRefresh(p):
		return p.sent
	}
	return o.withLiveValues(p)
}

// withLiveValues returns the sent value with the live value at each path that is left to other managers. Inside an
// atomic value such a path cannot be left out, because the server would then remove it.
func (o Omission) withLiveValues(p fieldVersions) any {
	if o.isLeftToOthers(p) {
		return p.live
	}
	switch sent := p.sent.(type) {
	case map[string]any:
		fields := make(map[string]any, len(sent))
		for key := range sent {
			child := p.atField(key)
			child.ours = p.ours
			if value := o.withLiveValues(child); value != nil {
				fields[key] = value
			}
		}
		return fields
	case []any:
		items := slices.Clone(sent)
		for i := range items {
			if value := o.withLiveValues(p.atItem(i)); value != nil {
				items[i] = value
			}
		}
		return items
	}
	return p.sent
}

// isLeftToOthers reports whether a value is not ours to set: it came from a refresh, or computed_fields lists it and
// its configuration is unchanged.
func (o Omission) isLeftToOthers(p fieldVersions) bool {
	if o.isFromRefresh(p) {
		return true
	}
	return morph.AnyCovers(o.Computed, p.path) && o.isUnchanged(p)
}

func (o Omission) isFromRefresh(p fieldVersions) bool {
	return p.sent == morph.Placeholder || morph.AnyCovers(o.Held, p.path)
}

// isUnchanged reports whether the configuration has the same value as at the last apply. During a takeover there is no
// last apply, and a live value that we do not own counts as unchanged.
func (o Omission) isUnchanged(p fieldVersions) bool {
	if o.Before == nil {
		return p.live != nil && !p.ours.Any()
	}
	return payload.Equal(p.sent, p.before)
}

// isExtendedByController reports whether an unchanged map or list differs from the live value although none of its
// configured values has drifted.
func (o Omission) isExtendedByController(p fieldVersions) bool {
	_, isObject := p.sent.(map[string]any)
	_, isList := p.sent.([]any)
	isContainer := isObject || isList
	if !isContainer || p.live == nil || !o.isUnchanged(p) || payload.Equal(p.sent, p.live) {
		return false
	}
	overlaps := func(path morph.Path) bool { return p.path.Covers(path) || path.Covers(p.path) }
	return !slices.ContainsFunc(o.Drifted, overlaps)
}
