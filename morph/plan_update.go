package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Update is a change to an object that keeps its name.
type Update struct {
	// Before and After are the manifests. After may hold unknowns.
	Before, After any
	// Prior is the view that goes with Before.
	Prior View
	// Computed are paths that any update may change.
	Computed []Path
	// Reshaped says that the view may change anywhere outside its name, whatever the manifests say.
	Reshaped bool
	// Recreated says that the object may have to be created again, as on another cluster. It implies Reshaped.
	Recreated bool
}

// PlanUpdate predicts the view after an update: the prior one, with what may change made unknown.
// It needs no schema, and replacing an unknown in After by any value only ever makes the plan more
// precise, so that Terraform's two plans agree. A value that the prior view shows stays, even if the options hide it; see [Exposure].
func PlanUpdate(update Update, options Options) View {
	after, ok := manifestWithKnownKind(update.After)
	prior, hasPrior := update.Prior.Object.(map[string]any)
	if !ok || !hasPrior {
		return PlanCreate(update.After, options)
	}
	before, _ := update.Before.(map[string]any)
	reshaped := update.Reshaped || update.Recreated || after["apiVersion"] != prior["apiVersion"]
	p := planner{irregular: update.Prior.Irregular, compact: options.Shape == Compact}
	object := p.planTopLevel(before, after, prior, reshaped)
	for _, path := range slices.Concat(update.Computed, p.findDerivedPaths(before, after)) {
		// Make an item unknown if its selector field is unknown, because the path may turn out to select the item.
		for _, item := range undecidedItems([]Path{path}, object) {
			object, _ = unknownAt(object, item, 0).(map[string]any)
		}
		object, _ = unknownAt(object, path, 0).(map[string]any)
	}
	// Do the same for the sensitive and visible paths. Which values of an item are hidden depends on the item's
	// selector field.
	for _, path := range undecidedItems(slices.Concat(options.Sensitive, options.Visible), object) {
		object, _ = unknownAt(object, path, 0).(map[string]any)
	}
	for _, path := range update.Prior.findOutdatedMasking(options) {
		object, _ = unknownAt(object, path, 0).(map[string]any)
	}
	keepName(object, after, prior)
	if reshaped {
		object = withUnknownMetadata(object, update.Recreated)
	}
	object = planStatus(object, after, options)
	view := View{Object: options.applyShape(object), Hidden: update.Prior.Hidden}
	if reshaped || mayChangeHidden(update, object, options.maskFor(after)) {
		view.Hidden = unknown
	}
	return view
}

// mayChangeHidden reports whether the manifest's hidden values change, or the plan has an unknown where a hidden value
// may be.
func mayChangeHidden(update Update, planned any, mask Mask) bool {
	holdsHidden := func(path Path) bool {
		return mask.Hides(path) || path.Get(update.Prior.Hidden) != nil || slices.ContainsFunc(mask.configured.Sensitive, path.leadsTo)
	}
	return !payload.Known(update.After) || !payload.Equal(mask.Pick(update.Before), mask.Pick(update.After)) ||
		anyUnknown(planned, nil, holdsHidden)
}

// anyUnknown reports whether the path of some unknown in tree passes the test.
func anyUnknown(tree any, path Path, test func(Path) bool) bool {
	switch tree := tree.(type) {
	case map[string]any:
		for key, value := range tree {
			if !payload.Known(value) && anyUnknown(value, path.Field(key), test) {
				return true
			}
		}
	case []any:
		for i, item := range tree {
			if anyUnknown(item, path.Item(i), test) {
				return true
			}
		}
	}
	return tree == unknown && test(path)
}

type planner struct {
	irregular []Path
	compact   bool
}

// planTopLevel plans the top-level keys, which a view never drops.
func (p planner) planTopLevel(before, after, prior map[string]any, reshaped bool) map[string]any {
	object := copyWithout(prior)
	for _, key := range slices.Concat(sortedKeys(prior), sortedKeys(after)) {
		object[key] = p.planValue(before[key], after[key], prior[key], Path{}.Field(key))
		if reshaped && key != "metadata" {
			object[key] = unknown
		}
	}
	return object
}

func withUnknownMetadata(object map[string]any, recreated bool) map[string]any {
	keys := []string{"annotations", "labels"}
	if recreated {
		keys = append(keys, "creationTimestamp", "finalizers", "ownerReferences", "uid")
	}
	for _, key := range keys {
		object, _ = unknownAt(object, Path{}.Field("metadata").Field(key), 0).(map[string]any)
	}
	return object
}

// keepName restores what an update cannot change, however the manifest spells it.
func keepName(object, after, prior map[string]any) {
	object["apiVersion"], object["kind"] = after["apiVersion"], after["kind"]
	metadata, ok := object["metadata"].(map[string]any)
	old, _ := prior["metadata"].(map[string]any)
	if !ok {
		return
	}
	metadata = copyWithout(metadata)
	for _, key := range append([]string{"name", "namespace"}, serverMetadata...) {
		metadata[key] = old[key]
	}
	object["metadata"] = metadata
}

