package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file brings a stored view in line with a mask other than the one that it was made with.

// Concealed returns a stored view without the values that the mask hides and that it still shows.
func (v View) Concealed(mask Mask) View {
	for _, path := range mask.ExposureIn(v.Object).hidden {
		v.Object = path.Set(v.Object, HiddenValue)
	}
	return v
}

// AlsoHiding returns a stored view that hides what it hid before, plus what the visibility hides. It is for a view that
// no refresh rebuilds.
func (v View) AlsoHiding(visibility Visibility) View {
	visibility.Sensitive = slices.Clip(visibility.Sensitive)
	whole := restoreHidden(v.Object, v.Hidden, newWalkPath(nil), func(path Path) { visibility.Sensitive = append(visibility.Sensitive, path) })
	if payload.Object(whole) == nil {
		return v
	}
	mask := visibility.Mask(payload.Object(whole))
	v.Object, v.Hidden = mask.concealHidden(whole, whole), mask.pickResolved(whole)
	return v
}

// Whole returns the view's object with its hidden values in their places.
func (v View) Whole() any {
	return restoreHidden(v.Object, v.Hidden, newWalkPath(nil), func(Path) {})
}

// findOutdatedMasking returns the paths at which the view hides a value differently than the options would. Either the
// options no longer hide the value, or the view is from a release that stored null there.
func (v View) findOutdatedMasking(options Options) []Path {
	var hidden []Path
	whole := restoreHidden(v.Object, v.Hidden, newWalkPath(nil), func(path Path) { hidden = append(hidden, path) })
	if len(hidden) == 0 {
		return nil
	}
	current := options.ObjectMask(payload.Object(whole)).concealHidden(whole, whole)
	return slices.DeleteFunc(hidden, func(path Path) bool { return payload.Equal(path.Get(current), path.Get(v.Object)) })
}

// restoreHidden puts the hidden values back into what is shown, and notes the path of each.
func restoreHidden(shown, hidden any, at walkPath, note func(Path)) any {
	if hidden == nil {
		return shown
	}
	if shown == nil || shown == HiddenValue {
		note(at.copyPath())
		return hidden
	}
	switch shown := shown.(type) {
	case map[string]any:
		fields := copyWithout(shown)
		for key, value := range payload.Object(hidden) {
			if value != nil {
				fields[key] = restoreHidden(shown[key], value, at.atField(key), note)
			}
		}
		return fields
	case []any:
		items := make([]any, len(shown))
		for i, item := range shown {
			items[i] = restoreHidden(item, Step{index: i}.valueIn(hidden), at.atItem(i), note)
		}
		return items
	}
	return shown
}
