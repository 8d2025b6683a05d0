package ownership

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Omission decides which values of a body are not ours to send. A value whose configuration
// changed is always sent. An unchanged one is left to its new owner if it is computed, if
// it came from a refresh, or if it is an atomic value that a controller merely padded.
type Omission struct {
	// Before is the body that was last applied. It is nil for an object that we are taking over.
	Before map[string]any
	Live   map[string]any
	Schema *openapi.Schema
	Ours   Fields
	// Computed are the user's computed_fields.
	Computed []morph.Path
	// Held are the paths whose value a refresh wrote, as under ignore_changes. It may be stale by now.
	Held []morph.Path
	// Drifted are the paths of Before that have drifted.
	Drifted []morph.Path
}

// fieldVersions is one path, with what each side has there.
type fieldVersions struct {
	sent, before, live any
	schema             *openapi.Schema
	ours               Fields
	path               morph.Path
}

func (p fieldVersions) atField(key string) fieldVersions {
	schema, _ := p.schema.Field(key)
	return fieldVersions{payload.At(p.sent, key), payload.At(p.before, key), payload.At(p.live, key), schema, p.ours.Field(key), p.path.Field(key)}
}

func (p fieldVersions) atItem(i int) fieldVersions {
	step := morph.Path{}.Item(i)
	sent := step.Get(p.sent)
	if !p.schema.Merges() {
		return fieldVersions{sent, step.Get(p.before), step.Get(p.live), p.schema.Item(), p.ours, p.path.Item(i)}
	}
	live := p.schema.Match(p.live, sent)
	return fieldVersions{sent, p.schema.Match(p.before, sent), live, p.schema.Item(), p.ours.Item(live), p.path.Item(i)}
}

// From returns what to send in place of body.
func (o Omission) From(body map[string]any) map[string]any {
	if o.Live == nil {
		return body
	}
	sent := payload.Object(o.filterFields(fieldVersions{body, o.Before, o.Live, o.Schema, o.Ours, nil}, nil))
	for _, path := range sharedMaps {
		if path.Get(sent) == nil && o.losesUnownedKeys(path) {
			sent = payload.With(sent, map[string]any{}, path.Keys()...)
		}
	}
	return sent
}

// losesUnownedKeys reports whether pruning our last key of a map would take along keys that have no owner, such as admission's.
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

// filterValue returns what to send at a place, or nil for nothing. Keys identify the place, if it is a list item.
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
	// The server prunes an object of ours that is no longer sent, with all that others own in it.
	if prunable := p.live != nil && p.ours.Any(); len(sent) == 0 && !prunable {
		return nil
	}
	return sent
}

func (o Omission) filterItems(p fieldVersions, items []any) any {
	count := p.schema.CountByIdentity(items)
	before, live := p.schema.Counterparts(items, payload.List(p.before)), p.schema.Counterparts(items, payload.List(p.live))
	var sent []any
	for i, item := range items {
		at := fieldVersions{item, before[i], live[i], p.schema.Item(), p.ours.Item(live[i]), p.path.Item(i)}
		if count[p.schema.Identify(item)] > 1 {
			// Items that share a key are written whole, like an atomic value.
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

// filterAtomic handles a value that has one owner for all of it.
func (o Omission) filterAtomic(p fieldVersions) any {
	switch ours := p.ours.Any(); {
	case !ours && (o.isLeftToOthers(p) || o.isExtendedByController(p)):
		return nil
	case ours && morph.AnyCovers(o.Computed, p.path) && !o.isFromRefresh(p):
		return p.sent
	}
	return o.withLiveValues(p)
}

// withLiveValues puts in the live value where one cannot be left out, because that would remove it.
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

func (o Omission) isLeftToOthers(p fieldVersions) bool {
	if o.isFromRefresh(p) {
		return true
	}
	return morph.AnyCovers(o.Computed, p.path) && o.isUnchanged(p)
}

func (o Omission) isFromRefresh(p fieldVersions) bool {
	return p.sent == morph.Placeholder || morph.AnyCovers(o.Held, p.path)
}

func (o Omission) isUnchanged(p fieldVersions) bool {
	if o.Before == nil {
		return p.live != nil && !p.ours.Any()
	}
	return payload.Equal(p.sent, p.before)
}

func (o Omission) isExtendedByController(p fieldVersions) bool {
	_, isObject := p.sent.(map[string]any)
	_, isList := p.sent.([]any)
	isContainer := isObject || isList
	return isContainer && p.live != nil && o.isUnchanged(p) && !payload.Equal(p.sent, p.live) &&
		!slices.ContainsFunc(o.Drifted, func(path morph.Path) bool { return p.path.Covers(path) || path.Covers(p.path) })
}
