package morph

import "slices"

// walkPath is the current path during a walk over an object. Its steps share one array, so descending copies nothing. A
// walkPath is therefore valid only until the walk moves to a sibling; use copyPath to keep it.
type walkPath Path

// newWalkPath begins a walk at path, with room for the depth of most objects.
func newWalkPath(path Path) walkPath { return append(make(walkPath, 0, len(path)+32), path...) }

func (t walkPath) atField(key string) walkPath { return append(t, keyStep(key)) }

func (t walkPath) atItem(i int) walkPath { return append(t, Step{index: i}) }

// copyPath returns a copy that may be kept.
func (t walkPath) copyPath() Path {
	if len(t) == 0 {
		return nil
	}
	return slices.Clone(Path(t))
}

// walkTree visits each value that is not null, and goes below those for which visit returns true.
func walkTree(tree any, at walkPath, visit func(value any, at walkPath) bool) {
	if tree == nil || !visit(tree, at) {
		return
	}
	switch tree := tree.(type) {
	case map[string]any:
		for key, value := range tree {
			walkTree(value, at.atField(key), visit)
		}
	case []any:
		for i, item := range tree {
			walkTree(item, at.atItem(i), visit)
		}
	}
}
