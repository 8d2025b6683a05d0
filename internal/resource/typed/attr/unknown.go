package attr

import (
	"reflect"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Terraform plans again during apply, once the unknown values are known. It fails if that second plan differs in a
// value that the first plan knew. The functions in this file make the first plan unknown wherever a second plan could
// differ.

// AssumeUnchanged returns the configuration as it is if each unknown value turns out to be what the state has in its place.
func (fields Fields) AssumeUnchanged(config, state map[string]any) map[string]any {
	assumed := make(map[string]any, len(config))
	for name, value := range config {
		assumed[name] = value
		if payload.Known(value) {
			continue
		}
		// The id and the timeouts are not among the fields.
		assumed[name] = state[name]
		if at := fields.indexOf(name); at >= 0 {
			assumed[name] = fields[at].assumeUnchanged(value, state[name])
		}
	}
	return assumed
}

func (f Field) assumeUnchanged(config, prior any) any {
	// The items of a set have no places to be compared by.
	if config == unknown || f.shape == set {
		return prior
	}
	if f.shape == mapping {
		return Fields{}.AssumeUnchanged(payload.Object(config), payload.Object(prior))
	}
	items, priors := slices.Clone(payload.List(config)), payload.List(prior)
	for i, item := range items {
		switch {
		case f.isBlock() && item != unknown:
			items[i] = f.fields.AssumeUnchanged(payload.Object(item), itemAt(priors, i))
		case item == unknown && i < len(priors):
			items[i] = priors[i]
		}
	}
	return items
}

// Either returns a plan that may turn out as either of two: it is unknown wherever they differ.
func Either(a, b any) any {
	switch a := a.(type) {
	case map[string]any:
		if b, isMap := b.(map[string]any); isMap {
			return eitherEntries(a, b)
		}
	case []any:
		if b, isList := b.([]any); isList && len(a) == len(b) {
			items := make([]any, len(a))
			for i := range items {
				items[i] = Either(a[i], b[i])
			}
			return items
		}
	}
	if reflect.DeepEqual(a, b) {
		return a
	}
	return unknown
}

// eitherEntries is Either for a block or a map. A map's keys are fixed once it is known, so it is unknown if the keys differ.
func eitherEntries(a, b map[string]any) any {
	if hasOtherKey(a, b) || hasOtherKey(b, a) {
		return unknown
	}
	entries := make(map[string]any, len(a))
	for key, value := range a {
		entries[key] = Either(value, b[key])
	}
	return entries
}

func hasOtherKey(entries, others map[string]any) bool {
	for key, value := range entries {
		if _, isShared := others[key]; !isShared && value != nil {
			return true
		}
	}
	return false
}

// otherMatches returns what an item may be matched with once the unknown values are known: positions among the priors, and -1 for none.
// It is empty if the present match is certain.
func (f Field) otherMatches(items, priors []any, i int) []int {
	if len(priors) == 0 || !f.isMatchUncertain(items, i) {
		return nil
	}
	matches := []int{-1}
	for j, prior := range priors {
		if f.mayBeSameItem(items[i], prior) {
			matches = append(matches, j)
		}
	}
	return matches
}

// isMatchUncertain reports whether an item's match among the prior items may change once unknown values are known. That
// is so if the item's own identity is unknown, or if an item with an unknown identity may take its match.
func (f Field) isMatchUncertain(items []any, i int) bool {
	if f.shape == set {
		return !payload.Known(items[i])
	}
	// A second identity is tried only after the first has been tried for every item, so a later item can take the match too.
	rivals := items[:i+1]
	if len(f.identities) > 1 {
		rivals = items
	}
	return slices.ContainsFunc(rivals, func(rival any) bool { return !f.isIdentified(rival) && f.mayBeSameItem(items[i], rival) })
}

func (f Field) isIdentified(item any) bool {
	_, known := f.itemIdentity(item, slices.Concat(f.identities...))
	return known
}

// mayBeSameItem reports whether two items have an identity in which no known value differs.
func (f Field) mayBeSameItem(a, b any) bool {
	if f.shape == set {
		return true
	}
	differs := func(argument string) bool {
		first, second := f.fields.lookUp(a, argument), f.fields.lookUp(b, argument)
		return first != unknown && second != unknown && first != second
	}
	return slices.ContainsFunc(f.identities, func(arguments []string) bool { return !slices.ContainsFunc(arguments, differs) })
}
