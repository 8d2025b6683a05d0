package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Exposure is the values that a stored view still shows and that the configuration now hides. Terraform prints the old
// value of whatever a plan changes, so the plan that begins to hide a value must leave the value in place. The value is
// removed the next time that the state is read, which prints nothing.
type Exposure struct {
	stored any
	// hidden are the paths of those values.
	hidden []Path
	// replaced are the paths of further values, in whose place the configuration now has a sensitive one.
	replaced []Path
}

// ExposureIn returns what a stored view shows of the values that the mask hides.
func (m Mask) ExposureIn(stored any) Exposure {
	e := Exposure{stored: stored}
	m.Replace(stored, nil, func(path Path, value any) any {
		if value != nil && !IsPlaceholder(value) {
			e.hidden = append(e.hidden, path)
		}
		return nil
	})
	return e
}

// ExposureAtUnknowns returns what a stored view shows where the manifest is unknown. An unknown sensitive value may be any of that.
func ExposureAtUnknowns(manifest, stored any) Exposure {
	var unknowns []Path
	walkTree(manifest, newWalkPath(nil), func(value any, at walkPath) bool {
		if value == (payload.Unknown{}) {
			unknowns = append(unknowns, at.copyPath())
		}
		return true
	})
	e := Exposure{stored: stored}
	walkTree(withoutIdentity(stored), newWalkPath(nil), func(value any, at walkPath) bool {
		if !isContainer(value) && !IsPlaceholder(value) && AnyCovers(unknowns, Path(at)) {
			e.hidden = append(e.hidden, at.copyPath())
		}
		return true
	})
	return e
}

// WithPredecessors adds the values that stood where the manifest has one of the sensitive values. A value
// that is listed for the first time may change in the same plan, and nothing else tells what it was before.
func (e Exposure) WithPredecessors(manifest any, values []string) Exposure {
	for _, path := range findValues(manifest, fragmentsOf(values)) {
		old := path.Get(e.stored)
		if old != nil && !IsPlaceholder(old) && !isContainer(old) && listsAgree(manifest, e.stored, path) {
			e.replaced = append(e.replaced, path)
		}
	}
	return e
}

// listsAgree reports whether the lists on the way to path have the same lengths in both trees.
func listsAgree(a, b any, path Path) bool {
	for _, step := range path {
		if len(payload.List(a)) != len(payload.List(b)) {
			return false
		}
		a, b = step.valueIn(a), step.valueIn(b)
	}
	return true
}

// IsEmpty reports whether there is no value to keep out of the plan.
func (e Exposure) IsEmpty() bool { return len(e.hidden)+len(e.replaced) == 0 }

// Keep returns the planned view with the stored values in their places, where it still has those.
func (e Exposure) Keep(planned any) any {
	for _, path := range slices.Concat(e.hidden, e.replaced) {
		if value := path.Get(planned); value != nil && !isContainer(value) {
			planned = path.Set(planned, path.Get(e.stored))
		}
	}
	return planned
}

// KeepSurroundings is Keep, and where that is not enough also fills in the unknowns around a value with what is stored.
func (e Exposure) KeepSurroundings(planned any) any {
	planned = e.Keep(planned)
	for _, path := range slices.Concat(e.hidden, e.replaced) {
		around := enclosingPath(planned, path)
		if e.planPrintsValue(planned, path) && around.Get(planned) != nil {
			filled, _ := Conform(around.Get(planned), around.Get(e.stored))
			planned = around.Set(planned, filled)
		}
	}
	return planned
}

// enclosingPath cuts a path at the first list or unknown on its way.
func enclosingPath(planned any, path Path) Path {
	for i, step := range path {
		if _, isObject := planned.(map[string]any); !isObject {
			return path[:i]
		}
		planned = step.valueIn(planned)
	}
	return path
}

// Printed returns the paths of the hidden values that a plan of that view would print, as text and in order.
func (e Exposure) Printed(planned any) []string {
	var printed []string
	for _, path := range e.hidden {
		if e.planPrintsValue(planned, path) {
			printed = append(printed, path.String())
		}
	}
	slices.Sort(printed)
	return printed
}

// planPrintsValue reports whether the value at path changes, or an item beside it does: Terraform prints the neighbours of a changed item whole.
func (e Exposure) planPrintsValue(planned any, path Path) bool {
	stored := e.stored
	if !listsAgree(planned, stored, path) {
		return true
	}
	for _, step := range path {
		for i, item := range payload.List(stored) {
			if i != step.index && !payload.Equal(item, payload.List(planned)[i]) {
				return true
			}
		}
		planned, stored = step.valueIn(planned), step.valueIn(stored)
	}
	return !payload.Equal(planned, stored)
}
