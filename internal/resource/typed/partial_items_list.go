package typed

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// listEdit is one change of an item setter's list. It is pure.
type listEdit struct {
	itemSetter
	// before and after are the items that the resource sets, by its state and by its plan.
	before, after []any
	// found are the items that the list had before the resource set them.
	found []any
	// isShared reports whether somebody else has set a live item too.
	isShared func(item any) bool
}

// matchItems returns for each item the position of the same one among the others, or -1.
// Where a name is repeated the container gets the last value, so such items are paired from the end.
func (s itemSetter) matchItems(items, others []any) []int {
	positions := slices.Repeat([]int{-1}, len(items))
	for i := range slices.Backward(items) {
		for j := range slices.Backward(others) {
			if s.isSameItem(items[i], others[j]) && !slices.Contains(positions, j) {
				positions[i] = j
				break
			}
		}
	}
	return positions
}

// foundIn returns, for each planned item, what the list had of it before the resource first set it.
func (e listEdit) foundIn(live []any) []any {
	inBefore := e.matchItems(e.after, e.before)
	inFound := e.matchItems(e.after, e.found)
	inLive := e.matchItems(e.after, live)
	var found []any
	for i := range e.after {
		switch isNew := inBefore[i] < 0; {
		case isNew && inLive[i] >= 0:
			found = append(found, live[inLive[i]])
		case !isNew && inFound[i] >= 0:
			found = append(found, e.found[inFound[i]])
		}
	}
	return found
}

// findConflict returns a newly planned item for which the list has another value, or nil.
func (e listEdit) findConflict(live []any) any {
	inBefore := e.matchItems(e.after, e.before)
	for i, j := range e.matchItems(e.after, live) {
		if j >= 0 && inBefore[i] < 0 && !e.hasSameValue(e.after[i], live[j]) {
			return e.after[i]
		}
	}
	return nil
}

// applyTo returns the live list with the planned items set, and with the items that the resource no longer sets
// reverted. The planned items that exist fill their current positions, in the planned order. A new item is inserted
// before the next planned item that exists, or else at the end.
func (e listEdit) applyTo(live []any) []any {
	inLive := e.matchItems(e.after, live)
	var (
		groups  [][]any
		pending []any
	)
	for i, item := range e.after {
		pending = append(pending, e.valueFor(item, live, inLive[i]))
		if inLive[i] >= 0 {
			groups, pending = append(groups, pending), nil
		}
	}

	restored := e.withoutOwnItems(live)
	var items []any
	for j := range live {
		switch {
		case slices.Contains(inLive, j):
			items, groups = append(items, groups[0]...), groups[1:]
		case restored[j] != nil:
			items = append(items, restored[j])
		}
	}
	return append(items, pending...)
}

// valueFor returns what the list is to have for a planned item. At is that item's position in the live list, or -1.
func (e listEdit) valueFor(item any, live []any, at int) any {
	// Under ignore_changes the plan has the placeholder for a value that has drifted.
	if at >= 0 && (hasPlaceholder(item) || e.hasSameValue(item, live[at])) {
		return live[at]
	}
	return item
}

// withoutOwnItems returns the live list as it would be without the resource. An item that the resource added becomes
// nil, and an item that it overwrote gets its earlier value. An item that somebody else has also set is unchanged.
func (e listEdit) withoutOwnItems(live []any) []any {
	restored, inFound := slices.Clone(live), e.matchItems(e.before, e.found)
	for i, j := range e.matchItems(e.before, live) {
		switch {
		case j < 0 || e.isShared(live[j]):
		case inFound[i] >= 0:
			restored[j] = e.found[inFound[i]]
		default:
			restored[j] = nil
		}
	}
	return restored
}

func (s itemSetter) isSameItem(a, b any) bool {
	return !slices.ContainsFunc(s.identity, func(field string) bool { return payload.At(a, field) != payload.At(b, field) })
}

// hasSameValue compares two items by the fields that have an argument.
func (s itemSetter) hasSameValue(a, b any) bool {
	return payload.Equal(s.itemsIn(s.argumentsFromItems([]any{a})), s.itemsIn(s.argumentsFromItems([]any{b})))
}

// ownItemsIn returns the live items that stand for the resource's own, in their order or else in the resource's.
func (s itemSetter) ownItemsIn(live, own []any, inLiveOrder bool) []any {
	positions := slices.DeleteFunc(s.matchItems(own, live), func(at int) bool { return at < 0 })
	if inLiveOrder {
		slices.Sort(positions)
	}
	items := make([]any, len(positions))
	for i, at := range positions {
		items[i] = live[at]
	}
	return items
}
