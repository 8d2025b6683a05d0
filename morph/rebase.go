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
	case nil:
		// The items of others outlast ours.
		if had := payload.List(before); holdsObjects(had) {
			if others := rebaseItems(payload.List(live), had, nil); len(others) > 0 {
				return others
			}
		}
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

// rebaseItems gives the items after's order. One of somebody else's stays behind the item that it followed.
func rebaseItems(live, before, after []any) []any {
	was := pairItems(after, before)
	is := pairItems(before, live)
	// An item that is new to us may have been added by somebody else already.
	ours := pairing.New(len(after), len(live))
	ours.Pair(func(i, j int) bool { return was.To[i] >= 0 && is.To[was.To[i]] == j })
	ours.Pair(func(i, j int) bool {
		return is.From[j] < 0 && (shareMergeKey(after[i], live[j]) || isAlike(after[i], live[j]))
	})

	following := map[int][]any{}
	last := -1
	for j, item := range live {
		if ours.From[j] >= 0 {
			last = ours.From[j]
		} else if is.From[j] < 0 {
			following[last] = append(following[last], item)
		}
	}
	items := following[-1]
	for i, item := range after {
		var old any
		if was.To[i] >= 0 {
			old = before[was.To[i]]
		}
		if j := ours.To[i]; j >= 0 {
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

// uniqueKeys are the fields that a list can have only once. The first entry whose first field an item has counts.
var uniqueKeys = [][]string{{"mountPath"}, {"devicePath"}, {"containerPort", "protocol"}, {"port", "protocol"}, {"name"}, {"ip"}}

func shareMergeKey(item, other any) bool {
	at := slices.IndexFunc(uniqueKeys, func(keys []string) bool { return !IsZero(payload.At(item, keys[0])) })
	differs := func(key string) bool { return !payload.Equal(payload.At(item, key), payload.At(other, key)) }
	return at >= 0 && !slices.ContainsFunc(uniqueKeys[at], differs)
}

// isAlike reports whether two items differ only in empty values. An item that has more, such as a narrower toleration, is another item.
func isAlike(a, b any) bool { return isPartOf(a, b) && isPartOf(b, a) }

// isPartOf reports whether whole has all that part has. The server drops empty values, so those count as had.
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
