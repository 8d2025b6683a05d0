package overlay

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Removals records the fields that the overlay removes, and that the server has filled in again in its answer to an apply.
// Such a field is left to the cluster, as replicas is.
func (o Overlay) Removals(answer map[string]any, schema *openapi.Schema) morph.Baseline {
	refilled := findRemoved(o.valuesFor(answer, schema), answer, schema, nil)
	for i := range refilled {
		refilled[i].Live = nil
	}
	return morph.Baseline{Recorded: true, Differences: refilled}
}

// findReappeared returns the fields that an apply of the values has removed, and that the live object has again.
func findReappeared(values, live map[string]any, removals morph.Baseline, schema *openapi.Schema) []morph.Difference {
	if !removals.Recorded {
		return nil
	}
	return slices.DeleteFunc(findRemoved(values, live, schema, nil), func(found morph.Difference) bool {
		return slices.ContainsFunc(removals.Differences, func(refilled morph.Difference) bool { return slices.Equal(refilled.Path, found.Path) })
	})
}

// findRemoved returns what the live object has where the overlay has a null. The paths are the overlay's.
func findRemoved(over, live any, schema *openapi.Schema, at morph.Path) []morph.Difference {
	if live == nil {
		return nil
	}
	var found []morph.Difference
	switch over := over.(type) {
	case nil:
		if !holdsOnlyClustersKeys(live) {
			found = []morph.Difference{{Path: at, Live: live}}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(over)) {
			field, _ := schema.Field(key)
			found = append(found, findRemoved(over[key], payload.At(live, key), field, at.Field(key))...)
		}
	case []any:
		for i := 0; schema.Merges() && i < len(over); i++ {
			found = append(found, findRemoved(over[i], schema.Match(live, over[i]), schema.Item(), at.Item(i))...)
		}
	}
	return found
}

// holdsOnlyClustersKeys recognises the labels and annotations that a controller would only put back, and an empty object.
func holdsOnlyClustersKeys(value any) bool {
	entries, isMap := value.(map[string]any)
	for key := range entries {
		if !kinds.IsClustersKey(key) {
			return false
		}
	}
	return isMap
}
