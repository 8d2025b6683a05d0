package morph

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/pairing"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Rebase returns live with the changes that lead from before to after. All else stays as live has it: the values
// that did not change, and the keys and list items that before does not know of. It needs no schema, and takes
// lists whose items share a key, as repeated env names do. A list of scalars is one value, except for finalizers.
func Rebase(live, before, after any) any {
	if payload.Equal(before, after) {
		return live
	}
	switch after := after.(type) {
	case map[string]any:
		return rebaseFields(payload.Object(live), payload.Object(before), after)
	case []any:
		if holdsObjects(after) {
			return rebaseItems(payload.List(live), payload.List(before), after)
		}
		if len(after) == 0 {
			return keepOthersItems(live, before, after)
		}
	case nil:
		return keepOthersItems(live, before, after)
	}
	return after
}

// keepOthersItems is Rebase for a list that was removed or emptied. It keeps the items that other writers added to the live list.
func keepOthersItems(live, before, after any) any {
	had := payload.List(before)
	if !holdsObjects(had) {
		return after
	}
	if others := rebaseItems(payload.List(live), had, nil); len(others) > 0 {
		return others
	}
	return after
}

func holdsObjects(items []any) bool { return len(items) > 0 && payload.Object(items[0]) != nil }

func rebaseFields(live, before, after map[string]any) map[string]any {
	fields := make(map[string]any, len(live)+len(after))
	maps.Copy(fields, live)
	for _, changed := range []map[string]any{before, after} {
		for key := range changed {
			isList := len(payload.List(before[key]))+len(payload.List(after[key])) > 0
			if key == "finalizers" && isList {
				fields[key] = rebaseSet(live[key], before[key], after[key])
			} else {
				fields[key] = Rebase(live[key], before[key], after[key])
			}
			if fields[key] == nil {
				delete(fields, key)
			}
		}
	}
	return fields
}

// rebaseSet is Rebase for a list of scalars to which several writers add their own.
func rebaseSet(live, before, after any) any {
	had, wanted := payload.List(before), payload.List(after)
	isDropped := func(item any) bool { return payload.Contains(had, item) && !payload.Contains(wanted, item) }
	items := slices.DeleteFunc(slices.Clone(payload.List(live)), isDropped)
	for _, item := range wanted {
		if !payload.Contains(had, item) && !payload.Contains(items, item) {
			items = append(items, item)
		}
	}
	if len(items) == 0 {
		return nil
	}
	return items
}

// rebaseItems is Rebase for a list of objects. The result has the order of after. An item that another writer added
// remains behind the item that it followed in the live list.
func rebaseItems(live, before, after []any) []any {
	afterToBefore := pairItems(after, before)
	beforeToLive := pairItems(before, live)
	// Pair each new item with its live item: first by way of the old item, and then by merge key, because somebody else
	// may already have added an item that is new to us.
	afterToLive := pairing.New(len(after), len(live))
	afterToLive.Pair(func(i, j int) bool { return afterToBefore.To[i] >= 0 && beforeToLive.To[afterToBefore.To[i]] == j })
	afterToLive.Pair(func(i, j int) bool {
		return beforeToLive.From[j] < 0 && (shareMergeKey(after[i], live[j]) || isAlike(after[i], live[j]))
	})

	following := map[int][]any{}
	last := -1
	for j, item := range live {
		if afterToLive.From[j] >= 0 {
			last = afterToLive.From[j]
		} else if beforeToLive.From[j] < 0 {
			following[last] = append(following[last], item)
		}
	}
	items := following[-1]
	for i, item := range after {
		var old any
		if afterToBefore.To[i] >= 0 {
			old = before[afterToBefore.To[i]]
		}
		if j := afterToLive.To[i]; j >= 0 {
			item = Rebase(live[j], old, item)
		}
		items = slices.Concat(items, []any{item}, following[i])
	}
	return items
}

// pairItems finds for each item the one that is most like it. Items with different names are never the same.
func pairItems(items, others []any) pairing.Pairs {
	pairs := pairing.New(len(items), len(others))
	pairs.Pair(func(i, j int) bool { return payload.Equal(items[i], others[j]) })
	pairs.Pair(func(i, j int) bool { return isAlike(items[i], others[j]) })
	pairs.Pair(func(i, j int) bool { return isPartOf(items[i], others[j]) })
	pairs.PairBest(func(i, j int) int {
		if payload.Text(items[i], "name") != payload.Text(others[j], "name") {
			return 0
		}
		return countEqualValues(items[i], others[j])
	})
	return pairs
}

// uniqueKeys are the fields whose values must be unique within a list. For an item, the first entry applies whose first
// field the item has.
var uniqueKeys = [][]string{{"mountPath"}, {"devicePath"}, {"containerPort", "protocol"}, {"port", "protocol"}, {"name"}, {"ip"}}

func shareMergeKey(item, other any) bool {
	at := slices.IndexFunc(uniqueKeys, func(keys []string) bool { return !IsZero(payload.At(item, keys[0])) })
	differs := func(key string) bool { return !payload.Equal(payload.At(item, key), payload.At(other, key)) }
	return at >= 0 && !slices.ContainsFunc(uniqueKeys[at], differs)
}

// isAlike reports whether two items differ only in empty values. An item that has more, such as a narrower toleration, is another item.
func isAlike(a, b any) bool { return isPartOf(a, b) && isPartOf(b, a) }

// isPartOf reports whether whole has every value of part. An empty value of part may be missing from whole, because the
// server drops empty values.
func isPartOf(part, whole any) bool {
	switch part := part.(type) {
	case map[string]any:
		for key, value := range part {
			if !isPartOf(value, payload.At(whole, key)) {
				return false
			}
		}
		return true
	case []any:
		return slices.EqualFunc(part, payload.List(whole), isPartOf)
	}
	return part == whole || whole == nil && IsZero(part)
}

// countEqualValues counts the values that two trees have at the same paths.
func countEqualValues(a, b any) (count int) {
	for _, step := range stepsInto(a) {
		first, _ := step.lookUp(a)
		if second, has := step.lookUp(b); has {
			count += countEqualValues(first, second)
		}
	}
	if !isContainer(a) && a == b {
		return 1
	}
	return count
}
