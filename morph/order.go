package morph

import (
	"cmp"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Reordering is a list of a body whose items the live object has in another order.
type Reordering struct {
	Path Path
	// Order has the body's index of the item that stands at each place now. An item that is gone keeps its place.
	Order []int
}

// Reordered returns the lists that merge, whose order has a meaning, and whose items have changed places.
// What others have put between them does not count. A list comes after those inside it.
func Reordered(body, live map[string]any, schema *openapi.Schema) []Reordering {
	return findReorderedLists(body, live, schema, newWalkPath(nil))
}

func findReorderedLists(sent, live any, schema *openapi.Schema, at walkPath) []Reordering {
	if schema == nil || live == nil {
		return nil
	}
	var found []Reordering
	fields := payload.Object(sent)
	for _, key := range sortedKeys(fields) {
		field, _ := schema.Field(key)
		found = append(found, findReorderedLists(fields[key], payload.At(live, key), field, at.atField(key))...)
	}
	if !schema.Merges() {
		return found
	}
	items := payload.List(sent)
	for i, item := range items {
		found = append(found, findReorderedLists(item, schema.Match(live, item), schema.Item(), at.atItem(i))...)
	}
	if !kinds.OrderMatters(at[len(at)-1].key) {
		return found
	}
	if order := liveOrder(items, payload.List(live), schema); !slices.IsSorted(order) {
		found = append(found, Reordering{at.copyPath(), order})
	}
	return found
}

// liveOrder returns Reordering.Order for one list.
func liveOrder(items, live []any, schema *openapi.Schema) []int {
	order, positions := make([]int, len(items)), schema.Pair(items, live)
	var present []int
	for i := range items {
		order[i] = i
		if positions[i] >= 0 {
			present = append(present, i)
		}
	}
	sorted := slices.SortedFunc(slices.Values(present), func(a, b int) int { return cmp.Compare(positions[a], positions[b]) })
	for n, place := range present {
		order[place] = sorted[n]
	}
	return order
}

// WriteOrder returns drifted with its lists in the live order. Drifted is manifest, or what [WriteDrift] made of it.
func WriteOrder(drifted, manifest, body map[string]any, lists []Reordering) map[string]any {
	result := any(drifted)
	for _, list := range lists {
		result = rewriteAt(result, manifest, body, list.Path, func(current, written, sent any) any {
			items := payload.List(current)
			if len(items) != len(payload.List(written)) {
				return current
			}
			moved := slices.Clone(items)
			for place, index := range list.Order {
				moved[writtenIndex(payload.List(written), sent, place)] = items[writtenIndex(payload.List(written), sent, index)]
			}
			return moved
		})
	}
	return payload.Object(result)
}
