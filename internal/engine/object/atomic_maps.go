package object

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A server-side apply replaces an atomic map, such as a Service's selector, as a whole. A client-side apply merges into it.

// versions are one value as it is about to be sent, as it was last applied, and as it is in the cluster.
type versions struct {
	sent, before, live any
	schema             *openapi.Schema
	// isInAtomicMap says that the value is inside a map that the server replaces as a whole.
	isInAtomicMap bool
}

// withOthersKeys returns the value to send, with the keys that others have added to its atomic maps.
func (v versions) withOthersKeys() any {
	switch sent := v.sent.(type) {
	case map[string]any:
		return v.mapWithOthersKeys(sent)
	case []any:
		return v.listWithOthersKeys(sent)
	}
	return v.sent
}

func (v versions) mapWithOthersKeys(sent map[string]any) map[string]any {
	isAtomic := v.isInAtomicMap || v.schema != nil && v.schema.Atomic
	merged := maps.Clone(sent)
	for key, live := range payload.Object(v.live) {
		before := payload.At(v.before, key)
		value, isSent := sent[key]
		switch {
		case isSent:
			schema, _ := v.schema.Field(key)
			merged[key] = versions{sent: value, before: before, live: live, schema: schema, isInAtomicMap: isAtomic}.withOthersKeys()
		case isAtomic && before == nil:
			merged[key] = live
		}
	}
	return merged
}

// listWithOthersKeys leaves a list without merge keys as it is, since a client-side apply replaces that too.
func (v versions) listWithOthersKeys(sent []any) []any {
	if !v.schema.Merges() {
		return sent
	}
	merged := make([]any, len(sent))
	for i, item := range sent {
		merged[i] = versions{
			sent: item, before: v.schema.Match(v.before, item), live: v.schema.Match(v.live, item),
			schema: v.schema.Item(), isInAtomicMap: v.isInAtomicMap,
		}.withOthersKeys()
	}
	return merged
}
