package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Removal is a value that a patch removed from the object. It is stored in the state, so its JSON form must not change.
type Removal struct {
	// Path is the path as the user wrote it. At is the exact path at which the value was.
	Path morph.Path `json:"path"`
	At   morph.Path `json:"at"`
	// Items identifies the list item at each index of At, so that the item is found after it has moved. For a null
	// entry the index is used.
	Items []any `json:"items,omitempty"`
	Value any   `json:"value"`
	// A list may have duplicates of the removed item. Rank is how many came before the item, and RemainingDuplicates
	// is how many the list has just before the item is restored. Removing the second -v of args: [-v, -v] makes both 1.
	// The item has reappeared only if the list has more duplicates than that.
	Rank                int `json:"rank,omitempty"`
	RemainingDuplicates int `json:"twins,omitempty"`
}

// ParseRemoval reads a path to remove from the object that manifest patches.
func ParseRemoval(text string, manifest map[string]any) (morph.Path, error) {
	path, err := morph.ParsePath(text)
	if err != nil {
		return nil, err
	}
	path = morph.InBody(manifest, path)
	body, _ := morph.Body(manifest, nil)
	// Check for an overlap with the manifest only if the path has no index and the value is known. The manifest's
	// indexes are not the object's, and an unknown value may turn out to be null.
	hasIndex := slices.ContainsFunc(path, func(step morph.Step) bool {
		_, isIndex := step.Index()
		return isIndex
	})
	isSet := !hasIndex && path.Get(body) != nil && payload.Known(path.Get(body))
	switch {
	case slices.ContainsFunc(object.NamePaths, path.Covers):
		return nil, fmt.Errorf("%s names the object, and cannot be removed", text)
	case isSet:
		return nil, fmt.Errorf("manifest sets %s too. Keep it in one of the two", text)
	}
	return path, nil
}

// CheckRemovals refuses the paths at which no object of the kind can have a value. The schema is nil if it is not known.
func CheckRemovals(spec Spec, schema *openapi.Schema) error {
	ref := cluster.RefOf(spec.Manifest)
	var faults []error
	for _, path := range spec.Remove {
		if misfit := path.Misfit(schema); misfit != "" {
			faults = append(faults, problem.New("A path in remove can match nothing", "remove has %s, which %s cannot have. %s", path, ref, misfit).At("remove"))
		}
	}
	return errors.Join(faults...)
}

// findRemovals returns the values that the paths match in the object. A path that ends in an index keeps referring to
// the item that it first removed, because another item has since moved to that index.
func findRemovals(paths []morph.Path, known []Removal, object map[string]any, schema *openapi.Schema) []Removal {
	var found []Removal
	for _, path := range paths {
		places := path.Expand(object)
		taken := slices.DeleteFunc(slices.Clone(known), func(r Removal) bool { return !slices.Equal(r.Path, path) })
		if _, isItem := path[len(path)-1].Index(); isItem && len(taken) > 0 {
			places = nil
			for _, r := range taken {
				if place, present := r.findUnusedPath(found, object, schema); present {
					places = append(places, place)
				}
			}
		}
		for _, place := range places {
			if !slices.ContainsFunc(found, func(r Removal) bool { return slices.Equal(r.At, place) }) {
				found = append(found, Removal{Path: path, At: place, Items: identifyListItems(place, object, schema), Value: place.Get(object)})
			}
		}
	}
	places := removedPaths(found)
	for i, place := range places {
		found[i].Rank, found[i].RemainingDuplicates = countDuplicates(place, places, object, schema)
	}
	return found
}

// countDuplicates returns the Rank and RemainingDuplicates of the value at place, which is one of those removed.
func countDuplicates(place morph.Path, removed []morph.Path, object map[string]any, schema *openapi.Schema) (rank, remaining int) {
	list := place[:len(place)-1]
	index, isItem := place[len(place)-1].Index()
	if !isItem {
		return 0, 0
	}
	for _, at := range indexesOf(place.Get(object), list, object, schema) {
		if at < index {
			rank++
		}
		// Count the earlier duplicates and those that are not removed. Items are restored from the front, so the
		// earlier ones are back by then.
		if at < index || !morph.AnyCovers(removed, list.Item(at)) {
			remaining++
		}
	}
	return rank, remaining
}

