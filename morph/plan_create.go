package morph

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var unknown = payload.Unknown{}

// PlanCreate predicts the view of a new object. Only what names the object is known,
// so that no other value is printed twice, or at all if the user marked it sensitive.
func PlanCreate(manifest any, options Options) View {
	written, ok := manifestWithKnownKind(manifest)
	if !ok {
		return View{Object: unknown, Hidden: unknown}
	}
	kind := kinds.Of(written)
	object := map[string]any{}
	for _, key := range append(kind.TopLevel(), sortedKeys(written)...) {
		object[key] = unknown
	}
	object["apiVersion"], object["kind"] = written["apiVersion"], written["kind"]
	if metadata, ok := written["metadata"].(map[string]any); ok {
		object["metadata"] = planMetadata(metadata, kind)
	}
	return View{Object: options.applyShape(planStatus(object, written, options)), Hidden: unknown}
}

// manifestWithKnownKind returns the manifest as a map, and reports whether its apiVersion and kind are known.
func manifestWithKnownKind(manifest any) (map[string]any, bool) {
	written, _ := manifest.(map[string]any)
	_, hasVersion := written["apiVersion"].(string)
	_, hasKind := written["kind"].(string)
	return written, hasVersion && hasKind
}

func planMetadata(written map[string]any, kind kinds.Kind) map[string]any {
	metadata := map[string]any{}
	for _, key := range metadataFields {
		metadata[key] = unknown
	}
	for _, key := range blankMetadata {
		metadata[key] = nil
	}
	for _, key := range []string{"name", "namespace"} {
		if text, _ := payload.Spell(written[key]); text != "" {
			metadata[key] = text
		}
	}
	if kind.ClusterScoped() {
		metadata["namespace"] = nil
	}
	return metadata
}

// planStatus leaves the status open if it is shown, and nulls what a view leaves out.
func planStatus(object, written map[string]any, options Options) map[string]any {
	kind := kinds.Of(written)
	if hasKey(object, "status") || slices.Contains(kind.TopLevel(), "status") {
		object["status"] = unknown
	}
	if options.Shape == Hashicorp {
		// Return early, because that shape also shows the bulky fields.
		return object
	}
	return nullOmittedFields(object, kind, options)
}
