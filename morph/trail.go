package morph

import "slices"

// trail is the path of a walk over a whole object. Its steps share one array, so that
// going down costs no copy, and so it holds only until the walk turns to a sibling.
type trail Path

// trailFrom begins a walk at path, with room for the depth of most objects.
func trailFrom(path Path) trail { return append(make(trail, 0, len(path)+32), path...) }

func (t trail) field(key string) trail { return append(t, keyStep(key)) }

func (t trail) item(i int) trail { return append(t, Step{index: i}) }

// path returns a copy that may be kept.
func (t trail) path() Path {
	if len(t) == 0 {
		return nil
	}
	return slices.Clone(Path(t))
}

// walk visits each value that is not null, and goes below those for which visit returns true.
func walk(tree any, at trail, visit func(value any, at trail) bool) {
	if tree == nil || !visit(tree, at) {
		return
	}
	switch tree := tree.(type) {
	case map[string]any:
		for key, value := range tree {
			walk(value, at.field(key), visit)
		}
	case []any:
		for i, item := range tree {
			walk(item, at.item(i), visit)
		}
	}
}
