package patch

import (
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// attemptResult is the patched object and the memory that one attempt has computed.
type attemptResult struct {
	// object is nil before the first attempt.
	object map[string]any
	memory Memory
	// body is what the patch sets.
	body map[string]any
	// restoredValues says that this attempt, or an earlier one, restores a value of another manager.
	restoredValues bool
}

// computePatchedObject reverts the prior patch in the live object, and applies the new patch to the result. It also
// reverts the earlier attempt, which the server may have applied even though the response was lost.
func computePatchedObject(spec Spec, prior *Prior, d object.Draft, earlier attemptResult) attemptResult {
	var record Record
	if prior != nil && !prior.untouched {
		record = prior.Record
	} else {
		d.Before = nil
	}
	d.Live = record.withoutOriginalsAnnotation(d.Live)
	others := findOtherManagers(d.Live, func(m ownership.Manager) bool { return !isOurs(spec, prior, m.Name) })
	// Do not revert a drifted value. Its owner wrote it after the patch, so it becomes the original value that a
	// destroy restores.
	undo := reverter{record.Baseline.Drift(d.Before, d.Live, d.Schema)}

	restored := restoreRemovedValues(d.Live, earlier.memory.Removed, d.Schema)
	restored = restoreRemovedValues(restored, record.Removed, d.Schema)
	unpatched := restored
	if earlier.object != nil {
		landed := reverter{morph.Baseline{}.Drift(d.Body, d.Live, d.Schema)}
		unpatched = landed.revertObject(unpatched, d.Body, earlier.memory.Original, nil, d.Schema, others)
		undo = reverter{record.Baseline.Drift(d.Before, unpatched, d.Schema)}
	}
	unpatched = undo.revertObject(unpatched, d.Before, record.Original, nil, d.Schema, others)
	base := undo.revertObject(restored, d.Before, record.Original, d.Body, d.Schema, others)

	removed := findRemovals(spec.Remove, onceRestored(slices.Concat(earlier.memory.Removed, record.Removed)), base, d.Schema)
	base = morph.Remove(base, removedPaths(removed))
	liveRemovals := findRemovals(spec.Remove, removed, d.Live, d.Schema)
	liveWithoutRemovals := morph.Remove(d.Live, removedPaths(liveRemovals))
	restores := !payload.Equal(base, liveWithoutRemovals)
	return attemptResult{
		object:         payload.Object(morph.Merge(base, d.Body, d.Schema)),
		memory:         Memory{payload.Object(extractOverwrittenValues(unpatched, d.Body, d.Schema)), removed},
		body:           d.Body,
		restoredValues: earlier.restoredValues || restores,
	}
}

func isOurs(spec Spec, prior *Prior, name string) bool {
	wasOurs := prior != nil && name == prior.Record.Manager
	return wasOurs || name == spec.Manager
}

// checkConflicts returns an error for field manager conflicts. The server checks those for an apply, but not for a
// merge patch.
func checkConflicts(spec Spec, prior *Prior, d object.Draft) error {
	var conflicts ownership.Conflicts
	note := func(path morph.Path, in map[string]any) {
		for _, name := range ownership.Owners(d.Live, in, d.Schema, path) {
			if !isOurs(spec, prior, name) {
				conflicts = append(conflicts, ownership.Conflict{Path: path, Manager: name})
			}
		}
	}
	for _, difference := range (morph.Baseline{}).Drift(d.Body, d.Live, d.Schema) {
		if difference.Live != nil {
			note(difference.Path, d.Body)
		}
	}
	var known []Removal
	if prior != nil {
		known = prior.Record.Removed
	}
	for _, path := range removedPaths(findRemovals(spec.Remove, known, d.Live, d.Schema)) {
		note(path, d.Live)
	}
	isNoPatch := func(name string) bool { return !strings.HasPrefix(name, ownership.PatchPrefix) }
	return ownership.Policy{Manager: spec.Manager, Force: spec.Force, Yields: isNoPatch}.Stopping(d.Live, conflicts)
}

// extractOverwrittenValues returns the live values that merging the body would overwrite or merge into.
func extractOverwrittenValues(live, body any, schema *openapi.Schema) any {
	liveFields, liveIsObject := live.(map[string]any)
	liveItems, liveIsList := live.([]any)
	if fields, ok := body.(map[string]any); ok && liveIsObject {
		had := map[string]any{}
		for key, value := range fields {
			if field, _ := schema.Field(key); liveFields[key] != nil {
				had[key] = extractOverwrittenValues(liveFields[key], value, field)
			}
		}
		return had
	}
	if items, ok := body.([]any); ok && liveIsList && schema.Merges() {
		had := []any{}
		for _, item := range items {
			if at := schema.Find(liveItems, item); at >= 0 {
				had = append(had, extractOverwrittenValues(liveItems[at], item, schema.Item()))
			}
		}
		return had
	}
	return live
}
