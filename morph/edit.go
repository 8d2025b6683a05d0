package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Expand returns the paths without [*] or [field=value] at which tree has a value that p stands for.
func (p Path) Expand(tree any) []Path { return expandPattern(p, tree, nil) }

func expandPattern(pattern Path, tree any, at Path) []Path {
	if tree == nil {
		return nil
	}
	if len(pattern) == 0 {
		return []Path{at}
	}
	var found []Path
	for _, step := range stepsInto(tree) {
		if below, _ := step.lookUp(tree); pattern[0].matchesStep(step, below) {
			found = append(found, expandPattern(pattern[1:], below, append(slices.Clip(at), step))...)
		}
	}
	return found
}

// matchesStep reports whether the step stands for another, a key or an index, which leads to value.
func (s Step) matchesStep(other Step, value any) bool {
	if s.index == byField {
		return other.index >= 0 && s.selectsItem(value)
	}
	return s == other || s.index == every
}

// stepsInto returns the steps to an object's keys or a list's items, in order.
func stepsInto(tree any) Path {
	var steps Path
	for _, key := range sortedKeys(payload.Object(tree)) {
		steps = append(steps, keyStep(key))
	}
	for i := range payload.List(tree) {
		steps = append(steps, Step{index: i})
	}
	return steps
}

// Set returns a copy of tree with value at the path, making the objects on the way.
// If the way leads through [*] or an item that tree lacks, it returns tree.
func (p Path) Set(tree, value any) any {
	if len(p) == 0 {
		return value
	}
	below, present := p[0].lookUp(tree)
	needsItem := slices.ContainsFunc(p, func(step Step) bool { return step.index != byKey })
	if !present && needsItem {
		return tree
	}
	return p[0].setIn(tree, p[1:].Set(below, value))
}

// Remove returns object without the keys and items at the paths, whose indexes all count in object as it is.
func Remove(object map[string]any, paths []Path) map[string]any {
	return payload.Object(removePaths(object, Resolve(paths, object)))
}

func removePaths(tree any, paths []Path) any {
	if len(paths) == 0 {
		return tree
	}
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			if below, ends := pathsBelow(paths, keyStep(key)); !ends {
				fields[key] = removePaths(value, below)
			}
		}
		return fields
	case []any:
		items := make([]any, 0, len(tree))
		for i, item := range tree {
			if below, ends := pathsBelow(paths, Step{index: i}); !ends {
				items = append(items, removePaths(item, below))
			}
		}
		return items
	}
	return tree
}

// pathsBelow returns the rest of each path that begins with step, and whether one ends there.
func pathsBelow(paths []Path, step Step) (below []Path, ends bool) {
	for _, path := range paths {
		if len(path) == 0 || !path[:1].Covers(Path{step}) {
			continue
		}
		if len(path) == 1 {
			return nil, true
		}
		below = append(below, path[1:])
	}
	return below, false
}
