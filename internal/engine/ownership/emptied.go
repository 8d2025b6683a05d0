package ownership

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// Emptied returns the live object with some maps and lists emptied: those that the body sends as {} or [], and that
// hold only values of our field manager. Server-side apply would leave null there, or prune the parents.
func Emptied(body, live map[string]any, schema *openapi.Schema, manager string) map[string]any {
	others := Owned(live, func(m Manager) bool { return !Is(manager)(m) })
	emptied, _ := emptyOwnedContainers(fieldVersions{sent: body, live: live, schema: schema, ours: Owned(live, Is(manager))}, others).(map[string]any)
	return emptied
}

// emptyOwnedContainers is Emptied for the value at one path. Others is what the other field managers own there.
func emptyOwnedContainers(p fieldVersions, others Fields) any {
	switch sent := p.sent.(type) {
	case map[string]any:
		if live, ok := p.live.(map[string]any); ok {
			return emptyFields(p, sent, live, others)
		}
	case []any:
		if live, ok := p.live.([]any); ok && p.schema.Merges() {
			return emptyItems(p, sent, live, others)
		}
	}
	return p.live
}

func emptyFields(p fieldVersions, sent, live map[string]any, others Fields) any {
	notOnlyOurs := func(key string) bool { return !p.ours.Field(key).Any() || others.Field(key).Any() }
	if len(sent) == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(live)), notOnlyOurs) {
		return sent
	}
	live = maps.Clone(live)
	for key := range sent {
		if live[key] != nil {
			live[key] = emptyOwnedContainers(p.atField(key), others.Field(key))
		}
	}
	return live
}

func emptyItems(p fieldVersions, sent, live []any, others Fields) any {
	notOnlyOurs := func(item any) bool { return !p.ours.Item(item).Any() || others.Item(item).Any() }
	if len(sent) == 0 && !slices.ContainsFunc(live, notOnlyOurs) {
		return sent
	}
	live = slices.Clone(live)
	for i, item := range sent {
		if at := p.schema.Find(live, item); at >= 0 {
			live[at] = emptyOwnedContainers(p.atItem(i), others.Item(live[at]))
		}
	}
	return live
}

// WithoutLeftovers returns the live object without the empty lists that the last applied body had and the new body
// lacks. The server records no owner for an empty list that merges by key, so no apply ever removes such a list.
func WithoutLeftovers(before, body, live map[string]any, schema *openapi.Schema) map[string]any {
	anyone := Owned(live, Anyone)
	swept, _ := removeEmptyLists(fieldVersions{sent: body, before: before, live: live, schema: schema, ours: anyone}).(map[string]any)
	return swept
}

// removeEmptyLists is WithoutLeftovers for the value at one path.
func removeEmptyLists(p fieldVersions) any {
	switch live := p.live.(type) {
	case map[string]any:
		if !isAtomic(p.schema) {
			return removeEmptyListFields(p, maps.Clone(live))
		}
	case []any:
		sent, _ := p.sent.([]any)
		live = slices.Clone(live)
		for i, item := range sent {
			if at := p.schema.Find(live, item); at >= 0 && p.schema.Merges() {
				live[at] = removeEmptyLists(p.atItem(i))
			}
		}
		return live
	}
	return p.live
}

func removeEmptyListFields(p fieldVersions, live map[string]any) any {
	before, _ := p.before.(map[string]any)
	for key := range before {
		switch field := p.atField(key); {
		case field.live == nil:
		case field.sent == nil && !field.ours.Any() && holdsOnlyEmptyLists(field.live, field.schema):
			delete(live, key)
		default:
			live[key] = removeEmptyLists(field)
		}
	}
	return live
}

// holdsOnlyEmptyLists reports whether a value holds nothing but empty lists that merge.
func holdsOnlyEmptyLists(value any, schema *openapi.Schema) bool {
	fields, _ := value.(map[string]any)
	for key, value := range fields {
		if field, _ := schema.Field(key); !holdsOnlyEmptyLists(value, field) {
			return false
		}
	}
	isEmptyList := schema.Merges() && morph.IsZero(value)
	return len(fields) > 0 || isEmptyList
}