// planValue returns the prior value if the manifest is unchanged at this path. Otherwise it plans objects and lists
// part by part, and makes any other value unknown.
func (p planner) planValue(before, after, prior any, path Path) any {
	if payload.Equal(before, after) {
		return prior
	}
	if before, after, prior, ok := assertAll[map[string]any](before, after, prior); ok {
		return p.planFields(before, after, prior, path)
	}
	if before, after, prior, ok := assertAll[[]any](before, after, prior); ok {
		return p.planItems(before, after, prior, path)
	}
	return unknown
}

func assertAll[T any](a, b, c any) (x, y, z T, ok bool) {
	x, okA := a.(T)
	y, okB := b.(T)
	z, okC := c.(T)
	return x, y, z, okA && okB && okC
}

// planFields plans an object. The whole object is unknown if its set of keys cannot be predicted.
func (p planner) planFields(before, after, prior map[string]any, path Path) any {
	planned, dropped := copyWithout(prior), false
	for _, key := range slices.Concat(sortedKeys(before), sortedKeys(after)) {
		switch {
		case payload.Equal(before[key], after[key]):
		case p.compact && !keysAreFixed(path) && mayBeOmitted(after[key]):
			// The object is unknown, because only the server knows whether it drops the key or fills in a default.
			return unknown
		case p.isField(prior, key, path):
			planned[key] = p.planValue(before[key], after[key], prior[key], path.Field(key))
		case after[key] == unknown:
			// The object is unknown, because the value may turn out to be null, which removes the key.
			return unknown
		case before[key] != nil && !hasKey(prior, key) && !payload.Known(after[key]):
			// The object is unknown, because the value may turn out to be unchanged, and the key then remains absent.
			return unknown
		case after[key] == nil:
			delete(planned, key)
			dropped = true
		default:
			planned[key] = p.planValue(before[key], after[key], prior[key], path.Field(key))
		}
	}
	if dropped && len(planned) == 0 {
		// The object is unknown, because the server keeps some empty maps and omits others.
		return unknown
	}
	return planned
}

func hasKey(fields map[string]any, key string) bool {
	_, listed := fields[key]
	return listed
}

// isField reports whether the view goes on listing key, as null, once it is unset.
func (p planner) isField(prior map[string]any, key string, path Path) bool {
	if listed := hasKey(prior, key); !listed || keysAreFixed(path) {
		return listed
	}
	// The view lists an object's unset fields as null, and a map has no nulls. So a null beside the key marks a field.
	// View.Irregular has the paths at which that guess is wrong.
	looksLikeField := hasNull(prior)
	field := path.Field(key)
	if slices.ContainsFunc(p.irregular, func(other Path) bool { return slices.Equal(field, other) }) {
		return !looksLikeField
	}
	return looksLikeField
}

// planItems plans a list. The whole list is unknown unless each changed item is certainly the same item as before.
func (p planner) planItems(before, after, prior []any, path Path) any {
	if len(before) != len(after) {
		return unknown
	}
	planned := slices.Clone(prior)
	for i := range after {
		if payload.Equal(before[i], after[i]) {
			continue
		}
		at := findMatchingItem(prior, before, i)
		if at < 0 || !sameItem(before[i], after[i]) {
			return unknown
		}
		planned[at] = p.planValue(before[i], after[i], prior[at], path.Item(at))
	}
	return planned
}

// findDerivedPaths returns the paths that the server derives again because a field that they depend on has changed.
func (p planner) findDerivedPaths(before, after map[string]any) []Path {
	var paths []Path
	for _, derivation := range kinds.Of(after).Derived() {
		if mayDiffer(before, after, KnownPath(derivation.From)) {
			for _, to := range derivation.To {
				path := KnownPath(to)
				// A derived field may vanish, which changes the keys of a compact object.
				if parent := path[:len(path)-1]; p.compact && !keysAreFixed(parent) {
					path = parent
				}
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// mayDiffer reports whether the value at a path differs between two manifests, or is unknown in after.
func mayDiffer(before, after any, path Path) bool {
	for _, step := range path {
		if after == unknown {
			return true
		}
		before, _ = step.lookUp(before)
		after, _ = step.lookUp(after)
	}
	return !payload.Equal(before, after)
}

// unknownAt makes the value at path unknown or, where the tree lacks it, the
// container that it would appear in. The top two levels keep their keys.
func unknownAt(tree any, path Path, depth int) any {
	if depth == len(path) {
		return unknown
	}
	if items, ok := tree.([]any); ok && (path[depth].index == every || slices.ContainsFunc(items, path[depth].selectsItem)) {
		items = slices.Clone(items)
		for i, item := range items {
			if path[depth].matchesStep(Step{index: i}, item) {
				items[i] = unknownAt(item, path, depth+1)
			}
		}
		return items
	}
	if value, present := path[depth].lookUp(tree); present {
		return path[depth].setIn(tree, unknownAt(value, path, depth+1))
	}
	if keysAreFixed(path[:depth]) {
		return tree
	}
	return unknown
}
