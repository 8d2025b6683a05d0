package object

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A client-side apply is made as a forced server-side apply, so that it gets the same dry runs and repairs.
// What sets it apart is added here: it removes a dropped field whoever owns it, merges into atomic maps, and keeps kubectl's copy of the manifest current.

func (w write) asClientSide() write {
	w.sent = w.withLastApplied(w.sent)
	if w.live == nil {
		return w
	}
	// The cluster's own values cannot be taken back, and the count of replicas is left to whoever scales the workload.
	stays := pathsIn(w.live, w.kind().Assigned())
	if w.kind().Scalable() {
		stays = append(stays, replicasPath)
	}
	nulled := nulledValues(w.Manifest, w.live, nil)
	merged := versions{sent: w.sent, before: w.before, live: morph.Remove(w.live, nulled), schema: w.schema}.withOthersKeys()
	if !payload.Equal(merged, w.sent) {
		w.sent = forVersionOf(w.live, payload.Object(merged))
	}
	dropped := slices.Concat(ownership.Dropped(w.before, w.body, w.live, w.schema), nulled)
	w.remove = append(w.remove, slices.DeleteFunc(dropped, func(path morph.Path) bool { return morph.AnyCovers(stays, path) })...)
	return w
}

// lastAppliedBody returns the body that was last applied to the resource's object. Until our first client-side write, that is the one in a
// kubectl provider's annotation, since those providers store a manifest even if they fail to apply it.
func (w write) lastAppliedBody() map[string]any {
	manifest := w.prior.Applied()
	if !w.ClientSide {
		return w.bodyOf(manifest)
	}
	byPeer := ownership.Owned(w.live, func(m ownership.Manager) bool { return m == ownership.Manager{Name: ownership.ClientSideManager} })
	annotated, err := payload.Parse([]byte(payload.Text(w.live, "metadata", "annotations", morph.LastApplied)))
	if err == nil && byPeer.Field("metadata").Field("annotations").Field(morph.LastApplied).Any() {
		manifest = payload.Object(annotated)
	}
	return w.bodyOf(manifest)
}

// withLastApplied adds the annotation by which kubectl and the kubectl providers find the fields that a later manifest drops.
// A manifest that is too large for an annotation, as many a CRD is, goes without.
func (w write) withLastApplied(sent map[string]any) map[string]any {
	written := withoutAnnotation(WithName(w.Manifest, w.ref), morph.LastApplied)
	if payload.At(written, "metadata", "annotations") == nil {
		written = payload.With(written, map[string]any{}, "metadata", "annotations")
	}
	// A manifest that is sent has no unknowns, and so marshals.
	text, _ := json.Marshal(written)
	size := len(morph.LastApplied) + len(text) + 1
	for key, value := range payload.Object(morph.Merge(w.live, sent, nil), "metadata", "annotations") {
		if key != morph.LastApplied {
			size += len(key) + len(payload.Text(value))
		}
	}
	if size > validation.TotalAnnotationSizeLimitB {
		return sent
	}
	return payload.With(sent, string(text)+"\n", "metadata", "annotations", morph.LastApplied)
}

// nulledValues returns the paths at which a manifest has a null and the live object a scalar, such as a label that is to go.
// The server's own fields, which a manifest has by accident, are left out.
func nulledValues(manifest, live map[string]any, at morph.Path) []morph.Path {
	var paths []morph.Path
	for key, value := range manifest {
		_, isScalar := payload.Spell(live[key])
		isServers := key == "status" && len(at) == 0 || slices.Equal(at, metadataPath) && isScalar
		switch {
		case isServers:
		case value == nil && isScalar:
			paths = append(paths, at.Field(key))
		default:
			paths = append(paths, nulledValues(payload.Object(value), payload.Object(live[key]), at.Field(key))...)
		}
	}
	return paths
}

// withoutNullFields drops each key whose value is null, as a client-side apply does. A null item of a list stays.
func withoutNullFields(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			if value != nil {
				fields[key] = withoutNullFields(value)
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = withoutNullFields(item)
		}
		return items
	}
	return tree
}
