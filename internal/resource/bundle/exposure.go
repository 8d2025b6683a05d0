package bundle

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Hiding is what a configuration hides, for the stored texts that may still show some of it; see [morph.Exposure].
// The texts are the trees of `objects` or `hooks`.
type Hiding struct {
	Content    change.Content
	Visibility morph.Visibility
	// AddsValues says that the list of sensitive values has grown.
	AddsValues bool
}

// Keep returns the planned texts with the newly hidden values as the stored texts have them.
// Printed has, by key, the paths of the hidden values that the plan would print all the same.
func (h Hiding) Keep(stored map[string]any, planned any) (kept any, printed map[string][]string) {
	texts, manifests := maps.Clone(payload.Object(planned)), h.manifests()
	printed = map[string][]string{}
	for key := range stored {
		before := parseText(stored[key])
		exposure := h.Visibility.Mask(before).ExposureIn(before)
		if h.AddsValues {
			exposure = exposure.WithPredecessors(manifests[key], h.Visibility.Values)
		}
		if exposure.IsEmpty() {
			continue
		}
		after := parseText(texts[key])
		if after != nil {
			after = payload.Object(exposure.Keep(after))
			texts[key] = Text(after)
		}
		if paths := exposure.Printed(after); len(paths) > 0 {
			printed[key] = paths
		}
	}
	if texts == nil {
		return planned, printed
	}
	return texts, printed
}

// Conceal returns the stored texts without the hidden values that they still show. The next refresh corrects the counts.
func (h Hiding) Conceal(stored map[string]any) map[string]any {
	texts, manifests := maps.Clone(stored), h.manifests()
	for key := range stored {
		shown := parseText(stored[key])
		mask := h.Visibility.AsIn(manifests[key]).Mask(shown)
		if mask.ExposureIn(shown).IsEmpty() {
			continue
		}
		texts[key] = Text(mask.Replace(shown, nil, func(_ morph.Path, value any) any {
			if morph.IsPlaceholder(value) {
				return value
			}
			return morph.CountedValue(1)
		}))
	}
	return texts
}

// manifests returns the content's manifests under the keys of their texts.
func (h Hiding) manifests() map[string]map[string]any {
	manifests := map[string]map[string]any{}
	for _, document := range slices.Concat(h.Content.Objects, shownHooks(h.Content)) {
		manifests[document.Key] = document.Manifest
	}
	return manifests
}

// parseText returns nil for a text that is missing, unknown or damaged.
func parseText(text any) map[string]any {
	tree, _ := payload.Parse([]byte(payload.Text(text)))
	return payload.Object(tree)
}
