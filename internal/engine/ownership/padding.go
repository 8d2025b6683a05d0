package ownership

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// IsTypedWorkload reports whether a typed resource, of hashicorp/kubernetes or of this provider, wrote an object that makes pods.
func IsTypedWorkload(live map[string]any) bool {
	isTyped := func(m Manager) bool {
		return m.Name == "HashiCorp" || strings.HasPrefix(m.Name, "terraform-provider-kubernetes")
	}
	return kinds.Of(live).MakesPods() && Owned(live, isTyped).Any()
}

// WithPadding returns the sent body plus the padding of the live spec. Padding is the values that a typed workload
// resource writes for unset arguments, and the order in which it writes sets. Pruning the padding would restart the
// pods.
//
// The padding is sent, and not just left alone, for two reasons: much of it is inside atomic values, and it must be
// removed together with its parent. A value of the last applied body was configured by the user, and is not kept.
func WithPadding(sent, before, live map[string]any, schema *openapi.Schema) map[string]any {
	spec := fieldVersions{sent: sent, before: before, live: live, schema: schema}.atField("spec")
	if spec.sent == nil {
		return sent
	}
	return payload.With(sent, addPadding(kinds.Of(live), spec, "spec"), "spec")
}

// addPadding returns the value to send at a path, including the live padding. Name is the value's key, or the key of
// the list that holds the value.
func addPadding(kind kinds.Kind, p fieldVersions, name string) any {
	switch sent := p.sent.(type) {
	case map[string]any:
		fields := maps.Clone(sent)
		for key := range payload.Object(p.live) {
			switch field := p.atField(key); {
			case field.sent != nil:
				fields[key] = addPadding(kind, field, key)
			case field.before == nil && kind.IsPadding(name, key, field.live):
				fields[key] = field.live
			}
		}
		return fields
	case []any:
		if kinds.IsTypedSet(name) && slices.Equal(sortedScalars(sent), sortedScalars(payload.List(p.live))) {
			return p.live
		}
		items := make([]any, len(sent))
		for i := range sent {
			items[i] = addPadding(kind, p.atItem(i), name)
		}
		return items
	}
	return p.sent
}

func sortedScalars(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i], _ = payload.Spell(item)
	}
	slices.Sort(texts)
	return texts
}

// Padding returns the paths in a workload's spec that WithPadding would keep.
func Padding(object map[string]any) []morph.Path {
	return findPadding(kinds.Of(object), object["spec"], morph.PathOf("spec"), "spec")
}

func findPadding(kind kinds.Kind, tree any, at morph.Path, name string) []morph.Path {
	var paths []morph.Path
	for key, value := range payload.Object(tree) {
		if kind.IsPadding(name, key, value) {
			paths = append(paths, at.Field(key))
		} else {
			paths = append(paths, findPadding(kind, value, at.Field(key), key)...)
		}
	}
	for i, item := range payload.List(tree) {
		paths = append(paths, findPadding(kind, item, at.Item(i), name)...)
	}
	return paths
}
