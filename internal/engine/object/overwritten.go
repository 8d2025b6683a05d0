package object

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// overwrittenManifest returns the value of [Result.Overwritten].
// A field that was removed by hand keeps its configured value, since the write may have deleted whatever took its place.
// A field that is left to others keeps it too, since they may have changed it again by the time of a rollback.
func (w write) overwrittenManifest() map[string]any {
	if w.before == nil {
		return nil
	}
	drift := w.prior.Record.Baseline.Drift(w.before, w.prior.Record.Visible(w.live), w.schema)
	if len(drift) == 0 {
		return nil
	}
	leftToOthers := w.leftToOthers(w.before, w.live)
	manifest := any(w.before)
	for _, edit := range drift {
		if edit.Live != nil && !morph.AnyCovers(leftToOthers, edit.Path) && !switchesUnion(edit, drift) {
			manifest = edit.Path.Set(manifest, edit.Live)
		}
	}
	if payload.Equal(manifest, w.before) {
		return nil
	}
	return payload.Object(manifest)
}

// switchesUnion reports whether an edit has changed a `type` and removed the fields of the earlier type, as a Deployment's strategy needs it.
// The new type would be invalid beside those fields.
func switchesUnion(edit morph.Difference, drift []morph.Difference) bool {
	parent, last := edit.Path[:len(edit.Path)-1], edit.Path[len(edit.Path)-1]
	key, _ := last.Key()
	return key == "type" && slices.ContainsFunc(drift, func(other morph.Difference) bool { return other.Live == nil && parent.Covers(other.Path) })
}
