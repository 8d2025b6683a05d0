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
