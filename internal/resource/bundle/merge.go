package bundle

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// withPatch returns the document with the patch laid over it. A plan must come out
// the same with or without a cluster, so a custom kind's merge keys come from a CRD among the others.
func withPatch(d change.Desired, patch objectPatch, others []change.Desired) (change.Desired, error) {
	base, values := d.Manifest, morph.Remove(patch.tree, object.NamePaths)
	if d.Ref.GroupKind() == kinds.Secret {
		base = withoutOtherSpelling(base, values)
	}
	base = morph.Respell(base, d.SourceText, func(_ morph.Path, value any, text string) any { return spelling{value, text} })
	schema := mergeSchema(d.Ref, values, others)
	if missing := missingKeys(values, schema, nil); len(missing) > 0 {
		return d, problem.New("Invalid patch", "%s is for %s, and lacks %s. Set that to say which item of the list is meant.", patch.where, d.Name(), missing[0])
	}
	merged := morph.Merge(base, withRemovals(values), schema)
	d.Manifest = payload.Object(unspelt(merged, func(s spelling) any { return s.value }))
	if d.SourceText != nil {
		d.SourceText = payload.Object(unspelt(merged, func(s spelling) any { return s.text }))
	}
	return d, nil
}

// missingKeys returns the merge keys that items lack, other than those with a default.
func missingKeys(tree any, schema *openapi.Schema, at morph.Path) []morph.Path {
	var missing []morph.Path
	for _, key := range slices.Sorted(maps.Keys(payload.Object(tree))) {
		field, _ := schema.Field(key)
		missing = append(missing, missingKeys(payload.At(tree, key), field, at.Field(key))...)
	}
	if !schema.Merges() {
		return missing
	}
	for i, item := range payload.List(tree) {
		for _, key := range schema.Keys {
			field, _ := schema.Item().Field(key)
			if hasDefault := field != nil && field.Default != ""; !hasDefault && !isUnknown(item) && payload.At(item, key) == nil {
				missing = append(missing, at.Item(i).Field(key))
			}
		}
		missing = append(missing, missingKeys(item, schema.Item(), at.Item(i))...)
	}
	return missing
}

// withoutOtherSpelling drops a Secret's key from data if the values have it in stringData, and the other way round. Both are the same key.
func withoutOtherSpelling(secret, values map[string]any) map[string]any {
	for field, other := range map[string]string{"data": "stringData", "stringData": "data"} {
		for key := range payload.Object(values, field) {
			secret = payload.Without(secret, other, key)
		}
	}
	return secret
}

// spelling is a scalar with its source text, which so follows it through a merge. As a merge key it is its value.
type spelling struct {
	value any
	text  string
}

func (s spelling) MarshalJSON() ([]byte, error) { return json.Marshal(s.value) }

// removal is a patch's null. The document's own nulls stay.
type removal struct{}

func withRemovals(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			fields[key] = withRemovals(value)
			if value == nil {
				fields[key] = removal{}
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = withRemovals(item)
		}
		return items
	}
	return tree
}

// MarshalJSON lets a merge key that is null count as one that is left out.
func (removal) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// unspelt returns the tree with one side of each spelling, and without the keys that a patch removes.
func unspelt(tree any, side func(spelling) any) any {
	switch tree := tree.(type) {
	case spelling:
		return side(tree)
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			if value != (removal{}) {
				fields[key] = unspelt(value, side)
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = unspelt(item, side)
		}
		return items
	}
	return tree
}

// mergeSchema returns a schema that knows how the lists in values merge.
func mergeSchema(ref cluster.Ref, values map[string]any, documents []change.Desired) *openapi.Schema {
	schema := builtInSchema(ref.GroupKind(), nil, []any{values})
	for _, crd := range documents {
		if crd.Ref.GroupKind() != kinds.CRD || kinds.DefinedBy(crd.Manifest) != ref.GroupKind() {
			continue
		}
		defined := ref.SchemaIn(crd.Manifest)
		for key := range values {
			if key != "metadata" {
				schema.Fields[key], _ = defined.Field(key)
			}
		}
	}
	return schema
}

// builtInSchema describes the values, which are all that a tree has under those keys, as far as package kinds knows their lists.
func builtInSchema(kind kinds.Kind, keys []string, values []any) *openapi.Schema {
	var items []any
	fields := map[string][]any{}
	for _, value := range values {
		items = append(items, payload.List(value)...)
		for key, field := range payload.Object(value) {
			fields[key] = append(fields[key], field)
		}
	}
	if slices.ContainsFunc(values, func(value any) bool { return payload.List(value) != nil }) {
		list, item := kind.List(keys), builtInSchema(kind, keys, items)
		for _, key := range list.Keys {
			if item.Is(openapi.Object) {
				item.Fields[key] = &openapi.Schema{Default: kinds.KeyDefaults[key]}
			}
		}
		return &openapi.Schema{Type: openapi.List, Keys: list.Keys, Set: list.Set, Element: item}
	}
	schema := &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{}}
	for key, below := range fields {
		schema.Fields[key] = builtInSchema(kind, append(slices.Clip(keys), key), below)
	}
	return schema
}