// indexesOf returns where a list of object has that item.
func indexesOf(item any, list morph.Path, object map[string]any, schema *openapi.Schema) []int {
	var indexes []int
	identify := list.Schema(schema).Identify
	wanted := identify(item)
	for i, candidate := range payload.List(list.Get(object)) {
		if identify(candidate) == wanted {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// onceRestored returns the removals with RemainingDuplicates reset. Use it for an object in which the items have been restored, so
// that each is found however many duplicates remain.
func onceRestored(removed []Removal) []Removal {
	removed = slices.Clone(removed)
	for i := range removed {
		removed[i].RemainingDuplicates = 0
	}
	return removed
}

// identifyListItems returns Removal.Items for a path: the merge keys or the value of each list item that the path
// passes through.
func identifyListItems(place morph.Path, object map[string]any, schema *openapi.Schema) []any {
	var items []any
	for i, step := range place {
		if _, isItem := step.Index(); !isItem {
			continue
		}
		item, list := place[:i+1].Get(object), place[:i].Schema(schema)
		switch {
		case list.Merges() && len(list.Keys) > 0:
			keys := map[string]any{}
			for _, key := range list.Keys {
				keys[key] = payload.At(item, key)
			}
			item = keys
		case i < len(place)-1:
			// The removal changes the item, so its value cannot identify it.
			item = nil
		}
		items = append(items, item)
	}
	return items
}

// findCurrentPath returns the path at which the removed value is, or belongs, in the object. The path is nil if a list
// item on the way no longer exists.
func (r Removal) findCurrentPath(object map[string]any, schema *openapi.Schema) (place morph.Path, present bool) {
	items := r.Items
	for i, step := range r.At {
		index, isItem := step.Index()
		if !isItem || len(items) == 0 {
			place = append(place, step)
			continue
		}
		matches := []int{index}
		if items[0] != nil {
			matches = indexesOf(items[0], place, object, schema)
		}
		items = items[1:]
		switch isLast := i == len(r.At)-1; {
		case isLast && len(matches) <= r.RemainingDuplicates:
			return place.Item(index), false
		case isLast:
			place = place.Item(matches[min(r.Rank, len(matches)-1)])
		case len(matches) == 0:
			return nil, false
		default:
			place = place.Item(matches[0])
		}
	}
	return place, place.Get(object) != nil
}

// findUnusedPath is findCurrentPath, but skips a duplicate item that another removal has already matched. That happens
// once the list has fewer duplicates than before.
func (r Removal) findUnusedPath(others []Removal, object map[string]any, schema *openapi.Schema) (place morph.Path, present bool) {
	for ; ; r.Rank-- {
		place, present = r.findCurrentPath(object, schema)
		isTaken := slices.ContainsFunc(others, func(other Removal) bool { return slices.Equal(other.At, place) && !slices.Equal(other.Path, r.Path) })
		if !isTaken || r.Rank <= 0 {
			return place, present
		}
	}
}

func removedPaths(removed []Removal) []morph.Path {
	places := make([]morph.Path, len(removed))
	for i, r := range removed {
		places[i] = r.At
	}
	return places
}

// restoreRemovedValues puts back the removed values that the object still lacks. A value that has reappeared is kept,
// because its owner wrote it more recently.
func restoreRemovedValues(object map[string]any, removed []Removal, schema *openapi.Schema) map[string]any {
	// Outer values go first, and the items of one list from the front, so that each finds its old place.
	lastIndex := func(r Removal) int {
		index, _ := r.At[len(r.At)-1].Index()
		return index
	}
	removed = slices.DeleteFunc(slices.Clone(removed), func(r Removal) bool { return len(r.At) == 0 })
	slices.SortStableFunc(removed, func(a, b Removal) int { return cmp.Or(len(a.At)-len(b.At), lastIndex(a)-lastIndex(b)) })
	for _, r := range removed {
		place, present := r.findCurrentPath(object, schema)
		if present && isPartlyRecreated(r, place, object) {
			object = payload.Object(place.Set(object, morph.Merge(r.Value, place.Get(object), place.Schema(schema))))
		}
		if present || place == nil {
			continue
		}
		value := r.Value
		if index, isItem := place[len(place)-1].Index(); isItem {
			place = place[:len(place)-1]
			items := slices.Clone(payload.List(place.Get(object)))
			value = slices.Insert(items, min(index, len(items)), value)
		}
		object = payload.Object(place.Set(object, value))
	}
	return object
}

// isPartlyRecreated reports whether a removed map exists again only because somebody added a key to it, as `kubectl
// rollout restart` does. If a tool that deploys whole manifests wrote the map, the map is complete.
func isPartlyRecreated(r Removal, place morph.Path, object map[string]any) bool {
	deployers := ownership.Owned(object, func(m ownership.Manager) bool { return m.Applies || ownership.IsTool(m) })
	_, isItem := place[len(place)-1].Index()
	isMap := payload.Object(r.Value) != nil && payload.Object(place.Get(object)) != nil
	return isMap && !isItem && !deployers.Along(object, place).Any()
}

// findReappearedPaths returns the paths to remove that match a value in the object.
func findReappearedPaths(paths []morph.Path, known []Removal, object map[string]any, schema *openapi.Schema) []morph.Path {
	return slices.DeleteFunc(slices.Clone(paths), func(path morph.Path) bool { return len(findRemovals([]morph.Path{path}, known, object, schema)) == 0 })
}

// checkRemoved returns an error for the paths that a dry run still shows after their removal. They would be permanent
// drift.
func checkRemoved(ref cluster.Ref, still []morph.Path) error {
	if len(still) == 0 {
		return nil
	}
	return problem.New("A field cannot be removed", "%s has these fields again as soon as they are removed, from a default, admission or manifest:\n\n%s\n\n"+
		"Take them out of remove, and set the values that you want in manifest.", ref, problem.Indented(morph.Texts(still)))
}
