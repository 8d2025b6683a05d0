package bundle

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/patch"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A kubernetes_patch and a bundle that want different values in one field take it from each other at every apply.

const patchAdvice = "A kubernetes_patch and a bundle cannot share a field: each would undo the other at every apply. " +
	"Move the change into the bundle's patches argument, where null removes a field, and remove the kubernetes_patch."

// CheckFields warns of the fields that a kubernetes_patch of the same plan would take from a bundle.
func CheckFields(ctx context.Context, c *session.Cluster, request change.Request) {
	for _, desired := range request.Objects {
		own := session.Fields{Manifest: desired.Manifest, Computed: request.Spec.Computed}
		for _, other := range c.Declare(desired.Ref, own) {
			warnOfPatchOverlap(ctx, c, own, other)
		}
	}
}

// CheckPatch warns of the fields that a kubernetes_patch would take from a bundle of the same plan.
func CheckPatch(ctx context.Context, c *session.Cluster, spec patch.Spec) {
	own := session.Fields{Patch: true, Manifest: spec.Manifest, Removed: spec.Remove}
	for _, other := range c.Declare(cluster.RefOf(spec.Manifest), own) {
		warnOfPatchOverlap(ctx, c, other, own)
	}
}

func warnOfPatchOverlap(ctx context.Context, c *session.Cluster, bundled, patching session.Fields) {
	ref := cluster.RefOf(bundled.Manifest)
	schema := c.ComingSchema(ref)
	if handle, err := c.Open(ctx, ref); err == nil {
		// The resources' own checks report a schema that cannot be read.
		schema, _ = c.Schema(ctx, handle.Resource)
	}
	if paths := overlappingPaths(bundled, patching, schema); len(paths) > 0 {
		problem.Warn(ctx, problem.New("A kubernetes_patch fights a bundle over "+ref.String(), "%s is in a kubernetes_bundle, and a kubernetes_patch changes fields that the bundle sets:\n\n%s\n\n%s",
			ref, problem.Indented(morph.Texts(paths)), patchAdvice))
	}
}

// overlappingPaths returns the paths at which the bundle would see the patch as drift.
func overlappingPaths(bundled, patching session.Fields, schema *openapi.Schema) []morph.Path {
	body, _ := morph.Body(bundled.Manifest, schema)
	values, _ := morph.Body(patching.Manifest, schema)
	after := payload.Object(morph.Merge(body, morph.Remove(values, object.NamePaths), schema))
	for _, path := range patching.Removed {
		after = morph.Remove(after, path.Expand(after))
	}
	var paths []morph.Path
	for _, difference := range (morph.Baseline{}).Drift(body, after, schema) {
		if payload.Known(difference.Path.Get(body)) && !morph.AnyCovers(bundled.Computed, difference.Path) {
			paths = append(paths, difference.Path)
		}
	}
	return paths
}
