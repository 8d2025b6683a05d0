package ownership

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// Emptied returns live with each container emptied that body sends as {} or [] and that
// holds only our values. Server-side apply would leave null there, or drop its parents.
func Emptied(body, live map[string]any, schema *openapi.Schema, manager string) map[string]any {
	others := Owned(live, func(m Manager) bool { return !Is(manager)(m) })
	emptied, _ := empty(place{sent: body, live: live, schema: schema, ours: Owned(live, Is(manager))}, others).(map[string]any)
	return emptied
}

func empty(p place, others Fields) any {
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

func emptyFields(p place, sent, live map[string]any, others Fields) any {
	notOnlyOurs := func(key string) bool { return len(p.ours.Field(key)) == 0 || len(others.Field(key)) > 0 }
	if len(sent) == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(live)), notOnlyOurs) {
		return sent
	}
	live = maps.Clone(live)
	for key := range sent {
		if live[key] != nil {
			live[key] = empty(p.field(key), others.Field(key))
		}
	}
	return live
}

func emptyItems(p place, sent, live []any, others Fields) any {
	notOnlyOurs := func(item any) bool { return len(p.ours.Item(item)) == 0 || len(others.Item(item)) > 0 }
	if len(sent) == 0 && !slices.ContainsFunc(live, notOnlyOurs) {
		return sent
	}
	live = slices.Clone(live)
	for i, item := range sent {
		if at := p.schema.Find(live, item); at >= 0 {
			live[at] = empty(p.item(i), others.Item(live[at]))
		}
	}
	return live
}
